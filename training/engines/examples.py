"""Drawings whose structure is known exactly: rendered, or real."""

import argparse
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

import cv2
import numpy as np
from rdkit import Chem

from chemextract.chem import Structure, read_cxsmiles
from chemextract.chem.formula import FLAT
from chemextract.chem.structure import ATTACHMENT
from chemextract.documents.page import Pixels
from chemextract.engines.definitions import Table
from chemextract.engines.images import squared_ink
from chemextract.engines.markushgrapher.cells import Cell
from chemextract.errors import NotationError
from chemextract.vision.ink import Ink, to_ink
from training.engines.mol_files import read_patent_molfile
from training.engines.structures import ABBREVIATIONS, Structures
from training.engines.tables import printed, random_table
from training.molecule_sources import labelled_rows
from training.render.annotation import Annotation
from training.render.drawings import rasterise
from training.render.lettering import formula
from training.render.molecule import Depiction
from training.render.skeleton import Bond, Label, Skeleton, element_label, lay_out
from training.render.sketch import paste
from training.render.style import Style, random_style
from training.render.typesetting import line_stamp, random_text_style
from training.render.wear import wear
from training.render.wording import scripted

NUMBER = "numberInExample"
BOND_PX = 44
CALIBRATION_ONE_IN = 10  # these real drawings are kept out of training


@dataclass
class Example:
    ink: Ink
    structure: Structure
    atoms: np.ndarray | None = None  # (n, 2), in pixels; unknown in a real drawing
    texts: list[str] = field(default_factory=list)
    boxes: np.ndarray = field(default_factory=lambda: np.zeros((0, 2, 2)))
    table: Table = field(default_factory=dict)

    def squared(self, side: int) -> tuple[Pixels, np.ndarray | None, list[Cell]]:
        """As the engines see it, with the atoms and the text placed as shares of the side."""
        square, placed = squared_ink(self.ink, side)
        boxes = placed(self.boxes).reshape(-1, 4).clip(0, 1).tolist()
        cells = [Cell(text, tuple(box)) for text, box in zip(self.texts, boxes, strict=True)]
        return square, None if self.atoms is None else placed(self.atoms), cells

    def first_atom(self) -> int:
        """The leftmost, where that is known. Otherwise atom 0, as in the paper, although no picture shows which."""
        mol, atoms = self.structure.mol, self.atoms
        if atoms is None and mol.GetNumConformers():
            atoms = mol.GetConformer().GetPositions()[:, :2] * (1, -1)
        if atoms is None:
            return 0
        core = max(Chem.GetMolFrags(mol), key=len)
        return core[int(np.argmin(atoms[list(core)] @ (1, 0.1)))]  # the tilt settles a vertical bond


def synthetic(
    structures: Structures, rng: Random, most_atoms: int, markush: float, defined: float, strength: float
) -> Example:
    """The shares are of Markush structures, of those with their definitions printed, and of worn drawings."""
    while True:
        structure = structures(rng, most_atoms, rng.random() < markush)
        table = random_table(structure, rng) if rng.random() < defined else {}
        style = random_style(rng) if rng.random() < 0.3 + strength else Style()
        if example := drawn(structure, table, style, rng, worn=rng.random() < strength):
            return example


def drawn(structure: Structure, table: Table, style: Style, rng: Random, worn: bool = False) -> Example | None:
    """None if the layout came out too crowded to read."""
    skeleton = _skeleton(structure, rng)
    if skeleton is None or not (depiction := _Located(skeleton, style, rng)).is_legible():
        return None
    ink, annotation = rasterise(depiction, BOND_PX)
    if table:
        ink, annotation = _with_lines(ink, annotation, printed(table, rng), rng)
    if worn:
        ink, annotation = wear(ink, annotation, rng)
    texts = [text.translate(FLAT) for text in annotation.texts]
    return Example(ink, structure, annotation.nodes, texts, annotation.boxes, table)


class _Located(Depiction):
    def annotation(self) -> Annotation:
        """With one node for each atom, in the structure's order."""
        return replace(super().annotation(), nodes=self.skeleton.xy.copy())


def _skeleton(structure: Structure, rng: Random) -> Skeleton | None:
    mol, labels, mark = Chem.Mol(structure.mol), structure.labels(), rng.choice("^^_")
    if not any(mol.GetAtomWithIdx(index).IsInRing() for index in labels):
        Chem.SetAromaticity(mol)  # so that a double bond's second line goes inside its aromatic ring
    skeleton = lay_out(mol, rng)
    if not np.isfinite(skeleton.xy).all():
        return None
    if rng.random() < 0.3:
        for atom, hydrogens in enumerate(skeleton.hydrogens):
            skeleton.labels[atom] = skeleton.labels[atom] or (element_label("C", 3) if hydrogens == 3 else None)
    for atom, label in labels.items():
        if label in ABBREVIATIONS:
            skeleton.labels[atom] = Label(formula(label), mirrored=formula(ABBREVIATIONS[label]))
        else:
            skeleton.labels[atom] = None if label in ("", ATTACHMENT) else Label(_variable(label, mark))
            skeleton.attachments |= {atom} if label == ATTACHMENT else set()
    for repeat in structure.repeats:
        (atom,) = repeat.atoms
        if atom in labels:
            skeleton.labels[atom] = Label(f"({_variable(labels[atom], mark)})_{repeat.count}")
        else:
            first, second = (bond for bond in skeleton.bonds if atom in (bond.a, bond.b))
            skeleton.brackets.append((first, second, repeat.count))
    placed = all(_float(skeleton, end, ring, rng) for end, ring in structure.positions.items())
    return skeleton if placed else None


def _variable(name: str, mark: str) -> str:
    return name if name == "Ar" else name[0] + scripted(name[1:], mark)


def _float(skeleton: Skeleton, end: int, ring: frozenset[int], rng: Random) -> bool:
    """Lays the bond at `end` across a free edge of `ring`."""
    around = skeleton.neighbours()
    edges: list[Bond] = [b for b in skeleton.bonds if {b.a, b.b} <= ring and len(around[b.a]) + len(around[b.b]) < 6]
    if not edges:
        return False
    edge, centre = rng.choice(edges), skeleton.xy[list(ring)].mean(0)
    outwards = skeleton.xy[[edge.a, edge.b]].mean(0) - centre
    skeleton.xy[end] = centre + outwards * rng.uniform(0, 0.55)
    skeleton.xy[around[end][0]] = centre + outwards * rng.uniform(1.9, 2.5)
    skeleton.floating.add(end)
    return True


def _with_lines(ink: Ink, annotation: Annotation, lines: list[str], rng: Random) -> tuple[Ink, Annotation]:
    style, mark = random_text_style(rng), rng.choice("^^_")
    marked = (re.sub(r"\b[RXYZ](\d+|[ab])\b", lambda name: _variable(name[0], mark), line) for line in lines)
    stamps = [line_stamp(line, style, rng).ink for line in marked]
    width, top = max(part.shape[1] for part in (ink, *stamps)), len(ink) + rng.randint(0, BOND_PX)
    pitch = int(len(stamps[0]) * rng.uniform(0.75, 1))
    sheet, left = np.zeros((top + pitch * len(stamps) + BOND_PX, width), np.uint8), (width - ink.shape[1]) // 2
    paste(sheet, ink, left, 0)
    annotation, boxes = annotation.moved(1, (left, 0)), []
    for row, stamp in enumerate(stamps):
        paste(sheet, stamp, 0, top + row * pitch)
        x, y, wide, high = cv2.boundingRect(stamp)
        boxes.append(np.add([(x, y), (x + wide, y + high)], (0, top + row * pitch)))
    return sheet, replace(annotation, texts=annotation.texts + lines, boxes=np.concatenate([annotation.boxes, boxes]))


def real_drawings(folders: list[Path], calibration: bool = False) -> list[tuple[Path, Structure]]:
    """From folders with a labels.jsonl of `image`, and `molblock` or `smiles`. Unreadable labels are passed over."""
    found = []
    for folder in folders:
        for number, row in enumerate(labelled_rows(folder), 1):
            if (number % CALIBRATION_ONE_IN == 0) == calibration:
                try:
                    block = row.get("molblock")
                    structure = read_patent_molfile(block) if block else read_cxsmiles(row["smiles"])
                except NotationError:
                    continue
                found.append((folder / row["image"], structure))
    return found


def real_example(path: Path, structure: Structure, rng: Random, strength: float) -> Example:
    ink = to_ink(np.asarray(cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_GRAYSCALE), np.uint8))
    if rng.random() < strength:
        bond_px = max(ink.shape) / (1 + structure.mol.GetNumAtoms() / 2.5)  # roughly
        boxes, kinds = np.zeros((0, 2, 2)), np.zeros(0, np.int64)
        ink, _ = wear(ink, Annotation(boxes[:, 0], kinds, kinds, [], boxes, boxes, bond_length=bond_px), rng)
    return Example(ink, structure)


def add_real_options(parser: argparse.ArgumentParser, share: float) -> None:
    parser.add_argument("--real", type=Path, nargs="*", help="labelled folders; without this, DATA/molecules/train/*")
    parser.add_argument("--real-share", type=float, default=share, help="of each stage that has real drawings")


def real_folders(arguments: argparse.Namespace) -> list[Path]:
    return sorted((arguments.data / "molecules" / "train").glob("*/")) if arguments.real is None else arguments.real


def rooted(structure: Structure, first_atom: int) -> Structure:
    """With `first_atom` as atom 0: RDKit miscounts any other root where the fragments' atoms are interleaved.
    Each atom is marked with its old number, which `numbers` reads back once a writer has reordered them."""
    atoms = range(structure.mol.GetNumAtoms())
    for index in atoms:
        structure.mol.GetAtomWithIdx(index).SetIntProp(NUMBER, index)
    return structure.renumbered(sorted(atoms, key=lambda atom: atom != first_atom))


def numbers(ordered: Structure) -> list[int]:
    return [ordered.mol.GetAtomWithIdx(index).GetIntProp(NUMBER) for index in range(ordered.mol.GetNumAtoms())]
