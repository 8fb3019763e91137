"""Takes table rules out of a crop. The reader would join them to the molecule as bonds."""

import cv2
import numpy as np

from chemextract.vision.ink import INKED, Ink, darker_than
from chemextract.vision.planes import Floats

SHORTEST_RULE = 5.5  # bond lengths; longer than any bond
SPAN = 0.75  # of the focus; a rule runs at least this far alongside it
INNER = 0.25  # of the focus; a line this far inside it is not the edge of its cell


def without_rules(ink: Ink, focus: Floats, bond_px: float) -> Ink:
    """Blanks each rule beside the box `focus`, and everything beyond it."""
    lines, result = darker_than(ink, INKED / 2), ink.copy()
    for axis in (0, 1):  # upright rules, then level ones
        across, view = (lines.T, result.T) if axis == 0 else (lines, result)
        low, high, extent = focus[axis], focus[axis + 2], focus[3 - axis] - focus[1 - axis]
        length = int(max(min(SHORTEST_RULE * bond_px, 0.9 * across.shape[1]), SPAN * extent))
        thick = cv2.dilate(np.ascontiguousarray(across), np.ones((3, 1), np.uint8))  # a scan is never quite level
        rows = np.flatnonzero(np.count_nonzero(thick, axis=1) >= length)
        if not len(rows):
            continue
        runs = cv2.erode(thick[rows], np.ones((1, max(length, 1)), np.uint8), borderValue=(0,))
        rows, inset = rows[runs.any(1)], INNER * (high - low)
        view[: rows[rows < low + inset].max(initial=-2) + 2] = 0
        view[max(rows[rows > high - inset].min(initial=len(view) + 1) - 1, 0) :] = 0
    return result
