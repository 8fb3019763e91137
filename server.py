"""`python server.py` is `chemextract serve`."""

import sys

from chemextract.tools.cli import app

if __name__ == "__main__":
    app(["serve", *sys.argv[1:]])
