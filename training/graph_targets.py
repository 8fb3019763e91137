"""Cuts a drawing into patches, each with what the graph network should answer."""

from collections.abc import Iterator
from random import Random

import numpy as np
from numpy.typing import NDArray

from chemextract.vision.candidates import candidate_pairs
from chemextract.vision.ink import Ink, rescale
from chemextract.vision.vocabulary import BOND_PX, REVERSED_LINE, STRIDE, Line, Node
from training.dense_targets import peaks, text_planes
from training.render.annotation import Annotation
from training.render.sketch import Points, paste

PATCH_PX = 112
CELLS = PATCH_PX // STRIDE
BORDER_PX = 5  # what lies nearer than this to a patch's edge cannot be judged from it
CENTRES = np.arange(CELLS) + 0.5
Patch = dict[str, NDArray[np.generic]]


def patches(ink: Ink, annotation: Annotation, rng: Random) -> Iterator[Patch]:
    # The reader settles on the median bond, which long labels make longer than the bonds of a ring.
    ends = annotation.nodes[annotation.bonds[:, :2]]
    median = float(np.median(np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)))
    length = rng.choice((median, rng.uniform(median, annotation.bond_length)))
    scale = BOND_PX * float(np.exp(np.clip(rng.gauss(0, 0.14), -0.33, 0.33))) / length
    ink, annotation = rescale(ink, scale), annotation.moved(scale)
    centres = _patch_centres(annotation)
    for _ in range(min(5, 1 + len(centres) // 16)):
        corner = centres[rng.randrange(len(centres))] - PATCH_PX / 2 + [rng.uniform(-20, 20), rng.uniform(-20, 20)]
        spare = np.array(ink.shape[::-1]) - PATCH_PX
        x, y = (
            np.clip(corner, np.minimum(spare, 0), np.maximum(spare, 0)) + [rng.uniform(-6, 6), rng.uniform(-6, 6)]
        ).astype(int)
        patch = np.zeros((PATCH_PX, PATCH_PX), np.uint8)
        paste(patch, ink, -x, -y)
        yield _targets(patch, annotation.moved(1, (-x, -y)), rng)


def _patch_centres(annotation: Annotation) -> Points:
    """Every atom and text once, and what is rare many times over."""
    nodes, bonds = annotation.nodes, annotation.bonds
    odd_bonds = nodes[bonds[bonds[:, 2] > Line.DOUBLE, 0]]
    crowded = (np.linalg.norm(nodes[:, None] - nodes, axis=2) < 1.25 * annotation.bond_length).sum(1) > 5
    marks = [nodes[annotation.kinds > Node.PORT], annotation.brackets]
    loose = (np.bincount(bonds[:, :2].ravel(), minlength=len(nodes)) == 1) & (annotation.kinds == Node.VERTEX)
    unusual = [odd_bonds, nodes[crowded], annotation.circles]
    return np.concatenate([nodes, nodes[loose], annotation.boxes.mean(1), *unusual * 3, *marks * 10])


def _targets(patch: Ink, annotation: Annotation, rng: Random) -> Patch:
    nodes = annotation.nodes / STRIDE
    heat = np.stack([peaks(points, CELLS) for points in (annotation.nodes, annotation.brackets, annotation.circles)])
    gaps = nodes[:, :, None, None] - np.stack(np.meshgrid(CENTRES, CENTRES))
    distances = (gaps**2).sum(1)
    nearest = distances.argmin(0)
    kind = np.where(distances.min(0) < 1.3**2, annotation.kinds[nearest], -1)
    offset = np.take_along_axis(gaps, nearest[None, None], 0)[0]
    text, box, boxed = text_planes(annotation.strips, annotation.boxes, CELLS)
    inside = np.flatnonzero(((annotation.nodes > BORDER_PX) & (annotation.nodes < PATCH_PX - BORDER_PX)).all(1))
    lines = np.zeros((len(nodes), len(nodes)), np.int64)
    a, b, line = annotation.bonds.T
    lines[a, b], lines[b, a] = line, np.take(REVERSED_LINE, line)
    wanted = lines > 0
    a, b = inside[candidate_pairs(annotation.nodes[inside], annotation.kinds[inside] == Node.PORT, patch, BOND_PX).T]
    wanted[a, b] = wanted[b, a] = True
    pairs = inside[np.argwhere(np.triu(wanted[np.ix_(inside, inside)]))]
    random = np.random.default_rng(rng.getrandbits(32))
    pairs = np.where(random.random((len(pairs), 1)) < 0.5, pairs, pairs[:, ::-1])
    return {
        "ink": (patch[None] * rng.choice((1, 1, rng.uniform(0.7, 1)))).astype(np.uint8),
        "heat": heat, "kind": kind, "offset": offset.astype(np.float32), "text": text, "box": box, "boxed": boxed,
        "ends": (annotation.nodes[pairs] + random.normal(0, 0.6, (len(pairs), 2, 2))).astype(np.float32),
        "line": lines[pairs[:, 0], pairs[:, 1]],
    }  # fmt: skip
