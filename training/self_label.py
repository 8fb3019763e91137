"""Annotates real drawings with the current models.

A reading is kept if it equals the known molecule or, where none is known, if every scale gives it.
"""

import argparse
import pickle
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from rdkit import Chem, rdBase

from chemextract.chem import read_cxsmiles, write_cxsmiles
from chemextract.documents import open_document
from chemextract.vision.figure import Mark
from chemextract.vision.ink import Ink, rescale, to_ink
from chemextract.vision.reader import Effort, Reading, all_readings
from chemextract.vision.vocabulary import ALPHABET, Line
from training.harvest import new_crops, pages_of
from training.molecule_sources import labelled_rows
from training.real_drawings import DEFAULT_STORE, Stored
from training.render.annotation import Annotation
from training.self_label_pages import trainable_pages

SETS = ("usan", "trec", "uspto")
HELD_OUT = 5  # every fifth drawing is never trained on, so that confidence can be calibrated on it
STORED_BOND_PX = 50
HARD_WEIGHT = 6  # a drawing that only some scales read rightly teaches more
VARIABLE_WEIGHT = 5  # no labelled drawing has a variable
LEGIBLE = 0.75
PLAIN_LINES = (Line.SINGLE, Line.DOUBLE, Line.TRIPLE)


def training_drawings(data: Path, held_out: bool) -> Iterator[tuple[Ink, str]]:
    for folder in (data / "molecules" / "train" / name for name in SETS):
        rows = (row for number, row in enumerate(labelled_rows(folder)) if (number % HELD_OUT == 0) == held_out)
        yield from ((ink_of(folder / row["image"]), row["smiles"]) for row in rows)


def corrected_drawings(folder: Path) -> Iterator[tuple[Ink, str]]:
    """The rows of a harvest that have been given a `smiles`."""
    return ((ink_of(folder / row["image"]), row["smiles"]) for row in labelled_rows(folder) if row["smiles"])


def ink_of(image: Path) -> Ink:
    with open_document(image) as document:
        page = document.page(1)
        return to_ink(page.render(page.box, 1)[0])


def identity(smiles: str, stereo: bool = False) -> str:
    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(smiles)
        inchi = Chem.MolToInchi(mol, options="" if stereo else "-SNon") if mol else ""
    if mol and not inchi:  # a Markush structure
        return write_cxsmiles(read_cxsmiles(smiles)).text
    return re.sub(r"/b[^/]*", "", inchi) or smiles


def annotation_of(reading: Reading) -> Annotation:
    assembly = reading.assembly
    figure = assembly.figure
    nodes: dict[tuple[float, ...], Mark] = {}
    bonds = []
    for stroke in figure.strokes:
        ends = [tuple(end.tolist()) for end in stroke.ends]
        nodes |= dict(zip(ends, (stroke.a, stroke.b), strict=True))
        bonds.append((*(list(nodes).index(end) for end in ends), stroke.line))
    texts = {mark.text: meaning.text for mark, meaning in assembly.meanings.items() if mark.text}
    texts |= {text: text.best * (text.certainty > 0.9) for text in figure.loose_texts}
    return Annotation(
        nodes=np.array(list(nodes)),
        kinds=np.array([mark.kind for mark in nodes.values()], np.int64),
        bonds=np.array(bonds, np.int64),
        texts=[words * (set(words) <= set(ALPHABET)) for words in texts.values()],
        boxes=np.array([text.box for text in texts], float).reshape(-1, 2, 2),
        strips=np.array([text.strip for text in texts], float).reshape(-1, 2, 2),
        brackets=figure.brackets.astype(float),
        circles=figure.circles.astype(float),
        bond_length=reading.measured_bond_px,
    ).moved(1, reading.origin)


def _teaches_truth(reading: Reading, smiles: str) -> bool:
    """The molecule is right, and not by luck: its hydrogens were read, and its wedges give the known centres."""
    assembly = reading.assembly
    stereo = any(stroke.line not in PLAIN_LINES for stroke in assembly.figure.strokes) and "@" in smiles
    sound = all(meaning.fits for meaning in assembly.meanings.values())
    return sound and identity(reading.cxsmiles, stereo) == identity(smiles, stereo)


def from_known(ink: Ink, smiles: str) -> Stored | None:
    readings = all_readings(ink)
    if not any(_teaches_truth(reading, smiles) for reading in readings):
        readings = all_readings(ink, effort=Effort.EVERY_SCALE)
    right = [reading for reading in readings if _teaches_truth(reading, smiles)]
    return _stored(ink, right, HARD_WEIGHT if len(right) < len(readings) else 1) if right else None


def from_agreement(ink: Ink) -> Stored | None:
    """Training wears these drawings down, so a sharp one teaches how to read it when it is not."""
    readings = all_readings(ink, effort=Effort.EVERY_SCALE)
    if len(readings) < 4 or len({reading.cxsmiles for reading in readings}) > 1:
        return None
    if max(reading.legibility for reading in readings) < LEGIBLE:
        return None
    return _stored(ink, readings, VARIABLE_WEIGHT if readings[0].doubts["variables"] else 1)


def _stored(ink: Ink, readings: list[Reading], weight: float) -> Stored:
    annotation = annotation_of(max(readings, key=lambda reading: reading.confidence))
    scale = min(1.0, STORED_BOND_PX / annotation.bond_length)
    return cv2.imencode(".png", rescale(ink, scale))[1].tobytes(), annotation.moved(scale), weight


def unlabelled_drawings(data: Path) -> Iterator[Ink]:
    figures = (page for path in sorted((data / "unlabelled").glob("*.tif")) for page in pages_of(path))
    return (ink for ink, _ in new_crops(chain(trainable_pages(data), figures), []))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="the data folder; see docs/training.md")
    parser.add_argument("--corrections", type=Path, action="append", default=[], help="a folder from training.harvest")
    parser.add_argument("--store", type=Path, default=DEFAULT_STORE)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    public = training_drawings(arguments.data, held_out=False) if arguments.data else ()
    known = [from_known(*pair) for pair in chain(public, *map(corrected_drawings, arguments.corrections))]
    agreed = [from_agreement(ink) for ink in unlabelled_drawings(arguments.data)] if arguments.data else []
    arguments.store.parent.mkdir(parents=True, exist_ok=True)
    arguments.store.write_bytes(pickle.dumps([item for item in known + agreed if item]))
    for name, items in (("labelled", known), ("unlabelled", agreed)):
        print(f"kept {sum(map(bool, items))} of {len(items)} {name} drawings")


if __name__ == "__main__":
    main()
