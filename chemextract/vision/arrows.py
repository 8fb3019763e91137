"""Traces arrows through the layout network's planes."""

from collections import deque
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from chemextract.vision.ink import INKED, Ink
from chemextract.vision.planes import Floats, from_sub_cells, peaks
from chemextract.vision.vocabulary import STRIDE, Head, Layout

SUB_CELL = STRIDE / 2
SURE_END, POSSIBLE_END = 0.3, 0.08  # heights of a peak; the lower serves a shaft that has no other such end
END_REACH = 3.5  # sub-cells from an end to its shaft
SAME_END = 5  # sub-cells
SHORTEST = 5  # sub-cells
LEAST_INK = 0.5  # of a route
MOST_CORNERS, SHORTEST_ARM = 2, 20  # pixels
LONGEST = 20_000  # sub-cells in one shaft; more is a grid or a texture
Cell = tuple[int, int]


@dataclass(frozen=True, eq=False)
class End:
    xy: Floats
    outwards: Floats  # a unit vector that points away from the shaft
    score: float
    head: Head | None = None  # None at a tail


@dataclass(frozen=True, eq=False)
class Arrow:
    """One connected shaft, which may fork."""

    tails: list[End]
    heads: list[End]
    routes: list[Floats]  # for each head, the points on the way to it from every tail
    crossed: bool = False

    def moved(self, scale: float, shift: Floats) -> "Arrow":
        tails, heads = ([replace(end, xy=end.xy * scale + shift) for end in ends] for ends in (self.tails, self.heads))
        return Arrow(tails, heads, [route * scale + shift for route in self.routes], self.crossed)


def trace_arrows(planes: Floats, ink: Ink) -> list[Arrow]:
    """In pixels."""
    shaft = (from_sub_cells(planes[Layout.SHAFT]) > -1).astype(np.uint8)
    count, owners, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(shaft, np.ones((2, 2), np.uint8)))
    heads, tails = _ends(planes, Layout.HEAD), _ends(planes, Layout.TAIL)
    rows, columns, _ = peaks(planes[Layout.CROSS], 0.35)
    crosses = (np.stack([columns, rows], 1) + 0.5) * STRIDE
    arrows = []
    for number, (x, y, width, height, area) in enumerate(stats[1:count].tolist(), 1):
        if max(width, height) < SHORTEST or area > LONGEST:
            continue
        cells = np.argwhere(owners[y : y + height, x : x + width] == number)[:, ::-1] + (x, y)
        own_heads, own_tails = (_on_shaft(ends, cells, owners, number) for ends in (heads, tails))
        if arrow := _arrow(cells, own_heads, own_tails):
            gaps = np.linalg.norm(crosses[:, None] - np.concatenate(arrow.routes), axis=2)
            crossed = bool(gaps.min(initial=np.inf) < END_REACH * SUB_CELL)
            if _inked_share(arrow, ink) > LEAST_INK:
                arrows.append(_drawn_out(_told_from_resonance(replace(arrow, crossed=crossed), ink), ink))
    return arrows


def _ink_at(ink: Ink, points: Floats) -> NDArray[np.bool_]:
    x, y = np.moveaxis(points.astype(int).clip(0, np.array(ink.shape[::-1]) - 1), -1, 0)
    return np.asarray(ink[y, x] > INKED / 2)


def _inked_share(arrow: Arrow, ink: Ink) -> float:
    cross = np.concatenate([np.arange(-6, 7)[:, None] * axis for axis in np.eye(2)])
    return float(_ink_at(ink, np.concatenate(arrow.routes)[:, None] + cross).any(1).mean())


def _told_from_resonance(arrow: Arrow, ink: Ink) -> Arrow:
    """Between two heads, one line is resonance and two are an equilibrium."""
    if arrow.tails or len(arrow.heads) != 2:
        return arrow
    (start, end), way = (head.xy for head in arrow.heads), arrow.heads[0].outwards
    across = np.arange(-7, 7.5, 0.5)[:, None] * (-way[1], way[0])
    sections = _ink_at(ink, (start + np.linspace(0.35, 0.65, 7)[:, None] * (end - start))[:, None] + across)
    if np.median((np.diff(sections.astype(int), axis=1) > 0).sum(1)) < 2:
        return arrow
    return replace(arrow, heads=[replace(head, head=Head.EQUILIBRIUM) for head in arrow.heads])


def _drawn_out(arrow: Arrow, ink: Ink) -> Arrow:
    """Far from its head, a level or upright shaft looks like a rule. The ink shows where it really starts."""
    if len(arrow.tails) != 1:
        return arrow
    (tail,), more = arrow.tails, list[Floats]()
    xy, way = tail.xy, np.round(tail.outwards * 0.53)  # zero unless it is within 20 degrees of an axis
    for corner in range(MOST_CORNERS + 1 if way.any() else 0):
        sides = [way] if not corner else [way[::-1], -way[::-1]]
        runs = [
            (length, side) for side in sides if (length := _run(ink, xy, side)) > (SHORTEST_ARM if corner else STRIDE)
        ]
        if len(runs) == 1:
            ((length, way),) = runs
            more.insert(0, (xy + np.arange(length, 0, -SUB_CELL)[:, None] * way).astype(np.float32))
            xy = more[0][0]
        elif corner:
            break
    if not more:
        return arrow
    routes = [np.concatenate([*more, route]) for route in arrow.routes]
    return replace(arrow, tails=[replace(tail, xy=xy, outwards=way, score=max(tail.score, SURE_END))], routes=routes)


def _run(ink: Ink, start: Floats, way: Floats) -> int:
    """How far an unbroken line goes from near `start`, along an axis."""
    axis, sign = int(np.abs(way).argmax()), int(way.sum())
    along, across = int(start[axis]) + 2 * sign, int(start[1 - axis])
    band = (ink if axis == 0 else ink.T)[max(across - 5, 0) : across + 6, max(along, 0) :: sign]
    inked = np.pad(np.maximum(band[1:], band[:-1]) > INKED / 4, ((0, 0), (0, 1)))
    return int(inked.argmin(1).max(initial=0)) + 1


def _ends(planes: Floats, plane: int) -> list[End]:
    ends = []
    for row, column, score in zip(*peaks(planes[plane], POSSIBLE_END), strict=True):
        heading = planes[Layout.HEADING, row, column]
        head = Head(int(planes[Layout.KIND, row, column].argmax())) if plane == Layout.HEAD else None
        xy = np.array([column + 0.5, row + 0.5], np.float32) * STRIDE
        ends.append(End(xy, heading / max(float(np.linalg.norm(heading)), 1e-6), float(score), head))
    return ends


def _on_shaft(ends: list[End], cells: np.ndarray, owners: np.ndarray, number: int) -> list[End]:
    """Strongest first. An end between two shafts belongs to the one behind it."""
    low, high = (cells.min(0) - END_REACH) * SUB_CELL, (cells.max(0) + END_REACH) * SUB_CELL
    found: list[End] = []
    for end in (end for end in ends if (end.xy > low).all() and (end.xy < high).all()):
        x, y = (end.xy / SUB_CELL - 2 * end.outwards).astype(int).clip(0, np.array(owners.shape[::-1]) - 1)
        near = np.linalg.norm(cells - end.xy / SUB_CELL, axis=1).min() < END_REACH and owners[y, x] in (0, number)
        if near and not any(_coincide(end, other) for other in found):
            found.append(end)
    return found


def _coincide(a: End, b: End) -> bool:
    return bool(np.linalg.norm(a.xy - b.xy) < SAME_END * SUB_CELL and a.outwards @ b.outwards > 0)


def _arrow(cells: np.ndarray, heads: list[End], tails: list[End]) -> Arrow | None:
    heads = [head for head in heads if not any(_coincide(head, tail) and tail.score > head.score for tail in tails)]
    tails = [tail for tail in tails if not any(_coincide(head, tail) for head in heads)]
    heads = [head for head in heads if head.score > SURE_END] or heads[:1]
    tails = [tail for tail in tails if tail.score > SURE_END] or tails[: len(heads) == 1]
    if not heads or heads[0].score + max((tail.score for tail in tails), default=0) < 1.5 * SURE_END:
        return None

    def nearest(end: End) -> Cell:
        x, y = cells[np.linalg.norm(cells - end.xy / SUB_CELL, axis=1).argmin()].tolist()
        return x, y

    routes = []
    for head in heads:
        onwards = _ways_to(nearest(head), cells)
        starts = [nearest(tail) for tail in tails] or [next(reversed(onwards))]
        routes.append(np.concatenate([_followed(start, onwards) for start in starts]))
    if not tails and len(heads) == 1:  # it runs off the page, or into a frame
        back = routes[0][0] - routes[0][min(8, len(routes[0]) - 1)]
        tails = [End(routes[0][0], back / max(float(np.linalg.norm(back)), 1e-6), POSSIBLE_END)]
    return Arrow(tails, heads, routes)


def _ways_to(goal: Cell, cells: np.ndarray) -> dict[Cell, Cell]:
    """Each cell's next step towards `goal`, nearest cells first."""
    free, onwards, queue = set(map(tuple, cells.tolist())) - {goal}, {goal: goal}, deque([goal])
    while queue:
        x, y = cell = queue.popleft()
        for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)):
            if (other := (x + dx, y + dy)) in free:
                free.remove(other)
                onwards[other] = cell
                queue.append(other)
    return onwards


def _followed(start: Cell, onwards: dict[Cell, Cell]) -> Floats:
    way = [start]
    while onwards[way[-1]] != way[-1]:
        way.append(onwards[way[-1]])
    return np.array(way, np.float32) * np.float32(SUB_CELL)
