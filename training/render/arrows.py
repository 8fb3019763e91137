"""Reaction arrows of every shape. Lengths are in font sizes until a sketch is scaled."""

from dataclasses import dataclass, field
from random import Random

import numpy as np

from chemextract.vision.vocabulary import Head
from training.render.bond_lines import draw_arrowhead, draw_dashed, resampled, unit_and_normal
from training.render.skeleton import rotation
from training.render.sketch import Points, Sketch

SHAPES = {"straight": 10, "arc": 3.5, "elbow": 1.6, "fork": 1.2, "side": 3.5}
STEP = 0.25


@dataclass
class ArrowEnd:
    xy: Points
    outwards: Points
    head: Head | None  # None at a tail


@dataclass
class DrawnArrow:
    sketch: Sketch = field(default_factory=Sketch)
    paths: list[Points] = field(default_factory=list)  # the first is the main one
    ends: list[ArrowEnd] = field(default_factory=list)
    crosses: list[Points] = field(default_factory=list)

    def moved(self, scale: float, shift: Points) -> "DrawnArrow":
        sketch = Sketch()
        sketch.add(self.sketch, scale, shift)
        ends = [ArrowEnd(end.xy * scale + shift, end.outwards, end.head) for end in self.ends]
        return DrawnArrow(
            sketch, [p * scale + shift for p in self.paths], ends, [c * scale + shift for c in self.crosses]
        )


def random_arrow(rng: Random) -> DrawnArrow:
    shape = rng.choices(list(SHAPES), list(SHAPES.values()))[0]
    width, size = rng.triangular(0.04, 0.2, 0.06), rng.triangular(0.4, 1.3, 0.8)
    turn = rng.choices((0, np.pi, np.pi / 2, -np.pi / 2, rng.uniform(0, 7)), (8, 1.5, 2.2, 0.8, 2.5))[0]
    turn = rng.uniform(0, 7) if shape == "arc" else turn
    flip = np.array([1, rng.choice((1, -1))])
    pieces = [(resampled(path, STEP) * flip @ rotation(turn), start, end) for path, start, end in _paths(shape, rng)]
    arrow = DrawnArrow(paths=[path for path, _, _ in pieces])
    look = rng.choices(("plain", "both", "pair", "retro", "block"), (20, 1, 4.5, 1.5, 1.6))[0]
    look = look if shape == "straight" or (shape == "arc" and look in ("both", "pair")) else "plain"
    dashed = rng.uniform(0.25, 0.7) if rng.random() < 0.08 else 0
    backwards = shape == "fork" and rng.random() < 0.5
    for path, free_start, free_end in pieces:
        if backwards:
            path, free_start, free_end = path[::-1], free_end, free_start
        start = ArrowEnd(path[0], unit_and_normal(path[1], path[0])[0], None)
        end = ArrowEnd(path[-1], unit_and_normal(path[-2], path[-1])[0], Head.PLAIN)
        arrow.ends += [start] * free_start + [end] * free_end
        if look == "pair":
            start.head = end.head = Head.EQUILIBRIUM
            _draw_pair(arrow.sketch, path, size, width, rng)
        elif look in ("retro", "block"):
            end.head = Head.RETRO if look == "retro" else Head.PLAIN
            _draw_wide(arrow.sketch, path[0], path[-1], look == "block", width, rng)
        else:
            start.head = Head.PLAIN if look == "both" else None
            shaft = path[: -1 if free_end else None]
            draw_dashed(arrow.sketch, shaft, dashed, width) if dashed else arrow.sketch.stroke(shaft, width)
            for tip in (tip for tip, free in ((start, free_start), (end, free_end)) if free and tip.head is not None):
                draw_arrowhead(arrow.sketch, tip.xy, tip.outwards, max(size, 4 * width), width, rng)
    if look == "plain" and rng.random() < 0.09:
        _cross_out(arrow, width, rng)
    return arrow


def _paths(shape: str, rng: Random) -> list[tuple[Points, bool, bool]]:
    """Each heads rightwards, and says whether its start and its end are free."""
    length, drop = min(1.5 + rng.expovariate(1 / 5), 19), rng.uniform(1.8, 7)
    length = rng.uniform(1.4, 3) if rng.random() < 0.1 else length
    line = np.array([(0, 0), (length, 0)], float)
    if shape == "arc" or (shape == "side" and rng.random() < 0.45):
        radius = rng.uniform(2.5, 16)
        half = np.linspace(-1, 1, 31) * min(rng.uniform(2, 7) / radius, 1.4)
        line = np.stack([radius * np.sin(half), radius * (np.cos(half) - 1)], 1)
    if shape == "elbow":
        corners = np.array([(0, -drop), (0, 0), (length, 0), (length, rng.choice((-drop, drop)))], float)
        return [(corners[slice(*rng.choice(((0, 3), (0, 3), (1, 4), (0, 4))))], True, True)]
    if shape == "fork":
        split, level = rng.uniform(1, 4), rng.random() < 0.5
        slant = rng.choice((0, 0, 0, 0.6)) * length
        drops = [drop, *([0] if level else [-drop, *[0] * (rng.random() < 0.3)])]
        arms = [np.array([(split, 0), (split + slant, y), (split + length, y)]) for y in drops]
        return [(arm, False, True) for arm in arms] + [(np.array([(0, 0), (split, 0)]), True, False)]
    paths = [(line, True, True)]
    if shape == "side":  # what joins or leaves a step, on an arc that touches the main arrow
        line = line * max(1, 4 / float(np.ptp(line[:, 0])))
        radius, middle = rng.uniform(1.2, 4.5), resampled(line, STEP)
        first, last = rng.choice(((-1, 0), (0, 1), (-1, 1), (-1, 1)))
        angles = np.linspace(first * rng.uniform(0.95, 1.7), last * rng.uniform(0.95, 1.7), 25)
        arc = middle[len(middle) // 2] + radius * np.stack([np.sin(angles), 1 - np.cos(angles)], 1)
        if rng.random() < 0.15:
            arc = arc[[0, -1]] if not first or not last else arc
        paths = [(line, True, True), (arc, bool(first), bool(last))]
    return paths


def _draw_pair(sketch: Sketch, path: Points, size: float, width: float, rng: Random) -> None:
    tangents = np.gradient(path, axis=0)
    normals = tangents[:, ::-1] * (1, -1) / np.linalg.norm(tangents, axis=1, keepdims=True)
    harpoons = rng.random() < 0.75
    gap, inset = rng.uniform(0.1, 0.2) + 0.15 * (not harpoons), rng.choice((0, 0, len(path) // 5, len(path) // 4))
    for line in (path + normals * gap, (path - normals * gap)[::-1][inset : len(path) - inset]):
        along, normal, _ = unit_and_normal(line[-2], line[-1])
        sketch.stroke(line, width)
        if harpoons:
            sketch.fill([line[-1], line[-1] - (along + 0.3 * normal) * size, line[-1] - along * size * 0.85])
        else:
            draw_arrowhead(sketch, line[-1], along, size * 0.8, width, rng)


def _draw_wide(sketch: Sketch, start: Points, tip: Points, closed: bool, width: float, rng: Random) -> None:
    along, normal, _ = unit_and_normal(start, tip)
    half, head = rng.uniform(0.15, 0.45), rng.uniform(0.6, 1.2)
    barb = half + rng.uniform(0.25, 0.5)
    if closed:
        side = [start + normal * half, tip - along * head + normal * half, tip - along * head + normal * barb]
        outline = np.array(
            [*side, tip, *(point - 2 * normal * ((point - tip) @ normal) for point in side[::-1]), side[0]]
        )
        sketch.fill(outline, rng.choice((0, 0, 0.4, 1)))
        sketch.stroke(outline, min(width, 0.1))
        return
    for way in (normal, -normal):
        sketch.stroke([start + way * half, tip + way * half - along * head * half / barb], min(width, 0.1))
        sketch.stroke([tip, tip + way * barb - along * head], min(width, 0.1))


def _cross_out(arrow: DrawnArrow, width: float, rng: Random) -> None:
    path = arrow.paths[0]
    middle = round(len(path) * rng.uniform(0.35, 0.55))
    along, normal, _ = unit_and_normal(path[middle - 1], path[middle])
    reach, slashes = rng.uniform(0.35, 0.8), rng.random() < 0.3
    for way in (1, -1):
        arm = (normal + along * (0.5 if slashes else way * 0.9)) * reach
        centre = path[middle] + along * way * 0.17 * slashes
        arrow.sketch.stroke([centre - arm, centre + arm], width * rng.choice((1, 1, 2.5)))
    arrow.crosses.append(path[middle])
