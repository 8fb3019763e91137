"""Finds the coloured balls that papers draw for "any group". Without this, a bond to one ends in a methyl."""

from collections.abc import Iterator

import cv2
import numpy as np

from chemextract.vision.figure import Figure, Mark, box_of
from chemextract.vision.ink import Ink, darker_than, rescale
from chemextract.vision.planes import Floats
from chemextract.vision.vocabulary import Node

BOND_PX = 20
PALEST = 10  # of 255
LINE_CONTRAST = 45  # a disc with a line this much darker on it is a highlight
RADII = (0.25, 0.95)  # bond lengths
ROUNDNESS = 0.8  # the share of its enclosing circle that a disc fills
RIM_REACH = 0.15  # bond lengths
MOST_MARKS = 3  # that a disc's outline can pass for; more are the corners of a filled ring
CERTAINTY = 0.9
_BRUSH = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))


def replace_discs(figure: Figure, ink: Ink, origin: tuple[int, int]) -> None:
    """`ink` is the uncropped image, in which the figure starts at `origin`: a pale disc lies beyond its dark ink."""
    marks = figure.marks
    if not marks:
        return
    margins = 2 * RADII[1] * figure.bond_px * np.array([-1, -1, 1, 1])
    x0, y0, x1, y1 = (box_of(marks) + np.tile(origin, 2) + margins).clip(0).astype(int).tolist()
    for centre, radius in _blank_discs(rescale(ink[y0:y1, x0:x1], BOND_PX / figure.bond_px)):
        centre = centre * figure.bond_px + np.subtract((x0, y0), origin, dtype=np.float32)
        reach = (radius + RIM_REACH) * figure.bond_px
        inside = [mark for mark in figure.marks if np.linalg.norm(mark.xy - centre) < reach]
        entering = [(s, mark) for mark in inside for s in mark.strokes if s.other(mark) not in inside]
        if entering and len(inside) <= MOST_MARKS:
            disc = Mark(centre, Node.RIM, CERTAINTY)
            for stroke, mark in {s.other(mark): (s, mark) for s, mark in entering}.values():
                stroke.move_end(mark, disc)
            figure.remove_marks(inside)
            figure.texts = [t for t in figure.texts if np.linalg.norm((t.box[:2] + t.box[2:]) / 2 - centre) > reach]


def _blank_discs(small: Ink) -> Iterator[tuple[Floats, float]]:
    """Centres and radii, in bond lengths."""
    filled = cv2.morphologyEx(darker_than(small, PALEST), cv2.MORPH_OPEN, _BRUSH, borderValue=(0,))
    for outline in cv2.findContours(filled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        (x, y), radius = cv2.minEnclosingCircle(outline)
        if RADII[0] < radius / BOND_PX < RADII[1] and cv2.contourArea(outline) > ROUNDNESS * np.pi * radius**2:
            middle = cv2.getRectSubPix(small, (round(1.1 * radius),) * 2, (x, y))
            if cv2.morphologyEx(middle, cv2.MORPH_TOPHAT, np.ones((5, 5), np.uint8)).max() < LINE_CONTRAST:
                yield (np.array([x, y], np.float32) + 0.5) / BOND_PX, radius / BOND_PX
