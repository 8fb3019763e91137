"""Parses every PDF whole: time, peak memory, and the size of the largest MCP result. Needs a Unix system."""

import os
import subprocess
import time

from chemextract.tools.page_parts import estimate_tokens, page_parts

from benchmarks.scoring import COMMAND, data_arguments
from chemextract.results import ParsedDocument


def main() -> None:
    data = data_arguments(__doc__).parse_args().data
    print(
        "| file | exit status | pages | molecules | seconds | peak MB | largest result, tokens "
        "|\n|---|---|---|---|---|---|---|"
    )
    for path in sorted((data / "documents").glob("*.pdf")):
        began = time.monotonic()
        process = subprocess.Popen([COMMAND, "parse", path, "--format", "json"], stdout=subprocess.PIPE)
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - began
        pages = ParsedDocument.model_validate_json(output).pages if output else []
        parts = [part for page in pages for part in page_parts(page)]
        tokens = max(
            (estimate_tokens(part.model_dump_json(indent=2) + part.model_dump_json()) for part in parts), default=0
        )
        molecules = sum(len(page.molecules) for page in pages)
        cells = (
            os.waitstatus_to_exitcode(status),
            len(pages),
            molecules,
            round(seconds, 1),
            usage.ru_maxrss // 1024,
            tokens,
        )
        print(f"| {path.name} | {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
