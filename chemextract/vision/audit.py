"""Holds a figure against its ink: a line that no bond accounts for becomes one.

The network judges each bond from a few coarse samples. This looks at every pixel, but knows only straight lines.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from chemextract.vision.figure import Figure, Mark, Stroke, distances_to_boxes
from chemextract.vision.glyphs import distances_to_segments
from chemextract.vision.ink import Ink, darker_than, rescale
from chemextract.vision.planes import Floats
from chemextract.vision.vocabulary import Line, Node

BOND_PX = 26
FAINT = 45  # of 255; the back of a cage is often grey
# All in bond lengths:
THIN_REACH, WIDE_REACH = 0.115, 0.36  # from a bond's axis to the edge of its ink: a plain line, and any other kind
MARK_REACH = 1.3  # of a wavy line, a bracket or a circle, from its centre
SHORTEST_LINE, WIDEST_LINE = 0.3, 0.17
JOIN_REACH = 0.42  # from the end of a left-over line to the atom that it starts at
FOUND_ODDS = 0.75  # of a line found here, which the network missed
_ALONG = np.linspace(0.2, 0.8, 13, dtype=np.float32)[:, None]


def audit(figure: Figure, ink: Ink) -> None:
    if not figure.strokes:
        return
    scale = BOND_PX / figure.bond_px
    lines = darker_than(rescale(ink, scale), FAINT)
    left_over = list(_left_over_lines(figure, lines, scale))
    inked = dict(zip(figure.strokes, _inked_shares(figure, lines, scale), strict=True)) if left_over else {}
    for ends in left_over:
        beside = _bond_beside(figure, ends)
        if beside is None:
            _add_bond(figure, ends)
        elif beside.line == Line.SINGLE and inked.get(beside, 0) > 0.9:
            beside.reweigh(Line.DOUBLE, FOUND_ODDS)


def _inked_shares(figure: Figure, lines: Ink, scale: float) -> list[float]:
    ends = np.array([stroke.ends for stroke in figure.strokes]) * scale
    probes = (ends[:, :1] + _ALONG * (ends[:, 1:] - ends[:, :1])).astype(int).clip(0, np.array(lines.shape[::-1]) - 1)
    return list((cv2.dilate(lines, np.ones((5, 5), np.uint8))[probes[..., 1], probes[..., 0]] > 0).mean(1).tolist())


def _left_over_lines(figure: Figure, lines: Ink, scale: float) -> Iterator[Floats]:
    """The two ends of each straight piece of ink that is no bond, text or mark."""
    rest = lines.copy()
    for is_plain, reach in ((True, THIN_REACH), (False, WIDE_REACH)):
        ends = [stroke.ends for stroke in figure.strokes if (stroke.line == Line.SINGLE) == is_plain]
        segments = (np.reshape(ends, (-1, 2, 2)) * scale * 16 - 8).astype(np.int32)
        cv2.polylines(rest, list(segments), False, (0,), round(2 * reach * BOND_PX), cv2.LINE_8, 4)
    for x0, y0, x1, y1 in (np.reshape([text.box for text in figure.texts], (-1, 4)) * scale).astype(int).tolist():
        rest[max(y0 - 1, 0) : max(y1 + 2, 0), max(x0 - 1, 0) : max(x1 + 2, 0)] = 0
    marked = [mark.xy for mark in figure.marks if mark.kind in (Node.ATTACHMENT, Node.RIM)]
    marks = np.reshape([*marked, *figure.circles, *figure.brackets], (-1, 2))
    for outline in cv2.findContours(rest, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        centre, (length, width), degrees = cv2.minAreaRect(outline)
        if length < width:
            length, width, degrees = width, length, degrees + 90
        if length > SHORTEST_LINE * BOND_PX and width < WIDEST_LINE * BOND_PX:
            half = length / 2 * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
            ends = ((np.array([centre - half, centre + half]) + 0.5) / scale).astype(np.float32)
            if not len(marks) or distances_to_segments(marks, ends[None]).min() > MARK_REACH * figure.bond_px:
                yield ends


def _bond_beside(figure: Figure, ends: Floats) -> Stroke | None:
    strokes = figure.strokes
    axes = np.array([stroke.ends for stroke in strokes])
    apart = distances_to_segments(ends, axes) / figure.bond_px
    beside = np.flatnonzero((apart.max(0) < WIDE_REACH) & (np.ptp(apart, axis=0) < 0.08))
    return strokes[beside[apart.max(0)[beside].argmin()]] if len(beside) else None


def _add_bond(figure: Figure, ends: Floats) -> None:
    """Between two atoms, or from one to a methyl group."""
    first, second = (_mark_beyond(figure, *way) for way in (ends, ends[::-1]))
    if first and second and first is not second and second not in first.neighbours():
        figure.stroke_between(first, second).reweigh(Line.SINGLE, FOUND_ODDS)
    elif bool(first) != bool(second) and (start := first or second):
        tip = ends[1 if first else 0]
        if np.linalg.norm(tip - start.xy) < 1.6 * figure.bond_px:
            figure.stroke_between(start, Mark(tip, Node.VERTEX, FOUND_ODDS)).reweigh(Line.SINGLE, FOUND_ODDS)


def _mark_beyond(figure: Figure, end: Floats, other_end: Floats) -> Mark | None:
    """The atom that a line would meet if it went on a little past `end`."""
    marks, along = figure.marks, (end - other_end) / np.linalg.norm(end - other_end)
    ray = end + np.linspace(0, JOIN_REACH, 8, dtype=np.float32)[:, None] * figure.bond_px * along
    misses = distances_to_boxes(ray, np.array([mark.box for mark in marks])).min(0) / figure.bond_px
    return marks[int(misses.argmin())] if misses.min() < THIN_REACH else None
