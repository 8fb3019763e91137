"""Finds Markush marks by geometry: bonds that end inside a ring, and brackets with their counts."""

import re
from itertools import combinations

import cv2
import numpy as np
from rdkit import Chem

from chemextract.chem.formula import FLAT
from chemextract.vision.figure import Figure, Mark, Stroke, box_of, distances_to_boxes, reachable
from chemextract.vision.glyphs import distances_to_segments
from chemextract.vision.planes import Floats
from chemextract.vision.text import Text
from chemextract.vision.vocabulary import Node

COUNT = re.compile(r"[a-z][0-9']?|\d{1,3}(-\d{1,3})?|[a-z][+-]\d")
BRACKET_REACH = 0.3  # bond lengths from a bracket's crossing to its bond
COUNT_REACH = 2.8  # bond lengths from there to the count, which stands at the bracket's foot
LEAST_COUNT_ODDS = 0.03
LARGEST_RING = 8


def rings_of(figure: Figure) -> list[list[Mark]]:
    """The smallest rings, each in order around it."""
    mol, index = Chem.RWMol(), {mark: number for number, mark in enumerate(figure.marks)}
    for _ in index:
        mol.AddAtom(Chem.Atom(0))
    for stroke in figure.strokes:
        mol.AddBond(index[stroke.a], index[stroke.b], Chem.BondType.SINGLE)
    marks = list(index)
    return [[marks[number] for number in ring] for ring in Chem.GetSSSR(mol)]


def ring_around(point: Floats, rings: list[list[Mark]]) -> list[Mark] | None:
    holding = (
        ring for ring in rings if cv2.pointPolygonTest(np.array([mark.xy for mark in ring]), point.tolist(), False) > 0
    )
    return min(holding, key=len, default=None)


def floating_ends(figure: Figure, rings: list[list[Mark]]) -> dict[Mark, list[Mark]]:
    """Each bare bond end that lies inside a ring of another fragment, with that ring."""
    fragments = figure.fragments()
    found = {}
    for fragment in fragments if len(fragments) > 1 else ():
        others = [ring for ring in rings if ring[0] not in fragment and len(ring) <= LARGEST_RING]
        for mark in fragment:
            ring = ring_around(mark.xy, others) if mark.kind == Node.VERTEX and len(mark.strokes) == 1 else None
            if ring and ring_around(mark.neighbours()[0].xy, [ring]) is None:
                found[mark] = ring
    return found


def bracketed_units(figure: Figure) -> tuple[list[tuple[set[Mark], Text | None]], int]:
    """The marks between each pair of brackets with their count, and how many brackets found no partner."""
    if not len(figure.brackets) or not figure.strokes:
        return [], 0
    ends = np.array([stroke.ends for stroke in figure.strokes])
    crossings = []
    for point in figure.brackets:
        distances = distances_to_segments(point[None], ends)[0]
        if distances.min() < BRACKET_REACH * figure.bond_px:
            crossings.append((figure.strokes[int(distances.argmin())], point))
    options = [
        (i, j, unit)
        for i, j in combinations(range(len(crossings)), 2)
        if (unit := _between(crossings[i][0], crossings[j][0]))
    ]
    counts = {
        (i, j): _count_near(figure, max(crossings[i][1], crossings[j][1], key=lambda point: point[0]))
        for i, j, _ in options
    }
    units, free, taken = [], set(range(len(crossings))), []
    for i, j, unit in sorted(options, key=lambda option: (counts[option[:2]] is None, len(option[2]))):
        if {i, j} <= free:
            free -= {i, j}
            count = counts[i, j] if counts[i, j] not in taken else None
            taken.append(count)
            units.append((unit, count))
    for i in sorted(free):
        if (alone := _unit_to_the_end(figure, *crossings[i])) and alone[1] not in taken:
            free.remove(i)
            units.append(alone)
    return units, len(free)


def _unit_to_the_end(figure: Figure, stroke: Stroke, crossing: Floats) -> tuple[set[Mark], Text] | None:
    """Where the other bracket stands beyond the end of the drawing, its count tells which side is inside."""
    left, right = sorted((stroke.a, stroke.b), key=lambda mark: mark.xy[0])
    for inner in (left, right):
        part = reachable(inner, (stroke,))
        last = max(part, key=lambda mark: mark.box[2])
        beyond = np.array([last.box[2], last.xy[1]], np.float32)
        count = _count_near(figure, crossing if inner is left else beyond)
        if count and stroke.other(inner) not in part and _is_closed(figure, part, -1 if inner is left else 1):
            return set(part), count
    return None


def _is_closed(figure: Figure, part: list[Mark], way: int) -> bool:
    """Whether something of a bracket's shape stands past `part`: on its right if `way` is 1, on its left if -1."""
    (left, top, right, bottom), (x0, y0, x1, y1) = box_of(part) / figure.bond_px, figure.blobs.T / figure.bond_px
    past = way * ((x0 + x1) / 2 - (right if way > 0 else left))
    return bool(
        ((y1 - y0 > 1.8 * (x1 - x0).clip(0.22)) & (y0 < bottom) & (y1 > top) & (past > -0.4) & (past < 2)).any()
    )


def count_of(text: Text | None) -> str:
    likely = (
        (reading for reading, odds in text.readings(lambda: LEAST_COUNT_ODDS) if odds > LEAST_COUNT_ODDS)
        if text
        else ()
    )
    return next((flat for reading in likely if COUNT.fullmatch(flat := reading.translate(FLAT).lower())), "")


def _between(first: Stroke, second: Stroke) -> set[Mark] | None:
    """The smallest part that cutting both bonds sets free and that touches both."""
    parts = []
    for start in (first.a, first.b) if first is not second else ():
        part = reachable(start, (first, second))
        if first.other(start) not in part and (second.a in part) != (second.b in part):
            parts.append(set(part))
    return min(parts, key=len, default=None)


def _count_near(figure: Figure, crossing: Floats) -> Text | None:
    texts = [text for text in figure.loose_texts if len(text.best) < 6 and count_of(text)]
    if not texts:
        return None
    offsets = np.array([(text.box[:2] + text.box[2:]) / 2 for text in texts]) - crossing
    distances = distances_to_boxes(crossing[None], np.array([text.box for text in texts]))[0]
    distances = np.where(np.abs(offsets[:, 0]) < 1.2 * figure.bond_px, distances, np.inf)
    return texts[int(distances.argmin())] if distances.min() < COUNT_REACH * figure.bond_px else None
