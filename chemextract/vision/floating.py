"""Looks for the line from a variable that has no bond into the ring beside it.

Where that line crosses a double bond or an aromatic circle, the network often loses it.
"""

import cv2
import numpy as np

from chemextract.chem.labels import read_label
from chemextract.vision.figure import Figure, Mark, distances_to_boxes
from chemextract.vision.glyphs import distances_to_segments
from chemextract.vision.ink import INKED, Ink
from chemextract.vision.markush_marks import LARGEST_RING, ring_around, rings_of
from chemextract.vision.planes import Floats
from chemextract.vision.text import Text
from chemextract.vision.vocabulary import Line, Node

REACH = 2.8  # bond lengths from the label to the ring's centre
GAP = 0.3  # bond lengths from the label to its line, at most
ASIDE = 0.15  # bond lengths; ink this near another bond is that bond's
FOUND_ODDS = 0.8
_STEPS = np.linspace(0, 1, 24, dtype=np.float32)[:, None]
_SPREAD = np.linspace(-0.6, 0.6, 13, dtype=np.float32)


def find_floating_bonds(figure: Figure, ink: Ink) -> None:
    variables = [text for text in figure.loose_texts if (group := read_label(text.best)) and group.has_variables]
    rings = [ring for ring in rings_of(figure) if len(ring) <= LARGEST_RING] if variables else []
    centres = np.reshape([np.mean([mark.xy for mark in ring], 0) for ring in rings], (-1, 2))
    for text in variables if rings else ():
        distances = distances_to_boxes(centres, text.box[None])[:, 0]
        near = 0 < distances.min() < REACH * figure.bond_px and not ring_around(text.box[:2], rings)
        if near and (line := _line_into(rings[int(distances.argmin())], text, figure, ink)) is not None:
            label, end = Mark(line[0], Node.PORT, FOUND_ODDS, text), Mark(line[1], Node.VERTEX, FOUND_ODDS)
            figure.stroke_between(label, end).reweigh(Line.SINGLE, FOUND_ODDS)


def _line_into(ring: list[Mark], text: Text, figure: Figure, ink: Ink) -> Floats | None:
    """The ends of a straight, unbroken line from beside `text` to well inside `ring`, that is no other bond."""
    corners = np.array([mark.xy for mark in ring])
    centre, nearest = corners.mean(0), corners.mean(0).clip(text.box[:2], text.box[2:])
    along = (centre - nearest) / np.linalg.norm(centre - nearest)
    across = np.outer(_SPREAD, (-along[1], along[0])) * figure.bond_px
    inner = centre - along * 0.55 * np.linalg.norm(corners - centre, axis=1).min() + across / 2
    starts, ends = (
        np.repeat(nearest + along * GAP * figure.bond_px + across, len(inner), 0),
        np.tile(inner, (len(inner), 1)),
    )
    probes = starts[:, None] + _STEPS * (ends - starts)[:, None]
    x, y = np.moveaxis(probes.astype(int).clip(0, np.array(ink.shape[::-1]) - 1), 2, 0)
    thick = cv2.dilate(ink, np.ones([max(round(0.07 * figure.bond_px), 2)] * 2, np.uint8))
    bonds = np.array([stroke.ends for stroke in figure.strokes])
    for index in np.flatnonzero((thick[y, x] > INKED).all(1)).tolist():
        own = distances_to_segments(probes[index], bonds).min(1) > ASIDE * figure.bond_px
        if own.mean() > 0.45 and own[0] and ring_around(ends[index], [ring]) and not ring_around(starts[index], [ring]):
            return np.array([nearest, ends[index]], np.float32)
    return None
