"""Indexing: pages a second, two cores against one, ten times the corpus, and kills. Needs Linux and psutil."""

import argparse
import gzip
import json
import os
import resource
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import psutil

from benchmarks.corpus_samples import contents, write_paper
from benchmarks.scoring import COMMAND, data_arguments
from chemextract import InputError
from chemextract.cache import CACHE_VARIABLE
from chemextract.documents import open_document

PAGES, DRAWINGS = 3, 4  # of a made-up paper, and of each of its pages
LONGEST_SMILES = 50
SAMPLE_SECONDS = 0.1
KILLS = 20


class Run(NamedTuple):
    summary: dict[str, Any]
    seconds: float
    cpu_seconds: float
    worker_mb: float
    indexer_mb: float


def start(paths: list[Path], into: Path, workers: int, **options: Any) -> subprocess.Popen[bytes]:
    """Through the command line, with nothing cached."""
    command = [COMMAND, "index", *map(str, paths), "--into", str(into), "--workers", str(workers), "--format", "json"]
    environment = os.environ | {CACHE_VARIABLE: f"{into}-cache"}
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment, **options)


def run(paths: list[Path], into: Path, workers: int) -> Run:
    began, before = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    process, worker_mb, indexer_mb = start(paths, into, workers), 0.0, 0.0
    while process.poll() is None:
        with suppress(psutil.Error, OSError):
            indexer_mb = peak_mb(process.pid) or indexer_mb
            for worker in psutil.Process(process.pid).children():
                worker_mb = max(worker_mb, sum(peak_mb(each.pid) for each in [worker, *worker.children()]))
        time.sleep(SAMPLE_SECONDS)
    seconds, cpu_seconds = time.monotonic() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return Run(json.loads(process.communicate()[0]), seconds, cpu_seconds, worker_mb, indexer_mb)


def peak_mb(process: int) -> float:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024


def show(name: str, result: Run) -> None:
    pages, totals = result.summary["pages"], result.summary["totals"]
    print(
        f"| {name} | {result.summary['read']} | {pages} | {totals['molecules']} / {totals['reactions']} / "
        f"{totals['claims']} | {len(result.summary['problems'])} | {result.seconds:.1f} | {result.cpu_seconds:.1f} | "
        f"{pages / result.cpu_seconds:.2f} | {result.worker_mb:.0f} | {result.indexer_mb:.0f} |",
        flush=True,
    )


def made_up_papers(data: Path, folder: Path, count: int, pages: int = PAGES) -> Path:
    lines = gzip.decompress((data / "structures" / "drug-like.smi.gz").read_bytes()).decode().split()
    smiles = (line for line in lines if len(line) <= LONGEST_SMILES)
    folder.mkdir()
    for number in range(count):
        write_paper(folder / f"{number}.pdf", [[next(smiles) for _ in range(DRAWINGS)] for _ in range(pages)])
    return folder


def real_documents(arguments: argparse.Namespace) -> list[Path]:
    paths = sorted((arguments.data / "documents").glob("*.pdf"))
    return [path for path in paths if not arguments.only or path.stem in arguments.only]


def has_text_layer(path: Path) -> bool:
    with open_document(path) as document:
        with_text = sum(document.page(number + 1).words() is not None for number in range(document.page_count))
        return 2 * with_text > document.page_count


def documents(arguments: argparse.Namespace, scratch: Path) -> None:
    for name, wanted in (("with a text layer", True), ("without", False)):
        if paths := [path for path in real_documents(arguments) if has_text_layer(path) == wanted]:
            show(name, run(paths, scratch / name, arguments.workers))
            stored = sum(path.stat().st_size for path in paths)
            print(f"  {(scratch / name).stat().st_size / 1e6:.2f} MB of index for {stored / 1e6:.1f} MB of PDF")


def cores(arguments: argparse.Namespace, scratch: Path) -> None:
    paths = real_documents(arguments) if arguments.only else [made_up_papers(arguments.data, scratch / "papers", 100)]
    one, two = (run(paths, scratch / str(workers), workers) for workers in (1, 2))
    show("one worker", one)
    show("two workers", two)
    same = contents(scratch / "1") == contents(scratch / "2")
    print(f"\nTwo cores are {one.seconds / two.seconds:.2f} times as fast as one. The same index: {same}")


def tenfold(arguments: argparse.Namespace, scratch: Path) -> None:
    """Real documents are copied, each copy with a comment added so that its content differs."""
    results = []
    for times in (1, 10):
        folder = scratch / f"papers-{times}"
        if arguments.only:
            folder.mkdir()
            for path, copy in ((path, copy) for path in real_documents(arguments) for copy in range(times)):
                (folder / f"{copy}-{path.name}").write_bytes(path.read_bytes() + f"\n% copy {copy}\n".encode())
        else:
            made_up_papers(arguments.data, folder, 10 * times)
        results.append(run([folder], scratch / str(times), arguments.workers))
        show(f"{times} times", results[-1])
    small, large = results
    print(
        f"\n{large.seconds / small.seconds:.1f} times the time; {large.cpu_seconds / small.cpu_seconds:.1f} of the CPU"
    )


def kills(arguments: argparse.Namespace, scratch: Path) -> None:
    """SIGKILL goes in turn to the indexer alone, and to it and its workers together."""
    folder = made_up_papers(arguments.data, scratch / "papers", 100, pages=1)
    shutil.copy(Path(__file__).parents[1] / "examples" / "claims.txt", folder)
    clean, into, random = run([folder], scratch / "clean", 2), scratch / "killed", Random(0)
    show("one clean run", clean)
    start_up = run([folder / "0.pdf"], scratch / "one", 1).seconds
    stored: list[int] = []
    while len(stored) < KILLS:
        process = start([folder], into, 2, start_new_session=True)
        time.sleep(random.uniform(0.2, start_up + 1.5 * clean.seconds / KILLS))
        if process.poll() is not None:
            break
        (os.killpg if len(stored) % 2 else os.kill)(process.pid, signal.SIGKILL)
        process.communicate()
        stored.append(documents_so_far(into))
    show("the run after the kills", run([folder], into, 2))
    print(f"\n{len(stored)} kills; documents stored after each: {stored}")
    print("The same index as the clean run:", contents(into) == contents(scratch / "clean"))


def documents_so_far(index: Path) -> int:
    """A kill can come before there is an index."""
    try:
        return len(contents(index)["documents"])
    except InputError as error:
        if "does not exist" in str(error) or "is empty" in str(error):
            return 0
        raise


def main() -> None:
    parts = {part.__name__: part for part in (documents, cores, tenfold, kills)}
    parser = data_arguments(__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--only", nargs="+", help="names in `documents`, without .pdf; else all, or made-up papers")
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    print(
        "| | documents | pages | molecules / reactions / claims | errors | seconds | CPU seconds | pages a CPU second "
        "| peak MB, a worker | peak MB, the indexer |\n" + "|---" * 10 + "|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        parts[arguments.part](arguments, Path(scratch))


if __name__ == "__main__":
    main()
