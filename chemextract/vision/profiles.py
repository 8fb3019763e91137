"""Measures the ink along and across plain bonds, at the image's own resolution.

At the network's scale, a bold line and a plain one can differ by under a pixel, the two lines of a narrow double bond
run together, and the gap between a methyl group and the atom that it points at closes.
"""

import cv2
import numpy as np

from chemextract.vision.figure import Figure, Stroke, distances_to_boxes, reachable
from chemextract.vision.glyphs import distances_to_segments
from chemextract.vision.ink import INKED, Ink
from chemextract.vision.planes import Floats
from chemextract.vision.vocabulary import Line, Node

SUSPECT = 0.001  # the network's odds of bold, above which a bond is measured
BOLD_RATIO, PLAIN_RATIO = 1.9, 1.35  # to the width of the drawing's plain bonds; between them the network decides
SURELY_BOLD = 2.2  # the same ratio, whatever the network says
HEAD_RATIO, CLEAR = 2.3, 0.55  # an arrowhead's width to its shaft's; bond lengths from its tip to anything else
FEWEST_BONDS = 3  # to tell what is usual in a drawing
MEASURED_ODDS = 0.75  # of what is measured here, against the network
CROWDED = 0.3  # bond lengths from a bond's middle to another bond, whose line could pass for its second one
ALONG, ACROSS = np.linspace(0.05, 0.95, 19, dtype=np.float32), np.linspace(-0.22, 0.22, 35, dtype=np.float32)
MIDDLE, CORE = slice(6, 13), slice(7, 28)


def measure_bonds(figure: Figure, ink: Ink) -> None:
    singles = [stroke for stroke in figure.strokes if stroke.line in (Line.SINGLE, Line.BOLD)]
    solid = singles + [stroke for stroke in figure.strokes if stroke.line in (Line.WEDGE, Line.WEDGE_BACK)]
    if singles:
        profiles = _profiles(solid, ink, figure.bond_px)
        _settle_bold(singles, np.median(profiles[: len(singles), MIDDLE, CORE].sum(2), 1))
        _find_second_lines(figure, singles, profiles[: len(singles), MIDDLE])
        _find_arrowheads(figure, singles, (profiles[: len(singles)] > INKED).sum(2))
        _find_gaps(figure, solid, profiles[:, :, CORE].max(2))


def _profiles(strokes: list[Stroke], ink: Ink, bond_px: float) -> Floats:
    """(stroke, along, across)"""
    ends = np.array([stroke.ends for stroke in strokes])[:, :, None, None] - 0.5
    steps = ends[:, 1] - ends[:, 0]
    normals = steps[..., ::-1] * (-bond_px, bond_px) / np.linalg.norm(steps, axis=3, keepdims=True).clip(1e-3)
    points = (ends[:, 0] + ALONG[:, None, None] * steps + ACROSS[:, None] * normals).astype(np.float32)
    xs, ys = (points[..., axis].reshape(len(strokes), -1) for axis in (0, 1))
    sampled = cv2.remap(ink, xs, ys, cv2.INTER_LINEAR)
    return sampled.reshape(points.shape[:3]).astype(np.float32)


def _settle_bold(strokes: list[Stroke], widths: Floats) -> None:
    plain = widths[[stroke.odds[Line.SINGLE] > 0.95 for stroke in strokes]]
    if len(plain) < FEWEST_BONDS:
        return
    for stroke, ratio in zip(strokes, (widths / max(float(np.median(plain)), 1e-6)).tolist(), strict=True):
        plainly = ratio > SURELY_BOLD and not (stroke.a.text or stroke.b.text)
        if (plainly or stroke.odds[Line.BOLD] > SUSPECT) and (ratio > BOLD_RATIO or ratio < PLAIN_RATIO):
            winner, loser = (Line.BOLD, Line.SINGLE) if ratio > BOLD_RATIO else (Line.SINGLE, Line.BOLD)
            stroke.odds[winner] += stroke.odds[loser]
            stroke.odds[loser], stroke.line = 0, winner


def _find_second_lines(figure: Figure, strokes: list[Stroke], profiles: Floats) -> None:
    inked = profiles > 0.5 * profiles.max((1, 2), keepdims=True).clip(80)
    starts = inked[:, :, 1:] > inked[:, :, :-1]
    two_lines = ((starts.sum(2) == 2) & ~inked[:, :, 0] & ~inked[:, :, -1]).all(1)
    for index in np.flatnonzero(two_lines).tolist():
        stroke, middle = strokes[index], strokes[index].ends.mean(0)[None]
        parallel = np.ptp(np.diff(np.nonzero(starts[index])[1].reshape(-1, 2))) <= 2
        near = distances_to_segments(middle, np.array([other.ends for other in figure.strokes])) / figure.bond_px
        circled = (np.linalg.norm(figure.circles - middle, axis=1) < 1.3 * figure.bond_px).any()
        if parallel and (near < CROWDED).sum() == 1 and not circled and Node.RIM not in (stroke.a.kind, stroke.b.kind):
            stroke.reweigh(Line.DOUBLE, MEASURED_ODDS)


def _find_arrowheads(figure: Figure, strokes: list[Stroke], widths: Floats) -> None:
    """A bond to nothing that swells at its end, where nothing else is drawn, shows an attachment point."""
    usual = np.median(widths[:, MIDDLE])
    for stroke, width in zip(strokes, widths, strict=True):
        for tip, end in ((stroke.a, width[1:5]), (stroke.b, width[-5:-1])):
            if tip.kind != Node.VERTEX or len(tip.strokes) > 1 or stroke.line != Line.SINGLE:
                continue
            if np.sort(end)[-2] > HEAD_RATIO * max(usual, np.median(width[MIDDLE])):
                lines = np.reshape([other.ends for other in figure.strokes if other is not stroke], (-1, 2, 2))
                boxes = np.reshape([*(text.box for text in figure.texts), *np.tile(figure.brackets, 2)], (-1, 4))
                near = np.hstack([distances_to_segments(tip.xy[None], lines), distances_to_boxes(tip.xy[None], boxes)])
                if near.min(initial=np.inf) > CLEAR * figure.bond_px and not len(figure.circles):
                    tip.kind, tip.certainty = Node.ATTACHMENT, MEASURED_ODDS


def _find_gaps(figure: Figure, strokes: list[Stroke], darkest: Floats) -> None:
    """Where every other line joins its two vertices, one that stops short of a corner closes no ring there."""
    bare = np.array([stroke.a.kind == stroke.b.kind == Node.VERTEX for stroke in strokes])
    blank = darkest < 0.15 * np.median(darkest, 1, keepdims=True)
    broken = np.flatnonzero(bare & blank.any(1))
    if len(broken) != 1 or bare.sum() < 2 * FEWEST_BONDS:
        return
    stroke, places = strokes[broken[0]], ALONG[blank[broken[0]]]
    corner = stroke.a if places.max() < 0.45 else stroke.b if places.min() > 0.55 else None
    if (
        corner is None
        or len(places) < 2
        or len(corner.strokes) < 3
        or stroke.other(corner) not in reachable(corner, (stroke,))
    ):
        return
    others = np.array([other.ends for other in figure.strokes if corner not in (other.a, other.b)])
    gap = stroke.ends[:1] + places.mean() * np.diff(stroke.ends, axis=0)
    if distances_to_segments(gap, others).min() > CROWDED * figure.bond_px:  # or else it passes behind that bond
        stroke.stop_short_of(corner, 0.5)  # a scan can break a line just so
