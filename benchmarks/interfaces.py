"""Times each feature through the CLI, MCP and Python, cold and warm, on the example files and on very large inputs."""

import argparse
import asyncio
import gzip
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

import mcp
import numpy as np
import pymupdf
from rdkit import Chem

import chemextract
from benchmarks.scoring import COMMAND, data_arguments
from training.render.molecule import Depiction
from training.render.skeleton import lay_out
from training.render.sketch import Sketch
from training.render.style import Style

EXAMPLES = Path(__file__).parents[1] / "examples"
PDF, CLAIMS, MOLECULE = EXAMPLES / "example.pdf", EXAMPLES / "claims.txt", "CC(=O)Nc1ccc(O)cc1"
# A child starts with its parent's peak memory, so a small process stands between.
MEASURED = (
    "import os, sys; _, status, used = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0); "
    "print(used.ru_maxrss, file=sys.stderr); sys.exit(bool(status))"
)


def seconds(action: Callable[[], object]) -> str:
    began = time.perf_counter()
    action()
    return f"{time.perf_counter() - began:.2f}"


def command(*arguments: object) -> tuple[str, int, bytes]:
    """Seconds, peak megabytes and output."""
    began = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-Sc", MEASURED, COMMAND, *map(str, arguments)], capture_output=True, check=True
    )
    return f"{time.perf_counter() - began:.2f}", int(done.stderr.split()[-1]) // 1024, done.stdout


async def tool(folder: Path, name: str, arguments: dict[str, Any]) -> list[str]:
    """The first call of a fresh server, and the same call again."""
    roots = ["--root", str(EXAMPLES), "--root", str(folder)]
    async with mcp.Client(mcp.StdioServerParameters(command=COMMAND, args=["serve", *roots])) as client:
        await client.list_tools()
        times = []
        for _ in range(2):
            began = time.perf_counter()
            if (await client.call_tool(name, arguments)).is_error:
                raise RuntimeError(f"{name} failed")
            times.append(f"{time.perf_counter() - began:.2f}")
    return times


def small(folder: Path) -> None:
    image, index = folder / "one.png", folder / "index.db"
    pymupdf.open(PDF)[0].get_pixmap(dpi=200, clip=(360, 160, 480, 240)).save(image)
    command("index", PDF, "--into", index)
    features: list[tuple[tuple[object, ...], str, dict[str, Any], Callable[[], object]]] = [
        (("recognize", image), "recognize_molecule", {"path": str(image)}, lambda: chemextract.recognize(image)),
        (("parse", PDF), "parse_page", {"path": str(PDF), "page": 1}, lambda: chemextract.parse(PDF)),
        (("reactions", PDF), "extract_reactions", {"path": str(PDF)}, lambda: chemextract.extract_reactions(PDF)),
        (("claims", CLAIMS), "extract_claims", {"path": str(CLAIMS)}, lambda: chemextract.read_claims(CLAIMS)),
        (
            ("match", CLAIMS, "--smiles", MOLECULE),
            "match_claim",
            {"path": str(CLAIMS), "molecule": MOLECULE},
            lambda: list(chemextract.read_claims(CLAIMS).match("", chemextract.read_molecule(MOLECULE))),
        ),
        (
            ("search", index, "--similar", MOLECULE),
            "search_index",
            {"index": str(index), "similar": MOLECULE},
            lambda: chemextract.search(index, similar=MOLECULE),
        ),
    ]
    print("| seconds | CLI, cold | MCP, first call | MCP, again | Python, warm |\n|---|---|---|---|---|")
    for words, name, arguments, call in features:
        call()
        cells = [command(*words)[0], *asyncio.run(tool(folder, name, arguments)), seconds(call)]
        print(f"| `{words[0]}` | {' | '.join(cells)} |", flush=True)


def large(folder: Path, data: Path, arguments: argparse.Namespace) -> None:
    lines = gzip.decompress((data / "structures" / "drug-like.smi.gz").read_bytes()).decode().splitlines()
    smiles = [line.split()[0] for line in lines]
    (folder / "many.smi").write_text("\n".join(Random(0).choices(smiles, k=arguments.molecules)), encoding="utf-8")
    long, prose = pymupdf.open(), pymupdf.open()
    prose.new_page().insert_textbox((60, 60, 535, 780), "The mixture was stirred and then filtered. " * 100)
    for number in range(arguments.pages):
        long.insert_pdf(prose if number % 10 else pymupdf.open(PDF))
    long.save(folder / "long.pdf", garbage=3)
    poster, sketch = pymupdf.open(), Sketch()
    short = (text for text in smiles if len(text) < 24 and "." not in text)
    for number, text in zip(range(300), short, strict=False):
        drawing = Depiction(lay_out(Chem.MolFromSmiles(text)), Style(), Random(0)).sketch
        middle = drawing.bounds().reshape(2, 2).mean(0) * 13
        sketch.add(drawing, 13, np.array([number % 15 * 165 + 100, number // 15 * 115 + 80]) - middle)
    sketch.to_pdf(poster.new_page(width=2500, height=2400))
    poster.save(folder / "poster.pdf")
    core = "C" + "C(*)" * 100 + "C |$" + ";".join(["", *(f";R{k}" for k in range(1, 101))]) + "$|"
    definitions = "; ".join(f"R{k} is hydrogen, halogen or C1-{k % 5 + 2} alkyl" for k in range(1, 101))
    (folder / "wide.txt").write_text(f"1. A compound of formula {{{core}}} wherein {definitions}.", encoding="utf-8")
    cases = (
        (
            f"`parse`, {arguments.pages} pages, a tenth with drawings",
            ("parse", folder / "long.pdf", "--format", "json"),
            b'"esmiles"',
        ),
        ("`reactions`, the same", ("reactions", folder / "long.pdf", "--format", "jsonl"), b'"reaction_smiles"'),
        ("`parse`, 300 molecules on a page", ("parse", folder / "poster.pdf", "--format", "json"), b'"esmiles"'),
        (
            "`match`, a claim with 100 variables",
            ("match", folder / "wide.txt", "--smiles", "C" + "C(F)CC(C)C" * 25 + "C", "--format", "jsonl"),
            b'"covered"',
        ),
        (
            f"`match`, {arguments.molecules} molecules",
            ("match", CLAIMS, "--claim", 1, "--molecules", folder / "many.smi", "--format", "jsonl"),
            b'"verdict"',
        ),
    )
    print("\n| CLI, cold | seconds | peak MB | results |\n|---|---|---|---|")
    for title, words, marker in cases:
        took, megabytes, output = command(*words)
        print(f"| {title} | {took} | {megabytes} | {output.count(marker)} |", flush=True)


if __name__ == "__main__":
    parser = data_arguments(__doc__)
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--molecules", type=int, default=100_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        small(Path(scratch))
        large(Path(scratch), given.data, given)
