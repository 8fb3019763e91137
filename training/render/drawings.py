"""Random single drawings, as a crop from a document would show them."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

import numpy as np
from rdkit import Chem

from chemextract.vision.ink import Ink
from training.render import wording
from training.render.annotation import Annotation
from training.render.bond_lines import draw_arrowhead, draw_dashed, unit_and_normal
from training.render.fonts import BOLD
from training.render.molecule import Depiction
from training.render.skeleton import lay_out
from training.render.sketch import Sketch, circle
from training.render.style import random_style
from training.render.variation import vary

MoleculeSource = Callable[[Random], Chem.Mol]
LARGEST_PX = 1500


def random_depiction(molecules: MoleculeSource, rng: Random, label_rate: float = 0.0) -> Depiction:
    while True:
        skeleton = lay_out(molecules(rng), rng)
        if np.isfinite(skeleton.xy).all() and skeleton.bonds:
            vary(skeleton, rng, label_rate)
            wordy = sum(map(bool, skeleton.labels)) > 0.4 * len(skeleton.labels)
            style = random_style(rng, old=(wordy or bool(skeleton.circled_rings)) and rng.random() < 0.35)
            if wordy and rng.random() < 0.3:  # a typed hyphen between spaces
                style = replace(style, label_margin=style.font_size * rng.uniform(0.25, 0.75))
            if skeleton.is_cage() and rng.random() < 0.25:
                style = replace(style, pale_share=0.3)
            depiction = Depiction(skeleton, style, rng)
            if depiction.is_legible():
                return depiction


def random_drawing(molecules: MoleculeSource, rng: Random, label_rate: float = 0.0) -> tuple[Ink, Annotation]:
    depiction = random_depiction(molecules, rng, label_rate=label_rate)
    _add_surrounding_text(depiction, rng, rng.choice((0, 1, 2, 5)) + int(4 * label_rate))
    _add_ring_notes(depiction, rng)
    _add_clutter(depiction, rng)
    return rasterise(depiction, rng.uniform(40, 60))


def rasterise(depiction: Depiction, bond_px: float, margin: float = 0.5) -> tuple[Ink, Annotation]:
    bounds = depiction.sketch.bounds()
    extent = bounds[2:] - bounds[:2] + 2 * margin
    scale = min(bond_px, max(LARGEST_PX / extent.max(), 28))
    shift = (margin - bounds[:2]) * scale
    sketch = Sketch()
    sketch.add(depiction.sketch, scale, shift)
    width, height = (extent * scale).astype(int)
    return sketch.to_ink(width, height), depiction.annotation().moved(scale, shift)


def _add_surrounding_text(depiction: Depiction, rng: Random, count: int) -> None:
    style, xy = depiction.style, depiction.skeleton.xy
    for _ in range(count):
        font = BOLD.get(style.font, style.font) if rng.random() < 0.3 else style.font
        own = replace(style, font=font, font_size=style.font_size * rng.uniform(0.7, 1.2))
        markup = wording.loose_text(rng)
        reach = 0.5 + 0.13 * len(markup)
        for _attempt in range(4):
            near = xy[rng.randrange(len(xy))] + np.array([rng.gauss(0, reach * 1.3), rng.gauss(0, reach)])
            if depiction.add_text(markup, near, own, clearance=0.12 if len(markup) < 3 else rng.uniform(0.15, 0.4)):
                break


def _add_ring_notes(depiction: Depiction, rng: Random) -> None:
    """Letters that name rings, and numbers that name positions."""
    style, xy, rings = depiction.style, depiction.skeleton.xy, depiction.skeleton.rings
    for ring in rings if rng.random() < 0.07 else ():
        depiction.add_text(rng.choice((*"ABCDHH", "Ar", "Het")), xy[list(ring)].mean(0), style, 0.08)
    small = replace(style, font_size=style.font_size * rng.uniform(0.5, 0.8))
    for ring in rings if rng.random() < 0.05 else ():
        for atom in rng.sample(ring, rng.randint(1, len(ring))):
            outwards = unit_and_normal(xy[list(ring)].mean(0), xy[atom])[0] * rng.choice((0.4, 0.4, -0.42))
            depiction.add_text(
                str(rng.randint(1, 14)) + rng.choice(("", "", "", "'", "a")), xy[atom] + outwards, small, 0.06
            )


def _add_clutter(depiction: Depiction, rng: Random) -> None:
    """Highlights, filled rings, and what a crop catches of table rules, salt brackets and reaction arrows."""
    sketch, skeleton, width = depiction.sketch, depiction.skeleton, depiction.style.line_width
    x0, y0, x1, y1 = sketch.bounds() + np.array([-1, -1, 1, 1]) * rng.uniform(0.25, 0.8)
    if rng.random() < 0.04:
        for ring in rng.sample(skeleton.rings, min(2, len(skeleton.rings))):
            sketch.fill(skeleton.xy[list(ring)], rng.uniform(0.08, 0.45))
    if rng.random() < 0.06:
        for _ in range(rng.randint(1, 3)):
            centre = skeleton.xy[rng.randrange(len(skeleton.xy))]
            sketch.fill(circle(centre, rng.uniform(0.3, 1.6), rng.uniform(0.6, 1.3)), rng.uniform(0.08, 0.4))
    if rng.random() < 0.045:  # a part ringed for attention
        centre, radius = skeleton.xy[rng.randrange(len(skeleton.xy))], rng.uniform(1.3, 2.6)
        frame = centre + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * (radius, rng.uniform(0.8, 2))
        outline = rng.choice((frame, circle(centre, radius, rng.uniform(0.6, 1.3))))
        draw_dashed(sketch, outline, rng.uniform(0.12, 0.3), width * 0.8)
        if rng.random() < 0.5:
            sketch.fill(outline, rng.uniform(0.08, 0.3))
    for _ in range(rng.randint(1, 2) if rng.random() < 0.025 else 0):  # curly arrows
        centre = skeleton.xy[rng.randrange(len(skeleton.xy))] + np.array([rng.gauss(0, 0.5), rng.gauss(0, 0.5)])
        curl = np.roll(circle(centre, rng.uniform(0.35, 0.8))[:-1], rng.randrange(32), 0)[: rng.randint(12, 22)]
        sketch.stroke(curl, width * 0.8)
        draw_arrowhead(sketch, curl[-1], unit_and_normal(curl[-3], curl[-1])[0], rng.uniform(0.2, 0.35), width, rng)
    if rng.random() < 0.05:
        sketch.stroke(rng.choice(([(x0, y1), (x1, y1)], [(x0, y0), (x0, y1)], [(x0, y0), (x1, y0), (x1, y1)])), width)
    elif rng.random() < 0.025:
        for x, inwards in ((x0, 0.3), (x1, -0.3)):
            sketch.stroke([(x + inwards, y0), (x, y0), (x, y1), (x + inwards, y1)], width)
    elif rng.random() < 0.05:
        y, start, end = (y0 + y1) / 2, *rng.choice(((x1, x1 + rng.uniform(2, 4)), (x0 - rng.uniform(2, 4), x0)))
        sketch.stroke([(start, y), (end - 0.1, y)], width)
        draw_arrowhead(sketch, np.array([end, y]), np.array([1.0, 0.0]), rng.uniform(0.35, 0.7), width, rng)
