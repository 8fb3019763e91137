"""Turns a skeleton into ink and its annotation."""

from random import Random

import numpy as np

from chemextract.vision.vocabulary import Line, Node
from training.render.annotation import Annotation
from training.render.bond_lines import bracket, draw_attachment, draw_bond, unit_and_normal
from training.render.lettering import Lettering, set_text
from training.render.skeleton import Bond, Label, Skeleton
from training.render.sketch import Points, Sketch, circle
from training.render.style import Style
from training.render.wording import scripted

SHORTEST_LINE = 0.22  # bond lengths of ink left between two labels
RIM_RADIUS = 0.7
LEVEL = 0.3  # a bond whose slope is below this can leave from a label's far end
CROSSING = 0.45  # the sine of the least angle at which a bracket can be seen to cross its bond
ALONG = np.linspace(0, 1, 41)[:, None]


class Depiction:
    """`sketch` is the drawing; `annotation()` says what is where."""

    def __init__(self, skeleton: Skeleton, style: Style, rng: Random) -> None:
        self.skeleton, self.style, self.rng = skeleton, style, rng
        self.sketch = Sketch()
        self._around = skeleton.neighbours()
        self._letterings: dict[int, Lettering] = {}
        self._origins: dict[int, Points] = {}  # from an atom to its lettering's origin
        self._far_ports: dict[tuple[int, int], Points] = {}  # (atom, neighbour) -> offset of the bond's end
        self._texts: list[tuple[Lettering, Points]] = []
        self._nodes: dict[tuple[int, int], tuple[Points, Node]] = {}
        self._bonds: list[tuple[tuple[int, int], tuple[int, int], Line]] = []
        self._ink: list[Points] = []  # points along every bond's visible part
        self._brackets: list[Points] = []
        self._has_lost_bracket = False
        self._circles: list[Points] = []
        self._branches = skeleton.branches()
        for atom, label in enumerate(skeleton.labels):
            if label:
                self._set_label(atom, label)
        self._make_room()
        for atom, lettering in self._letterings.items():
            self._write(lettering, skeleton.xy[atom] + self._origins[atom])
        for bond in skeleton.bonds:
            self._draw_bond(bond)
        self._draw_marks()

    def is_legible(self) -> bool:
        """False if atoms coincide, a label lies on a bond or another label, or a bracket runs along its bond."""
        if self._has_lost_bracket:
            return False
        nodes = np.array([position for position, _ in self._nodes.values()]).reshape(-1, 2)
        if (np.linalg.norm(nodes[:, None] - nodes, axis=2) < 0.27).sum() > len(nodes):
            return False
        boxes = [lettering.box + np.tile(origin, 2) for lettering, origin in self._texts]
        glyphs = [lettering.boxes + np.tile(origin, 2) for lettering, origin in self._texts]
        if any(_overlap(box, np.array(boxes[:k]), -0.02) for k, box in enumerate(boxes) if k):
            return False
        ink = np.tile(np.concatenate(self._ink), 2) if self._ink else np.zeros((0, 4))
        return not any(_overlap(box, ink, -0.07) for group in glyphs for box in group)

    def add_text(self, markup: str, centre: Points, style: Style, clearance: float = 0.15) -> bool:
        """Writes text that no bond touches, unless something is in the way."""
        lettering = set_text(markup, style)
        origin = centre - np.array([sum(lettering.line) / 2, 0])
        taken = [other.box[None] + np.tile(at, 2) for other, at in self._texts] + [
            np.tile(np.concatenate(self._ink), 2)
        ]
        if _overlap(lettering.box + np.tile(origin, 2), np.concatenate(taken), clearance):
            return False
        self._write(lettering, origin)
        return True

    def annotation(self) -> Annotation:
        index = {key: number for number, key in enumerate(self._nodes)}
        strips = []
        for lettering, origin in self._texts:
            (start, end), height = lettering.line, lettering.cap_height
            inset, (_, top, _, bottom) = min(0.22 * height, (end - start) / 2), lettering.box
            middle = 0.0 if top < 0 < bottom else (top + bottom) / 2
            strips.append(
                origin + np.array([[start + inset, middle - 0.2 * height], [end - inset, middle + 0.2 * height]])
            )
        return Annotation(
            nodes=np.array([position for position, _ in self._nodes.values()]).reshape(-1, 2),
            kinds=np.array([kind for _, kind in self._nodes.values()], np.int64),
            bonds=np.array([(index[a], index[b], line) for a, b, line in self._bonds], np.int64).reshape(-1, 3),
            texts=[lettering.text for lettering, _ in self._texts],
            boxes=np.array([lettering.box.reshape(2, 2) + at for lettering, at in self._texts]).reshape(-1, 2, 2),
            strips=np.array(strips).reshape(-1, 2, 2),
            brackets=np.array(self._brackets).reshape(-1, 2),
            circles=np.array(self._circles).reshape(-1, 2),
            has_pale_bonds=self.style.pale_share > 0,
        )

    def _write(self, lettering: Lettering, origin: Points) -> None:
        self.sketch.add(lettering.sketch, shift=origin)
        self._texts.append((lettering, origin))

    def _set_label(self, atom: int, label: Label) -> None:
        style, rng, xy = self.style, self.rng, self.skeleton.xy
        ways = {other: unit_and_normal(xy[atom], xy[other])[0] for other in self._around[atom]}
        directions = np.array([*ways.values(), (0, 0)])
        (right, down), (left, up) = directions.max(0).tolist(), (-directions).max(0).tolist()
        movable = {b if a == atom else a for a, b, _ in self._branches if atom in (a, b)}
        level = [other for other, way in ways.items() if abs(way[1]) < LEVEL and other in movable]
        in_line = right > 0.9 and left > 0.9 and len(level) > 1 and (not label.tail or rng.random() < 0.8)
        leftwards = right > left + 0.1 and not in_line
        stacked = label.tail and len(ways) > 1 and min(left, right) > 0.45 and not in_line
        stacked = stacked and min(up, down) < 0.6 and (style.stack_hydrogens or min(left, right) > 0.75)
        if len(ways) == 1 and max(left, right) < 0.1:
            leftwards = rng.random() < 0.15
        if stacked or (label.charge and not label.tail and len(ways) > 1 and rng.random() < 0.3 and up < 0.8):
            lettering = set_text(label.head + label.charge * bool(stacked), style)
            rise = lettering.cap_height * rng.uniform(1.12, 1.5) * (-1 if up < down or not stacked else 1)
            if stacked:
                lettering.stack(
                    set_text(label.tail, style), 0, rise - 0.2 * lettering.cap_height * ("_" in label.tail and rise < 0)
                )
            else:
                lettering.stack(set_text(label.charge, style), rng.uniform(-0.1, 0.2), rise * 0.65)
            anchor = set_text(label.head, style).port(right=False)
        else:
            markup = label.head + label.tail + label.charge
            if leftwards and (style.mirror_labels or len(ways) > 1):
                markup = label.mirrored or label.tail + label.head
                markup = label.charge + markup if rng.random() < 0.6 else markup + label.charge
            if len(ways) == 1 and right < 0.1 and not leftwards and rng.random() < style.punctuation:
                markup += rng.choice(",,;.")
            lettering = set_text(markup, style)
            anchor = lettering.port(right=leftwards)
            if (
                len(ways) > 1
                and not label.tail
                and not in_line
                and (min(left, right) > 0.45 or len(lettering.text) < 3)
            ):
                short = len(lettering.text) < 4
                anchor = set_text(label.head[0] if short and label.head[0].isalpha() else label.head, style).port(False)
                anchor = anchor if short and markup.startswith(label.head) else sum(lettering.line) / 2
            if len(ways) == 1 and max(left, right) < 0.75 and len(lettering.text) > 2 and rng.random() < 0.2:
                anchor = rng.uniform(lettering.port(right=False), lettering.port(right=True))
            reach = lettering.port(right=True) - anchor
            for other in level if in_line else ():
                if ways[other][0] > 0 and reach > 0.3:
                    self._far_ports[atom, other] = np.array([reach, 0])
        self._letterings[atom] = lettering
        self._origins[atom] = np.array(
            [-anchor, rng.gauss(0, 0.015) - (lettering.box[1] + lettering.box[3]) / 2 * (label.head == "*")]
        )

    def _end(self, atom: int, other: int) -> Points:
        xy = self.skeleton.xy
        if atom in self.skeleton.abstract_rings:
            return xy[atom] + unit_and_normal(xy[atom], xy[other])[0] * RIM_RADIUS
        return xy[atom] + self._far_ports.get((atom, other), 0)

    def _clearance(self, atom: int, start: Points, along: Points) -> float:
        """How far from `start` a bond must begin to miss the atom's label."""
        if atom not in self._letterings:
            return self.style.vertex_gap
        boxes = self._letterings[atom].boxes
        probes = (start - self.skeleton.xy[atom] - self._origins[atom] + ALONG * 2 * along)[:, None]
        outside = np.maximum(np.maximum(boxes[:, :2] + 0.03 - probes, probes - boxes[:, 2:] + 0.03), 0)
        blocked = np.flatnonzero((outside**2).sum(2).min(1) <= (self.style.label_margin + 0.03) ** 2)
        return float(ALONG[blocked[-1], 0] * 2 + 0.025) if len(blocked) else 0.0

    def _make_room(self) -> None:
        xy, wanted = self.skeleton.xy, self.rng.uniform(SHORTEST_LINE, 0.6)
        for parent, child, moving in self._branches:
            if parent in self._letterings or child in self._letterings:
                along, _, length = unit_and_normal(xy[parent], xy[child])
                xy[moving] += self._far_ports.get((parent, child), 0.0) - self._far_ports.get((child, parent), 0.0)
                hidden = self._clearance(parent, self._end(parent, child), along)
                hidden += self._clearance(child, self._end(child, parent), -along)
                xy[moving] += along * max(0, wanted + hidden - length)

    def _node(self, atom: int, other: int) -> tuple[int, int]:
        skeleton = self.skeleton
        own = (atom, other) in self._far_ports or atom in skeleton.abstract_rings
        kind = Node.PORT if atom in self._letterings else Node.VERTEX
        kind = (
            Node.RIM if atom in skeleton.abstract_rings else Node.ATTACHMENT if atom in skeleton.attachments else kind
        )
        key = (atom, other if own else -1)
        self._nodes[key] = (self._end(atom, other), kind)
        return key

    def _draw_bond(self, bond: Bond) -> None:
        start, end = self._end(bond.a, bond.b), self._end(bond.b, bond.a)
        along, normal, length = unit_and_normal(start, end)
        cuts = np.array([self._clearance(bond.a, start, along), self._clearance(bond.b, end, -along)])
        if bond.ring is None and (bond.a in self._letterings or bond.b in self._letterings):
            cuts = np.maximum(cuts, [self.style.branch_gap * (len(self._around[a]) > 2) for a in (bond.a, bond.b)])
        cuts *= min(1, max(length - 0.18, 0) / max(cuts.sum(), 1e-6))
        first, last = start + along * cuts[0], end - along * cuts[1]
        if self.style.slip:
            slips = np.clip([self.rng.gauss(0, self.style.slip) for _ in range(2)], -0.25, 0.25) * (cuts > 0.15)
            first, last = (first, last) + np.outer(slips * min(length - cuts.sum(), 1) + slips.mean() / 2, normal)
        trim_a, trim_b = (
            0 if a in self._letterings or len(self._around[a]) == 1 else self.style.inner_trim for a in (bond.a, bond.b)
        )
        side = self._side(bond, normal)
        if bond.line == Line.SINGLE and self.style.pale_share and self.rng.random() < self.style.pale_share:
            half = normal * max(self.style.line_width / 2 - 0.01, 0.012)
            self.sketch.fill([first + half, last + half, last - half, first - half], self.rng.uniform(0.25, 0.55))
        else:
            for a, b in self._visible_parts(first, last) if bond.line == Line.SINGLE else [(first, last)]:
                draw_bond(self.sketch, a, b, bond.line, side, (trim_a, trim_b), self.style, self.rng)
        self._ink.append(first + ALONG[::4] * (last - first))
        self._bonds.append((self._node(bond.a, bond.b), self._node(bond.b, bond.a), bond.line))

    def _visible_parts(self, first: Points, last: Points) -> list[tuple[Points, Points]]:
        """In a cage, a bond may be broken where it passes behind one drawn before it."""
        if not self.style.crossing_gap or not self._ink or self.skeleton.floating:
            return [(first, last)]
        along, normal, length = unit_and_normal(first, last)
        ends = np.array([points[[0, -1]] for points in self._ink]) - first
        (p, q), (u, v) = (ends @ normal).T, (ends @ along).T
        crossing = (np.minimum(p, q) < -0.12) & (np.maximum(p, q) > 0.12)
        places = (u + (v - u) * p / np.where(crossing, p - q, 1))[crossing]
        for place in places[(places > 0.28) & (places < length - 0.28)][:1]:
            before, after = (first + along * (place + way * self.style.crossing_gap) for way in (-1, 1))
            return [(first, before), (after, last)]
        return [(first, last)]

    def _side(self, bond: Bond, normal: Points) -> int:
        xy, ends = self.skeleton.xy, (bond.a, bond.b)
        if bond.line not in (Line.DOUBLE, Line.PARTIAL):
            return 0
        if bond.ring is not None:
            return 1 if (xy[list(self.skeleton.rings[bond.ring])].mean(0) - xy[bond.a]) @ normal > 0 else -1
        terminal = min(len(self._around[atom]) for atom in ends) == 1
        if (
            self.style.centre_doubles
            or all(a in self._letterings for a in ends)
            or (terminal and self.rng.random() < 0.85)
        ):
            return 0
        lean = sum((xy[other] - xy[atom]) @ normal for atom in ends for other in self._around[atom])
        return 1 if lean + self.rng.uniform(-0.1, 0.1) > 0 else -1

    def _draw_marks(self) -> None:
        skeleton, style, rng, xy = self.skeleton, self.style, self.rng, self.skeleton.xy
        fullness = rng.triangular(0.25, 0.92, 0.65)
        for ring in (list(skeleton.rings[k]) for k in skeleton.circled_rings):
            centre = xy[ring].mean(0)
            radius = np.linalg.norm((xy[ring] + np.roll(xy[ring], 1, 0)) / 2 - centre, axis=1).min() * fullness
            slipped = centre + [rng.gauss(0, style.slip / 2) for _ in range(2)]
            self.sketch.stroke(circle(slipped, float(radius)), style.line_width)
            self._circles.append(centre)
        for atom, name in skeleton.abstract_rings.items():
            self.sketch.stroke(circle(xy[atom], RIM_RADIUS), style.line_width)
            self._circles.append(xy[atom])
            self.add_text(name, xy[atom], style, clearance=-1)
        for atom in skeleton.attachments:
            draw_attachment(self.sketch, xy[atom], xy[self._around[atom][0]], style, rng)
        for first, second, count in skeleton.brackets:
            self._draw_brackets(first, second, count)

    def _draw_brackets(self, first: Bond, second: Bond | None, count: str) -> None:
        """With no `second` bond, the closing bracket stands past the label at its end, or else clear of the drawing."""
        rng, bonds = self.rng, self.skeleton.bonds
        crossings = [self._ink[bonds.index(bond)][rng.randint(2, 8)] for bond in (first, second) if bond]
        self._brackets += crossings
        if not second:
            (x, y), (left, _, right, _), gap = crossings[0], self.sketch.bounds(), rng.uniform(0.15, 0.5)
            for atom in {first.a, first.b} & {atom for atom in self._letterings if len(self._around[atom]) == 1}:
                left, _, right, _ = self._letterings[atom].box + np.tile(
                    self._origins[atom] + self.skeleton.xy[atom], 2
                )
                left, right, gap = (left, np.inf, gap / 2) if left + right < 2 * x else (-np.inf, right, gap / 2)
            crossings = [crossings[0], np.array([left - gap if x - left < right - x else right + gap, y])]
        crossings = sorted(crossings, key=lambda point: point[0])
        inwards, _, span = unit_and_normal(*crossings)
        ways = np.array([unit_and_normal(*self.skeleton.xy[[bond.a, bond.b]])[0] for bond in (first, second) if bond])
        if abs(inwards[0]) > 0.6 and np.abs(ways[:, 0]).min() > CROSSING and rng.random() < 0.8:
            inwards = np.array([1.0, 0.0])
        self._has_lost_bracket |= bool(np.abs(ways @ inwards).min() < CROSSING)
        half, square = rng.uniform(0.3, 0.7) if span < 1.6 else rng.uniform(0.35, 2.0), rng.random() < 0.5
        bulge = min(rng.choice((1, 1, rng.uniform(0.6, 2.2))), max(span, 1))
        shapes = [bracket(at, way, half, square, bulge) for at, way in zip(crossings, (inwards, -inwards), strict=True)]
        for shape in shapes:
            self.sketch.stroke(shape, self.style.line_width * rng.uniform(0.7, 1.1))
        foot = shapes[1][shapes[1][:, 1].argmax()]
        for shift in (0.15, 0.3, 0.45, 0.6)[rng.randrange(3) :]:
            centre = foot + np.array([shift + 0.1 * len(count), rng.uniform(-0.2, 0.05)])
            if self.add_text(scripted(count, rng.choice(("_", ""))), centre, self.style, clearance=0.03):
                break


def _overlap(box: Points, others: Points, clearance: float) -> bool:
    return bool(((others[:, :2] < box[2:] + clearance) & (others[:, 2:] > box[:2] - clearance)).all(1).any())
