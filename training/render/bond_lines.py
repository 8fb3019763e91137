"""Draws each kind of bond, and the marks that cross one."""

from random import Random

import numpy as np

from chemextract.vision.vocabulary import Line
from training.render.sketch import Points, Sketch
from training.render.style import Style


def unit_and_normal(start: Points, end: Points) -> tuple[Points, Points, float]:
    length = max(float(np.hypot(*(end - start))), 1e-6)
    along = (end - start) / length
    return along, np.array([-along[1], along[0]]), length


def draw_bond(
    sketch: Sketch,
    start: Points,
    end: Points,
    line: Line,
    side: int,
    trims: tuple[float, float],
    style: Style,
    rng: Random,
) -> None:
    """`side` is where a second line goes (0: astride); `trims` shorten that line at each end."""
    along, normal, length = unit_and_normal(start, end)
    width, gap, half = style.line_width, style.double_gap * normal, style.wedge_width / 2 * normal
    ends = np.array([start, end])
    inner = ends + gap * (side or 1) + np.outer((trims[0], -trims[1]), along) * min(1, length)
    match line:
        case Line.DOUBLE if side:
            lines = [ends, inner]
        case Line.DOUBLE:
            lines = [ends + gap / 2, ends - gap / 2]
        case Line.TRIPLE:
            shorter = ends + np.outer((1, -1), along) * rng.choice((0, 0, 0.1))
            lines = [ends, shorter + gap * 0.9, shorter - gap * 0.9]
        case Line.CROSSED:
            lines = [np.array([start + gap / 2, end - gap / 2]), np.array([start - gap / 2, end + gap / 2])]
        case Line.PARTIAL:
            lines = [ends, *_dashes(inner[0], inner[1], style, rng)]
        case Line.WEDGE:
            sketch.fill([start + normal * width / 4, end + half, end - half, start - normal * width / 4])
            lines = []
        case Line.BOLD:
            half = normal * max(style.wedge_width * 0.36, width * 1.2)
            sketch.fill([start + half, end + half, end - half, start - half])
            lines = []
        case Line.DASHED if rng.random() < 0.6:
            lines = _dashes(start, end, style, rng)
        case Line.HASH | Line.DASHED:
            steps = np.linspace(rng.choice((0.03, 0.12)), 1, max(3, round(length / style.hash_step) + 1))
            spreads = 0.12 + steps if line == Line.HASH else np.full(len(steps), 0.75)
            lines = [start + (end - start) * t + np.outer((s, -s), half) for t, s in zip(steps, spreads, strict=True)]
            width = min(width, style.hash_step * 0.5)
        case Line.WAVY:
            lines = [wave(start, end, rng)]
            width = min(width, 0.07)
        case _:
            lines = [ends]
    for points in lines:
        sketch.stroke(_by_hand(points, style.tremor, rng) if style.tremor and len(points) == 2 else points, width)


def _by_hand(ends: Points, tremor: float, rng: Random) -> Points:
    """Bowed, and stopping short of each end or overshooting it."""
    _, normal, length = unit_and_normal(*ends)
    start, end = ends + np.reshape([rng.gauss(0, tremor * min(length, 1)) for _ in range(4)], (2, 2))
    t = np.linspace(0, 1, 9)
    bow = np.sin(t * np.pi * rng.choice((1, 1, 2))) * rng.gauss(0, tremor) * min(length, 1)
    return np.asarray(start + np.outer(t, end - start) + np.outer(bow, normal))


def wave(start: Points, end: Points, rng: Random) -> Points:
    _, normal, length = unit_and_normal(start, end)
    t = np.linspace(0, 1, 140)
    step = rng.uniform(0.035, 0.2)
    swing = np.sin(t * np.pi * max(3, round(length / step)))
    swing = np.sign(swing) * np.abs(swing) ** rng.choice((0.6, 1.0))
    return start + np.outer(t, end - start) + np.outer(swing * max(step * rng.uniform(0.3, 0.75), 0.03), normal)


def draw_arrowhead(sketch: Sketch, tip: Points, along: Points, size: float, width: float, rng: Random) -> None:
    normal = np.array([-along[1], along[0]]) * size * rng.uniform(0.22, 0.42)
    barbs = [tip - along * size + normal, tip, tip - along * size - normal]
    if rng.random() < 0.75:
        sketch.fill([*barbs, tip - along * size * rng.uniform(0.75, 1)])
    else:
        sketch.stroke(barbs, width)


def resampled(path: Points, step: float) -> Points:
    """Points along `path`, about `step` apart."""
    run = np.concatenate([[0], np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()])
    at = np.linspace(0, run[-1], max(2, round(run[-1] / step) + 1))
    return np.stack([np.interp(at, run, path[:, 0]), np.interp(at, run, path[:, 1])], 1)


def draw_dashed(sketch: Sketch, path: Points, period: float, width: float) -> None:
    points = resampled(path, period / 2)
    for start in range(0, len(points) - 1, 2):
        sketch.stroke(points[start : start + 2], width)


def draw_attachment(sketch: Sketch, end: Points, other: Points, style: Style, rng: Random) -> None:
    along, normal, length = unit_and_normal(other, end)
    if rng.random() < 0.22:
        draw_arrowhead(sketch, end, along, rng.uniform(0.25, 0.55), style.line_width, rng)
        return
    centre, reach = (
        end - along * rng.choice((0, rng.uniform(0.1, 0.55))) * min(length, 1.3),
        (normal + along * rng.choice((0, 0, rng.uniform(-0.6, 0.6)))) * rng.triangular(0.25, 1.15, 0.5),
    )
    sketch.stroke(wave(centre - reach, centre + reach, rng), min(style.line_width, 0.07))


def bracket(crossing: Points, inwards: Points, half_height: float, square: bool, bulge: float = 1.0) -> Points:
    """A bracket through `crossing` that opens towards `inwards`."""
    normal = np.array([-inwards[1], inwards[0]]) * half_height
    depth = inwards * bulge * (min(0.1 + 0.1 * half_height, 0.25) if square else 0.08 + 0.18 * half_height)
    if square:
        return np.array([crossing + normal + depth, crossing + normal, crossing - normal, crossing - normal + depth])
    t = np.linspace(-1, 1, 11)
    return crossing + np.outer(t, normal) + np.outer(t**2, depth)


def _dashes(start: Points, end: Points, style: Style, rng: Random) -> list[Points]:
    count = max(3, round(float(np.hypot(*(end - start))) / (rng.uniform(0.13, 0.3) + style.line_width)))
    duty = max(0.1, 0.6 - style.line_width * count * 0.7)
    return [start + np.outer((k, k + duty), end - start) / (count - 1 + duty) for k in range(count)]
