"""Gives the command line input past each stated limit, under a memory cap, and times the refusal. Needs Linux."""

import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pymupdf
from PIL import Image

from benchmarks.scoring import COMMAND
from chemextract.claims import claim_set, molecules, text_files
from chemextract.documents import MOST_BYTES, MOST_PAGES
from chemextract.documents.image import MOST_PIXELS

MEMORY_CAP = 2 * 10**9  # bytes of address space
CLAIM = "A compound of formula {*c1ccccc1 |$R1;;;;;;$|} wherein R1 is "


def cases(folder: Path) -> Iterator[tuple[str, list[object]]]:
    def written(name: str, text: str = "", size: int = 0) -> Path:
        with (folder / name).open("w", encoding="utf-8") as file:
            file.write(text)
            file.truncate(size or None)
        return folder / name

    yield "a file's size", ["parse", written("huge.pdf", "%PDF-", MOST_BYTES + 1)]
    long = pymupdf.open()
    long.new_page()
    while long.page_count <= MOST_PAGES:
        long.insert_pdf(pymupdf.open(stream=long.tobytes()))
    long.save(folder / "long.pdf")
    yield "pages", ["reactions", folder / "long.pdf"]
    for name, pixels in (("pixels", 1.01 * MOST_PIXELS), ("pixels, ten times over", 10 * MOST_PIXELS)):
        Image.new("1", [int(pixels**0.5)] * 2).save(folder / "vast.png")
        yield name, ["recognize", folder / "vast.png"]
    small = written("small.txt", f"1. {CLAIM}methyl.")
    for name, text in (
        ("atoms", "C" * (molecules.MOST_ATOMS + 1)),
        ("atoms, a million", "C" * 1_000_000),
        ("an E-SMILES's length", "*C<sep>" + "<a>0:R[1]</a>" * 100_000),
        ("an E-SMILES's nesting", "*C<sep><r>0:" + "<s>*C<sep><r>0:" * 1000 + "R" + "</r></s>" * 1000 + "</r>"),
    ):
        yield name, ["match", small, "--molecules", written("one.smi", text)]
    yield "a text file's size", ["claims", written("huge.txt", "1.", text_files.MOST_BYTES + 1)]
    yield "a text of claims", ["claims", written("many.txt", "word " * 20_000_000)]
    yield "one claim's length", ["claims", written("one.txt", f"1. {CLAIM}{'methyl, ' * claim_set.LONGEST_CLAIM}")]
    numbered = (f"{k % 999 + 1}. {CLAIM}methyl.\n" if k < 999 else "A compound of claim 1.\n" for k in range(1500))
    yield "the number of claims", ["claims", written("count.txt", "".join(numbered))]
    yield "a claim's nesting", ["claims", written("deep.txt", f"1. {CLAIM}{'alkyl substituted with ' * 5000}halo.")]


def _capped() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


def main() -> None:
    print("| past the limit on | seconds | exit status | message |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in cases(Path(folder)):
            began = time.perf_counter()
            done = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, preexec_fn=_capped)
            message = next((line for line in done.stderr.splitlines() if "rror" in line), done.stderr[-80:])
            print(f"| {name} | {time.perf_counter() - began:.2f} | {done.returncode} | {message[-90:]} |", flush=True)


if __name__ == "__main__":
    main()
