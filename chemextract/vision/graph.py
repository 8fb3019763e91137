"""Runs the graph network: from ink to nodes, bonds and text boxes, with no chemistry yet."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chemextract.vision.candidates import candidate_pairs
from chemextract.vision.ink import Ink, padded, rescale
from chemextract.vision.planes import Floats, peaks, softmax, text_boxes
from chemextract.vision.runtime import network
from chemextract.vision.vocabulary import BOND_PX, BOND_SAMPLES, REVERSED_LINE, STRIDE, Channel, Line, Node

MARGIN_PX = 8
NODE_THRESHOLD = 0.25  # a weak node costs nothing unless the bond network also finds bonds to it
BLANK = -20.0  # a logit
MARK_THRESHOLD = 0.33
SAME_NODE = 0.24  # bond lengths


@dataclass
class DrawnGraph:
    """Coordinates are pixels of the image that was given."""

    nodes: Floats  # (n, 2)
    certainty: Floats  # (n,) the height of each node's peak
    kinds: Floats  # (n, len(Node)) probabilities
    pairs: NDArray[np.intp]  # (m, 2) nodes that might be bonded
    lines: Floats  # (m, len(Line)) probabilities
    boxes: Floats  # (t, 4) of text
    strips: Floats  # (t, 4) the band through the middle of each text's main line
    brackets: Floats  # (b, 2)
    circles: Floats  # (c, 2)
    bond_px: float  # as assumed for this look

    def measured_bond_px(self) -> float | None:
        """The median length of the bonds found."""
        pairs = self.pairs[self.lines[:, Line.NONE] < 0.5]
        if not len(pairs):
            return None
        return float(np.median(np.linalg.norm(self.nodes[pairs[:, 0]] - self.nodes[pairs[:, 1]], axis=1)))


def look(ink: Ink, bond_px: float) -> DrawnGraph:
    scale = BOND_PX / bond_px
    view = padded(rescale(ink, scale), MARGIN_PX, 16)
    planes, features = (
        output[0] for output in network("atoms").run(None, {"input": view[None, None] * np.float32(1 / 255)})
    )
    planes[:, [0, -1]] = planes[:, :, [0, -1]] = BLANK  # training does not judge the outermost cells
    rows, columns, certainty = peaks(planes[Channel.NODE], NODE_THRESHOLD)
    nodes = (np.stack([columns, rows], 1) + 0.5 + planes[Channel.OFFSET, rows, columns].T).astype(np.float32) * STRIDE
    close = np.linalg.norm(nodes[:, None] - nodes, axis=2) < SAME_NODE * BOND_PX
    kept = ~np.tril(close, -1).any(1)  # peaks come strongest first
    nodes, rows, columns, certainty = nodes[kept], rows[kept], columns[kept], certainty[kept]
    kinds = softmax(planes[Channel.KIND, rows, columns].T)
    pairs = candidate_pairs(nodes, kinds[:, Node.PORT] > 0.5, view, BOND_PX)
    boxes, strips = text_boxes(planes[Channel.TEXT], planes[Channel.BOX])

    def outside(points: NDArray[np.floating]) -> Floats:
        return ((points - MARGIN_PX) / scale).astype(np.float32)

    def marks(plane: int) -> Floats:
        rows, columns, _ = peaks(planes[plane], MARK_THRESHOLD)
        return outside((np.stack([columns, rows], 1) + 0.5) * STRIDE)

    return DrawnGraph(
        outside(nodes),
        certainty,
        kinds,
        pairs,
        _lines(features, nodes[pairs]),
        outside(boxes),
        outside(strips),
        marks(Channel.BRACKET),
        marks(Channel.CIRCLE),
        bond_px,
    )


def bond_inputs(features: Floats, ends: Floats) -> Floats:
    """For each segment in `ends` (m, 2, 2): the features along it, its direction and its length."""
    step = ends[:, 1] - ends[:, 0]
    cells = (ends[:, :1] + np.array(BOND_SAMPLES, np.float32)[:, None] * step[:, None]) / STRIDE - 0.5
    cells = cells.clip(0, np.array(features.shape[:0:-1], np.float32) - 1.001)
    (x, y), (fx, fy) = np.moveaxis(cells.astype(int), 2, 0), np.moveaxis(cells % 1, 2, 0)[..., None]
    table = np.ascontiguousarray(features.transpose(1, 2, 0))
    upper, lower = (table[row, x] * (1 - fx) + table[row, x + 1] * fx for row in (y, y + 1))
    length = np.maximum(np.linalg.norm(step, axis=1, keepdims=True), 1e-3)
    return np.concatenate(
        [(upper + (lower - upper) * fy).reshape(len(ends), -1), 3 * step / length, 3 * length / BOND_PX], 1
    )


def _lines(features: Floats, ends: Floats) -> Floats:
    """Each segment is judged from both ends."""
    if not len(ends):
        return np.zeros((0, len(Line)), np.float32)
    forward = bond_inputs(features, ends)
    along = forward[:, :-3].reshape(len(ends), len(BOND_SAMPLES), -1)[:, ::-1].reshape(len(ends), -1)
    backward = np.concatenate([along, -forward[:, -3:-1], forward[:, -1:]], 1)
    logits = network("bonds").run(None, {"input": np.concatenate([forward, backward])})[0]
    return softmax((logits[: len(ends)] + logits[len(ends) :, REVERSED_LINE]) / 2)
