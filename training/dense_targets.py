"""Targets that the graph and layout networks share. Points and boxes come in pixels."""

import numpy as np
from numpy.typing import NDArray

from chemextract.vision.vocabulary import BOND_PX, BOX_REACH, STRIDE
from training.render.sketch import Points

PEAK_SIGMA = 0.8  # cells
Plane = NDArray[np.float32]


def peaks(points: Points, cells: int) -> Plane:
    """A bump at each point, scaled so that its nearest cell is 1."""
    if not len(points):
        return np.zeros((cells, cells), np.float32)
    points = points / STRIDE
    squares = (points[:, :, None] - np.arange(cells) - 0.5) ** 2 - (points % 1 - 0.5)[:, :, None] ** 2
    bumps = np.exp(-squares / (2 * PEAK_SIGMA**2)).astype(np.float32)
    return np.asarray((bumps[:, 1, :, None] * bumps[:, 0, None, :]).max(0))


def sub_cells(mask: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A mask at twice the cells' resolution, as four planes."""
    cells = len(mask) // 2
    return mask.reshape(cells, 2, cells, 2).transpose(1, 3, 0, 2).reshape(4, cells, cells)


def text_planes(strips: Points, boxes: Points, cells: int) -> tuple[NDArray[np.uint8], Plane, NDArray[np.bool_]]:
    """Each text's centre strip, the distances from there to its box, and the cells in which those count."""
    text, centres = np.zeros((cells * 2, cells * 2), np.uint8), np.arange(cells) + 0.5
    box, boxed = np.zeros((4, cells, cells), np.float32), np.zeros((cells, cells), bool)
    middles, halves = strips.mean(1) / (STRIDE / 2), np.maximum((strips[:, 1] - strips[:, 0]) / STRIDE, 0.85)
    spans = np.round(np.hstack([middles - halves, middles + halves])).clip(0, cells * 2).astype(int)
    for (x0, y0, x1, y1), (left, top, right, bottom) in zip(spans.tolist(), boxes.reshape(-1, 4) / STRIDE, strict=True):
        if x0 < x1 and y0 < y1:
            text[y0:y1, x0:x1] = 1
            rows, columns = slice(y0 // 2, (y1 + 1) // 2), slice(x0 // 2, (x1 + 1) // 2)
            x, y = centres[None, columns], centres[rows, None]
            for plane, distance in enumerate((x - left, y - top, right - x, bottom - y)):
                box[plane, rows, columns] = np.minimum(distance, BOX_REACH * BOND_PX / STRIDE)
            boxed[rows, columns] = True
    return sub_cells(text), box, boxed
