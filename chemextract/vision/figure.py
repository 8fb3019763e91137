"""A drawing as marks and lines: ports are merged into their labels, and stray ink is set aside."""

from dataclasses import dataclass, field

import numpy as np

from chemextract.vision.glyphs import completed_boxes
from chemextract.vision.graph import DrawnGraph
from chemextract.vision.ink import Ink
from chemextract.vision.planes import Floats
from chemextract.vision.text import Text, read_texts
from chemextract.vision.vocabulary import Line, Node

POSSIBLE = 0.01  # a bond less likely than this is not considered, whatever the valences ask for
SURE_PEAK = 0.55  # a node whose peak is this high is certain
PORT_REACH = 0.22  # bond lengths from a port to the text it belongs to
RIM_REACH = 2.2  # bond lengths from a circle's centre to its edge, at most
ORDERS = {Line.DOUBLE: 2, Line.CROSSED: 2, Line.TRIPLE: 3}
TWICE = np.array([0, 1, 0, 1])
ORDER_OF = np.array([0] + [ORDERS.get(line, 1) for line in Line][1:])
LINES_OF = [[line for line in Line if ORDER_OF[line] == order] for order in range(4)]


@dataclass(eq=False)
class Mark:
    """What bonds end on: a vertex, a label, an attachment mark or a circle."""

    xy: Floats
    kind: Node
    certainty: float
    text: Text | None = None
    strokes: list["Stroke"] = field(default_factory=list)

    @property
    def valence(self) -> int:
        return sum([stroke.order for stroke in self.strokes])

    @property
    def box(self) -> Floats:
        return self.text.box if self.text else self.xy[TWICE]

    def neighbours(self) -> list["Mark"]:
        return [stroke.b if stroke.a is self else stroke.a for stroke in self.strokes]


@dataclass(eq=False)
class Stroke:
    """A bond that may be drawn. While its order is 0, its marks do not list it."""

    a: Mark
    b: Mark
    ends: Floats  # (2, 2): where it meets `a` and `b`
    odds: list[float]  # probabilities over `Line`
    order_odds: list[float]  # of orders 0 to 3, whatever the style of line
    order: int = 0
    line: Line = Line.NONE

    @property
    def certainty(self) -> float:
        return self.order_odds[self.order]

    def redraw(self, order: int) -> None:
        for mark in (self.a, self.b):
            if order and not self.order:
                mark.strokes.append(self)
            elif self.order and not order:
                mark.strokes.remove(self)
        self.order, self.line = order, max(LINES_OF[order], key=self.odds.__getitem__)

    def reweigh(self, line: Line, chance: float) -> None:
        """Makes `line` at least this likely, and the other kinds share the rest as before."""
        if self.odds[line] < chance:
            odds = np.array(self.odds) * (1 - chance) / (1 - self.odds[line])
            odds[line] = chance
            self.odds, self.order_odds = odds.tolist(), np.bincount(ORDER_OF, odds).tolist()
            self.redraw(self.order_odds.index(max(self.order_odds)))

    def stop_short_of(self, mark: Mark, certainty: float) -> None:
        """Makes it a single bond to a methyl group that only lies near `mark`."""
        self.move_end(mark, Mark(self.end_at(mark), Node.VERTEX, certainty))
        self.redraw(1)

    def move_end(self, old: Mark, new: Mark) -> None:
        order = self.order
        self.redraw(0)
        self.a, self.b = (new, self.b) if old is self.a else (self.a, new)
        self.redraw(order)

    def other(self, mark: Mark) -> Mark:
        return self.b if mark is self.a else self.a

    def end_at(self, mark: Mark) -> Floats:
        return np.asarray(self.ends[0 if mark is self.a else 1])


@dataclass
class Figure:
    candidates: list[Stroke]
    texts: list[Text]
    brackets: Floats
    circles: Floats  # those that no bond touches
    blobs: Floats  # the box of each connected piece of ink
    bond_px: float

    @property
    def strokes(self) -> list[Stroke]:
        return [stroke for stroke in self.candidates if stroke.order]

    @property
    def marks(self) -> list[Mark]:
        return list({mark: None for stroke in self.candidates if stroke.order for mark in (stroke.a, stroke.b)})

    @property
    def loose_texts(self) -> list[Text]:
        """No bond touches these."""
        attached = {mark.text for mark in self.marks}
        return [text for text in self.texts if text not in attached]

    def fragments(self) -> list[list[Mark]]:
        """Connected marks, largest group first."""
        seen: set[Mark] = set()
        groups = []
        for mark in self.marks:
            if mark not in seen:
                group = [mark]
                seen.add(mark)
                for member in group:
                    fresh = [other for other in member.neighbours() if other not in seen]
                    seen.update(fresh)
                    group += fresh
                groups.append(group)
        return sorted(groups, key=len, reverse=True)

    def stroke_between(self, a: Mark, b: Mark) -> Stroke:
        """The candidate that joins them, or else a new one that is not yet drawn."""
        found = next((stroke for stroke in self.candidates if {stroke.a, stroke.b} == {a, b}), None)
        if found is None:
            found = Stroke(a, b, np.array([a.xy, b.xy]), [1.0] + [0.0] * (len(Line) - 1), [1.0, 0.0, 0.0, 0.0])
            self.candidates.append(found)
        return found

    def remove_marks(self, marks: list[Mark]) -> None:
        doomed = {stroke for stroke in self.candidates if stroke.a in marks or stroke.b in marks}
        for stroke in doomed:
            stroke.redraw(0)
        self.candidates = [stroke for stroke in self.candidates if stroke not in doomed]


def reachable(start: Mark, cut: tuple[Stroke, ...]) -> list[Mark]:
    part = [start]
    for mark in part:
        part += [s.other(mark) for s in mark.strokes if s not in cut and s.other(mark) not in part]
    return part


def box_of(marks: list[Mark]) -> Floats:
    boxes = np.array([mark.box for mark in marks])
    return np.concatenate([boxes[:, :2].min(0), boxes[:, 2:].max(0)])


def distances_to_boxes(points: Floats, boxes: Floats) -> Floats:
    """(points, boxes); zero inside a box."""
    outside = np.maximum(np.maximum(boxes[:, :2] - points[:, None], points[:, None] - boxes[:, 2:]), 0)
    return np.asarray(np.linalg.norm(outside, axis=2))


def build_figure(ink: Ink, blobs: Floats, graph: DrawnGraph) -> Figure:
    # A bond is no likelier than the weaker of its two ends.
    lines = graph.lines * np.minimum(1, graph.certainty[graph.pairs].min(1, initial=1) / SURE_PEAK)[:, None] ** 0.5
    lines[:, Line.NONE] = 1 - lines[:, 1:].sum(1)
    rows = sorted(np.flatnonzero(lines[:, Line.NONE] < 1 - POSSIBLE).tolist(), key=lambda row: lines[row, Line.NONE])
    nodes = np.unique(graph.pairs[rows]).tolist()
    owners, boxes = _assign_ports(graph, nodes, blobs)
    drawn = graph.nodes[graph.pairs[lines[:, Line.NONE] < 0.5]]
    seen = np.array(boxes, np.float32).reshape(-1, 4)
    boxes = list(completed_boxes(seen, blobs, drawn, graph.brackets, graph.bond_px))
    bands = [*graph.strips, *(np.tile((box[:2] + box[2:]) / 2, 2) for box in boxes[len(graph.strips) :])]
    texts = read_texts(ink, boxes, bands, graph.bond_px)
    marks: dict[int, Mark] = {}
    shared: dict[tuple[str, int], Mark] = {}
    for node, kinds in zip(nodes, graph.kinds[nodes].tolist(), strict=True):
        xy = graph.nodes[node]
        kind = Node.PORT if node in owners else max((Node.VERTEX, Node.ATTACHMENT, Node.RIM), key=kinds.__getitem__)
        mark = Mark(xy, kind, float(max(kinds[kind], 0.3 * (node in owners))))
        if node in owners:
            mark.text = texts[owners[node]]
            mark = shared.setdefault(("text", owners[node]), mark)
        elif kind == Node.RIM:
            to_circles = np.linalg.norm(graph.circles - xy, axis=1)
            if to_circles.min(initial=np.inf) < RIM_REACH * graph.bond_px:
                mark.xy = graph.circles[to_circles.argmin()]
                mark = shared.setdefault(("circle", int(to_circles.argmin())), mark)
        marks[node] = mark
    candidates: dict[frozenset[Mark], Stroke] = {}
    pairs, orders = graph.pairs[rows], lines[rows] @ np.eye(4)[ORDER_OF]
    for (i, j), ends, odds, order_odds in zip(
        pairs.tolist(), graph.nodes[pairs], lines[rows].tolist(), orders.tolist(), strict=True
    ):
        a, b = marks[i], marks[j]
        if a is not b and frozenset((a, b)) not in candidates:
            candidates[frozenset((a, b))] = stroke = Stroke(a, b, ends, odds, order_odds)
            stroke.redraw(order_odds.index(max(order_odds)))
    circles = np.delete(graph.circles, [number for kind, number in shared if kind == "circle"], 0)
    return Figure(list(candidates.values()), texts, graph.brackets, circles, blobs, graph.bond_px)


def _assign_ports(graph: DrawnGraph, bonded: list[int], blobs: Floats) -> tuple[dict[int, int], list[Floats]]:
    """The text box of each node that has one. A sure port with no box gets one of a letter's size."""
    boxes, owners = list(graph.boxes), {}
    to_strips = distances_to_boxes(graph.nodes, graph.strips) / graph.bond_px
    widths, heights = (blobs[:, 2:] - blobs[:, :2]).T / graph.bond_px
    bars = blobs[(widths < 0.13) & (heights > 0.2) & (heights < 0.7)]
    to_bars = distances_to_boxes(graph.nodes, bars) / graph.bond_px
    chances, nearest_bars = graph.kinds[:, Node.PORT].tolist(), to_bars.min(1, initial=np.inf).tolist()
    nearest_strips = to_strips.min(1, initial=np.inf).tolist()
    for node in bonded:
        chance, distance = chances[node], nearest_strips[node]
        if (chance > 0.5 and distance < PORT_REACH) or (chance > 0.15 and distance == 0):
            owners[node] = int(to_strips[node].argmin())
        elif chance > 0.7:
            owners[node] = len(boxes)
            boxes.append(np.tile(graph.nodes[node], 2) + np.array([-1, -1, 1, 1], np.float32) * 0.24 * graph.bond_px)
        elif nearest_bars[node] < 0.1 and _is_iodine(graph, node, to_bars[:, to_bars[node].argmin()]):
            owners[node] = len(boxes)
            boxes.append(bars[to_bars[node].argmin()])
    return owners, boxes


def _is_iodine(graph: DrawnGraph, node: int, to_bar: Floats) -> bool:
    """At the end of a bond, a sans-serif I is only a small gap away from being more bond."""
    rows = np.flatnonzero((graph.pairs == node).any(1) & (graph.lines[:, Line.NONE] < 0.5))
    if len(rows) != 1 or graph.lines[rows[0], Line.SINGLE] < 0.5:
        return False
    return bool(to_bar[graph.pairs[rows[0]]].max() > 0.6)  # any nearer, and the bar is the bond
