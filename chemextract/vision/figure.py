"""A drawing as marks and lines: ports are merged into their labels, and stray ink is set aside."""

from dataclasses import dataclass, field

import numpy as np

from chemextract.vision.graph import DrawnGraph, Floats
from chemextract.vision.ink import Ink
from chemextract.vision.text import Text, read_texts
from chemextract.vision.vocabulary import Line, Node

PORT_REACH = 0.22  # bond lengths from a port to the text it belongs to
RIM_REACH = 2.2  # bond lengths from a circle's centre to its edge, at most
ORDERS = {Line.DOUBLE: 2, Line.CROSSED: 2, Line.TRIPLE: 3}
ORDER_OF = np.array([0] + [ORDERS.get(line, 1) for line in Line][1:])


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
        return sum(stroke.order for stroke in self.strokes)

    def neighbours(self) -> list["Mark"]:
        return [stroke.other(self) for stroke in self.strokes]


@dataclass(eq=False)
class Stroke:
    """A drawn bond."""

    a: Mark
    b: Mark
    ends: Floats  # (2, 2): where it meets `a` and `b`
    odds: Floats  # probabilities over `Line`
    line: Line

    @property
    def order(self) -> int:
        return ORDERS.get(self.line, 1)

    @property
    def certainty(self) -> float:
        """Of its order, whatever the style of line."""
        return float(self.odds[self.order == ORDER_OF].sum())

    def other(self, mark: Mark) -> Mark:
        return self.b if mark is self.a else self.a

    def end_at(self, mark: Mark) -> Floats:
        return np.asarray(self.ends[0 if mark is self.a else 1])


@dataclass
class Figure:
    marks: list[Mark]
    strokes: list[Stroke]
    loose_texts: list[Text]  # no bond touches these
    brackets: Floats
    circles: Floats  # those that no bond touches
    bond_px: float
    rejected: list[float]  # for each bond that was considered and left out, the chance that this was right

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

    def remove_stroke(self, stroke: Stroke) -> None:
        for strokes in (self.strokes, stroke.a.strokes, stroke.b.strokes):
            strokes.remove(stroke)
        self.marks = [mark for mark in self.marks if mark.strokes]

    def remove_marks(self, marks: list[Mark]) -> None:
        for stroke in {stroke for mark in marks for stroke in mark.strokes}:
            self.remove_stroke(stroke)


def distances_to_boxes(points: Floats, boxes: Floats) -> Floats:
    """(points, boxes); zero inside a box."""
    outside = np.maximum(np.maximum(boxes[:, :2] - points[:, None], points[:, None] - boxes[:, 2:]), 0)
    return np.asarray(np.linalg.norm(outside, axis=2))


def build_figure(ink: Ink, graph: DrawnGraph) -> Figure:
    present = graph.lines[:, Line.NONE] < 0.5
    bonded = np.unique(graph.pairs[present]).tolist()
    bond_px = graph.bond_px
    owners, boxes = _assign_ports(graph, bonded)
    texts = read_texts(ink, boxes, bond_px)
    marks: dict[int, Mark] = {}
    shared: dict[tuple[str, int], Mark] = {}
    for node in bonded:
        kinds, xy = graph.kinds[node], graph.nodes[node]
        kind = Node.PORT if node in owners else max((Node.VERTEX, Node.ATTACHMENT, Node.RIM), key=lambda k: kinds[k])
        mark = Mark(xy, kind, float(min(1, graph.certainty[node] / 0.6) * max(kinds[kind], 0.3 * (node in owners))))
        to_circles = np.linalg.norm(graph.circles - xy, axis=1)
        if node in owners:
            mark.text = texts[owners[node]]
            mark = shared.setdefault(("text", owners[node]), mark)
        elif kind == Node.RIM and to_circles.min(initial=np.inf) < RIM_REACH * bond_px:
            mark.xy = graph.circles[to_circles.argmin()]
            mark = shared.setdefault(("circle", int(to_circles.argmin())), mark)
        marks[node] = mark
    strokes: list[Stroke] = []
    for row in sorted(np.flatnonzero(present).tolist(), key=lambda row: graph.lines[row, Line.NONE]):
        (a, b), odds = (marks[node] for node in graph.pairs[row].tolist()), graph.lines[row]
        if a is not b and b not in a.neighbours():
            strokes.append(Stroke(a, b, graph.nodes[graph.pairs[row]], odds, likeliest_line(odds)))
            a.strokes.append(strokes[-1])
            b.strokes.append(strokes[-1])
    used = [mark for mark in dict.fromkeys(marks.values()) if mark.strokes]
    attached = {id(mark.text) for mark in used}
    circles = np.delete(graph.circles, [number for kind, number in shared if kind == "circle"], 0)
    weakest = graph.certainty[graph.pairs].min(1, initial=1)
    rejected = (1 - (1 - graph.lines[:, Line.NONE]) * np.minimum(1, weakest / 0.6))[~present].tolist()
    return Figure(
        used, strokes, [text for text in texts if id(text) not in attached], graph.brackets, circles, bond_px, rejected
    )


def likeliest_line(odds: Floats, highest_order: int = 3) -> Line:
    """First the order, summed over the ways to draw it; then the way."""
    order = 1 + int(np.bincount(ORDER_OF, odds)[1 : highest_order + 1].argmax())
    return Line(int((odds * (order == ORDER_OF)).argmax()))


def _assign_ports(graph: DrawnGraph, bonded: list[int]) -> tuple[dict[int, int], list[Floats]]:
    """The text box of each node that has one. A sure port with no box gets one of a letter's size."""
    boxes, owners = list(graph.boxes), {}
    to_strips = distances_to_boxes(graph.nodes, graph.strips) / graph.bond_px
    for node in bonded:
        chance, distance = graph.kinds[node, Node.PORT], to_strips[node].min(initial=np.inf)
        if (chance > 0.5 and distance < PORT_REACH) or (chance > 0.15 and distance == 0):
            owners[node] = int(to_strips[node].argmin())
        elif chance > 0.7:
            owners[node] = len(boxes)
            boxes.append(np.tile(graph.nodes[node], 2) + np.array([-1, -1, 1, 1], np.float32) * 0.24 * graph.bond_px)
    return owners, boxes
