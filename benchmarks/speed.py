"""Times the command line, the library and the MCP server, and OSRA if it is installed. Needs a Unix system."""

import asyncio
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import mcp
import numpy as np

import chemextract
from benchmarks.scoring import (
    COMMAND,
    MOLECULE_SETS,
    Row,
    data_arguments,
    evenly,
    labelled,
    recognize_all,
    same_structure,
)


def median_seconds(action: Callable[[], object], runs: int = 5) -> float:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def osra(images: list[str]) -> list[str | None]:
    def read(image: str) -> str | None:
        lines = subprocess.run(
            ["osra", image], capture_output=True, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"}
        ).stdout.split()
        return ".".join(lines) or None

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(read, images))


def compare(data: Path, rows: list[Row], readers: dict[str, Callable[[list[str]], list[str | None]]]) -> None:
    same = same_structure(data)
    print("Each cell: without stereo, then with it.\n")
    print(f"| reader | CPU ms an image | {' | '.join(MOLECULE_SETS)} | all |\n{'|---' * (len(MOLECULE_SETS) + 3)}|")
    for name, read in readers.items():
        before = sum(os.times()[2:4])
        answers = read([row["image"] for row in rows])
        milliseconds = 1000 * (sum(os.times()[2:4]) - before) / len(rows)
        right = np.array([[same(r["smiles"], a, s) for s in (False, True)] for r, a in zip(rows, answers, strict=True)])
        cells = ("{:.1f}, {:.1f}".format(*100 * part.mean(0)) for part in [*np.split(right, len(MOLECULE_SETS)), right])
        print(f"| {name} | {milliseconds:.1f} | {' | '.join(cells)} |", flush=True)


async def mcp_seconds(pdf: Path, page: int) -> tuple[float, float]:
    began = time.perf_counter()
    async with mcp.Client(
        mcp.StdioServerParameters(command=COMMAND, args=["serve", "--root", str(pdf.parent)])
    ) as client:
        await client.list_tools()
        ready = time.perf_counter()
        assert not (await client.call_tool("parse_page", {"path": pdf.name, "page": page})).is_error
        return ready - began, time.perf_counter() - ready


def main() -> None:
    parser = data_arguments(__doc__)
    parser.add_argument("--images", type=int, default=600, help="drawn equally from the five sets")
    parser.add_argument("--no-osra", action="store_true")
    arguments = parser.parse_args()
    data = arguments.data
    rows = [
        row
        for name in MOLECULE_SETS
        for row in evenly(labelled(data / "molecules" / "dev" / name), arguments.images // 5)
    ]
    page = min(labelled(data / "pages"), key=lambda row: (row["kind"] != "vector", abs(len(row["molecules"]) - 10)))
    pdf, number = data / "documents" / page["pdf"], page["page"]
    chemextract.parse(pdf, [number])
    sessions = [asyncio.run(mcp_seconds(pdf, number)) for _ in range(5)]
    timings = {
        "CLI: one image, cold": median_seconds(lambda: recognize_all([rows[0]["image"]])),
        "Python: one image, warm": statistics.median(
            median_seconds(partial(chemextract.recognize, row["image"]), 1) for row in rows[:21]
        ),
        f"Python: a page of {len(page['molecules'])} molecules, warm": median_seconds(
            lambda: chemextract.parse(pdf, [number])
        ),
        "MCP: start, handshake and tool list": statistics.median(session[0] for session in sessions),
        "MCP: the first `parse_page`, on that page": statistics.median(session[1] for session in sessions),
    }
    print(
        "| | median seconds |\n|---|---|",
        *(f"| {name} | {seconds:.2f} |" for name, seconds in timings.items()),
        "",
        sep="\n",
    )
    ours = {"chemextract": lambda images: [answer["cxsmiles"] for answer in recognize_all(images)]}
    compare(data, rows, ours | ({"OSRA": osra} if shutil.which("osra") and not arguments.no_osra else {}))


if __name__ == "__main__":
    main()
