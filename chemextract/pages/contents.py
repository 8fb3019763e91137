"""Everything found on one page, before it is put in order."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from chemextract.documents import Box, Page, Word
from chemextract.pages.boxes import grown, share_inside, union
from chemextract.pages.compound_numbers import compound_numbers
from chemextract.pages.drawings import Drawing
from chemextract.pages.reading_order import reading_order
from chemextract.pages.recognition import recognition_of
from chemextract.results import Molecule
from chemextract.vision.detector import Detection

Detector = Callable[[Page], list[Detection]]
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass
class Contents:
    drawings: list[Drawing]
    molecules: list[Molecule]  # one for each drawing
    lines: list[Word]


def contents_of(
    drawings: list[Drawing], words: list[Word], wrong: Sequence[Drawing] = (), late: Sequence[Drawing] = ()
) -> Contents:
    """Ids follow the order of `drawings` alone, so that neither the text nor a second look changes one."""
    ordered = [*(drawings[k] for k in reading_order([drawing.box for drawing in drawings])), *late]
    ranks = [rank for rank, drawing in enumerate(ordered, 1) if not any(drawing is other for other in wrong)]
    drawings = [ordered[rank - 1] for rank in ranks]
    words = without_atom_labels(words, drawings)
    molecules = [
        Molecule(id=f"m{rank}", bbox=drawing.box, label=number, **recognition_of(drawing).model_dump())
        for rank, drawing, number in zip(ranks, drawings, compound_numbers(drawings, words), strict=True)
    ]
    return Contents(drawings, molecules, _lines(words))


def without_atom_labels(words: list[Word], drawings: list[Drawing]) -> list[Word]:
    return [word for word in words if not any(_is_atom_label(word.box, drawing) for drawing in drawings)]


def _is_atom_label(box: Box, drawing: Drawing) -> bool:
    if share_inside(box, grown(drawing.box, 0.4 * drawing.bond_length)) < 0.7:
        return False
    return any(max(share_inside(box, label), share_inside(label, box)) > 0.4 for label in drawing.label_boxes)


def _lines(words: list[Word]) -> list[Word]:
    """Some text layers run a line across both columns, so a wide gap ends one too."""
    runs: list[list[Word]] = []
    for _, line in groupby(words, key=lambda word: word.line):
        runs.append([])
        for word in line:
            if runs[-1] and word.box[0] - runs[-1][-1].box[2] > 1.5 * (word.box[3] - word.box[1]):
                runs.append([])
            runs[-1].append(word)
    lines = (
        Word(CONTROL.sub("", " ".join(word.text for word in run)), union(word.box for word in run), 0) for run in runs
    )
    return [line for line in lines if line.text.strip()]
