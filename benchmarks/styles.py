"""Accuracy on patent molecules drawn by programs whose drawings the networks never saw, as drawn and as scanned."""

import subprocess
import tempfile
from collections.abc import Callable
from functools import reduce
from io import BytesIO
from pathlib import Path
from random import Random

from PIL import Image, ImageChops, ImageFilter
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from benchmarks.scoring import data_arguments, evenly, labelled, recognize_all, same_structure, share


def by_rdkit(smiles: str, rng: Random) -> bytes:
    canvas = rdMolDraw2D.MolDraw2DCairo(-1, -1)
    options = canvas.drawOptions()
    options.scalingFactor, options.bondLineWidth = rng.uniform(18, 34), rng.choice((1, 2, 2, 3))
    options.explicitMethyl, options.comicMode = rng.random() < 0.3, rng.random() < 0.15
    if rng.random() < 0.5:
        options.useBWAtomPalette()
    rdMolDraw2D.PrepareAndDrawMolecule(canvas, Chem.MolFromSmiles(smiles))
    canvas.FinishDrawing()
    return bytes(canvas.GetDrawingText())


def by_indigo(smiles: str, rng: Random) -> bytes:
    from indigo import Indigo
    from indigo.renderer import IndigoRenderer

    session = Indigo()
    renderer, molecule = IndigoRenderer(session), session.loadMolecule(smiles)
    molecule.dearomatize()
    options = {
        "output-format": "png", "background-color": "1, 1, 1", "stereo-style": "none", "margins": "10, 10",
        "bond-length": rng.uniform(28, 55), "coloring": rng.random() < 0.5, "relative-thickness": rng.uniform(0.8, 1.6),
        "label-mode": rng.choice(("hetero", "terminal-hetero")),
    }  # fmt: skip
    for name, value in options.items():
        session.setOption(f"render-{name}", value)
    return bytes(renderer.renderToBuffer(molecule))


def by_open_babel(smiles: str, rng: Random) -> bytes:
    side = round(rng.uniform(90, 150) * Chem.MolFromSmiles(smiles).GetNumAtoms() ** 0.5)
    switches = [switch for switch in ("-xu", "-xC", "-xt") if rng.random() < 0.5]  # no colour, no CH3, thick lines
    command = ["obabel", f"-:{smiles}", "-o_png2", "-xp", str(side), *switches]
    return subprocess.run(command, capture_output=True, check=True).stdout


PROGRAMS: dict[str, Callable[[str, Random], bytes]] = {
    "RDKit": by_rdkit,
    "Indigo": by_indigo,
    "OpenBabel": by_open_babel,
}


def scanned(image: Image.Image, rng: Random) -> Image.Image:
    """Black and white and a little askew, as a patent office prints it."""
    grey = reduce(ImageChops.darker, image.split())  # colours print as black
    grey = grey.resize((grey.width * 3 // 2, grey.height * 3 // 2), Image.Resampling.BICUBIC)
    grey = grey.rotate(rng.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    threshold = rng.uniform(185, 210)
    return grey.filter(ImageFilter.GaussianBlur(0.6)).point(lambda level: 255 * (level > threshold))


def draw_set(program: str, molecules: list[str], folder: Path) -> list[str]:
    """The paths of each molecule as drawn, and then of each as scanned."""
    rng = Random(program)
    for number, smiles in enumerate(molecules):
        image = Image.open(BytesIO(PROGRAMS[program](smiles, rng))).convert("RGB")
        image.save(folder / f"drawn-{number}.png")
        scanned(image, rng).save(folder / f"scanned-{number}.png")
    return [str(folder / f"{kind}-{number}.png") for kind in ("drawn", "scanned") for number in range(len(molecules))]


def main() -> None:
    parser = data_arguments(f"{__doc__} It needs `pip install epam.indigo`, and Open Babel.")
    parser.add_argument("programs", nargs="*", default=list(PROGRAMS))
    parser.add_argument("--each", type=int, default=200)
    arguments = parser.parse_args()
    same = same_structure(arguments.data)
    rows = [row for name in ("uspto", "clef", "jpo") for row in labelled(arguments.data / "molecules" / "dev" / name)]
    molecules = [row["smiles"] for row in evenly(rows, arguments.each)]
    print("| program | as drawn | scanned | wrong at a confidence of 0.9 or more |\n|---|---|---|---|")
    for program in arguments.programs:
        with tempfile.TemporaryDirectory() as folder:
            answers = recognize_all(draw_set(program, molecules, Path(folder)))
        right = [same(smiles, answer["cxsmiles"]) for smiles, answer in zip(2 * molecules, answers, strict=True)]
        misled = sum(not ok and (answer["confidence"] or 0) >= 0.9 for ok, answer in zip(right, answers, strict=True))
        shares = " | ".join(share(sum(half), len(half)) for half in (right[: len(molecules)], right[len(molecules) :]))
        print(f"| {program} | {shares} | {misled} |", flush=True)


if __name__ == "__main__":
    main()
