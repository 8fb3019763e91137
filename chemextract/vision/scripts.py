"""Gives a label back the script or count that was boxed apart from it."""

import numpy as np

from chemextract.chem.formula import FLAT
from chemextract.chem.labels import is_variable, read_label
from chemextract.vision.figure import Figure
from chemextract.vision.ink import Ink
from chemextract.vision.text import Text, read_texts

SCRIPT_GAP, COUNT_GAP = 0.2, 0.75  # bond lengths after a variable, and after a closing bracket
LONGEST_SCRIPT = 3  # characters
OVERLAP = 0.25  # of the smaller box
LEGIBLE = 0.3


def rejoin_scripts(figure: Figure, ink: Ink) -> None:
    labelled = [mark for mark in figure.marks if mark.text]
    for piece in figure.loose_texts:
        for mark in labelled:
            if mark.text and _belongs_to(mark.text, piece, figure.bond_px):
                corners = np.array([mark.text.box, piece.box]).reshape(4, 2)
                box = np.concatenate([corners.min(0), corners.max(0)])
                (whole,) = read_texts(ink, [box], [mark.text.strip], figure.bond_px)
                if whole.certainty > LEGIBLE and len(whole.best) >= len(mark.text.best) and _is_label(whole.best):
                    figure.texts = [whole if text is mark.text else text for text in figure.texts if text is not piece]
                    mark.text = whole
                    break


def _is_label(text: str) -> bool:
    return any(read_label(text, stubs) for stubs in (((0, 1),), ((0, 1), (len(text), 1))))


def _belongs_to(label: Text, piece: Text, bond_px: float) -> bool:
    (x0, y0, x1, y1), (left, top, right, bottom) = label.box.tolist(), piece.box.tolist()
    across, down = min(x1, right) - max(x0, left), min(y1, bottom) - max(y0, top)
    if down < -0.1 * bond_px or across < -COUNT_GAP * bond_px or not 0 < len(piece.best) <= LONGEST_SCRIPT:
        return False
    if min(across, down) > 0 and across * down > OVERLAP * min((x1 - x0) * (y1 - y0), (right - left) * (bottom - top)):
        return piece.best.isalnum()
    if right <= x1 or not piece.best.isalnum():
        return False
    if label.best.endswith((")", "]")) and label.best.startswith(("(", "[")):
        return top + bottom > y0 + y1
    return is_variable(label.best.translate(FLAT)) and across > -SCRIPT_GAP * bond_px
