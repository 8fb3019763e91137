import subprocess
import sys

GUARDED = """
import os, sys
def guard(event, _):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        os._exit(99)
sys.addaudithook(guard)
from chemextract.tools.cli import app
for line in sys.argv[1:]:
    if line == "look up":
        __import__("socket").getaddrinfo("localhost", 0)
    assert not app(line.split("\\n"), standalone_mode=False)
"""


def status(*commands):
    lines = ["\n".join(map(str, words)) for words in commands]
    return subprocess.run([sys.executable, "-c", GUARDED, *lines], capture_output=True).returncode


def test_no_default_command_reaches_for_the_network(example_pdf, example_page_image, example_claims, saved, tmp_path):
    commands = [
        ("parse", saved(example_page_image), "--html", tmp_path / "page.html"),
        ("reactions", example_pdf, "--format", "ord"),
        ("match", example_claims, "--smiles", "N-(4-hydroxyphenyl)acetamide"),
        ("index", example_claims, "--into", tmp_path / "index.db"),
        ("search", tmp_path / "index.db", "--covers", "CCO"),
        ("models", "list"),
    ]
    assert status(*commands) == 0


def test_the_guard_would_notice():
    assert status(["look up"]) == 99
