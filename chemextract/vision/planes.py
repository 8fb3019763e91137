"""Reads the dense outputs that the graph and layout networks have in common."""

import cv2
import numpy as np
from numpy.typing import NDArray

from chemextract.vision.vocabulary import STRIDE

Floats = NDArray[np.float32]
SAME_LINE, SAME_TEXT = 0.7, 0.7  # shares of the smaller box's height and width that two boxes have in common
MOST_NODES = 800  # more than any molecule: the picture is a texture


def softmax(logits: Floats) -> Floats:
    """Along each row."""
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return np.asarray(odds / odds.sum(1, keepdims=True))


def from_sub_cells(planes: Floats) -> Floats:
    """Four planes as one of twice the resolution."""
    _, height, width = planes.shape
    return planes.reshape(2, 2, height, width).transpose(2, 0, 3, 1).reshape(2 * height, 2 * width)


def peaks(logits: Floats, threshold: float) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
    rows, columns = np.nonzero(
        (logits >= cv2.dilate(logits, np.ones((3, 3), np.uint8))) & (logits > np.log(threshold / (1 - threshold)))
    )
    order = np.argsort(-logits[rows, columns])[:MOST_NODES]
    return rows[order], columns[order], 1 / (1 + np.exp(-logits[rows[order], columns[order]]))


def text_boxes(text: Floats, distances: Floats) -> tuple[Floats, Floats]:
    """Each text's box and centre strip, in pixels."""
    logits = from_sub_cells(text)
    count, owners, stats, _ = cv2.connectedComponentsWithStats((logits > -0.3).astype(np.uint8), connectivity=4)
    rows, columns = np.nonzero(owners)
    owner = owners[rows, columns]
    x, y, wide, high, area = stats.T
    at_left, at_right = columns < x[owner] + 2, columns >= (x + wide)[owner] - 2
    left, top, right, bottom = distances[:, rows // 2, columns // 2]
    xs, ys, anywhere = columns // 2 + 0.5, rows // 2 + 0.5, np.ones(len(owner))
    votes = ((xs - left, at_left), (ys - top, anywhere), (xs + right, at_right), (ys + bottom, anywhere))
    edges = [np.bincount(owner, at * counts, count) / np.bincount(owner, counts, count).clip(1) for at, counts in votes]
    kept = np.flatnonzero(area[1:] >= 2) + 1
    boxes, strips = np.stack(edges, 1)[kept], np.stack([x, y, x + wide, y + high], 1)[kept]
    return _apart((boxes * STRIDE).astype(np.float32), (strips * (STRIDE // 2)).astype(np.float32))


def _apart(boxes: Floats, strips: Floats) -> tuple[Floats, Floats]:
    """No letter is to be read twice: two boxes on one text become one, and neighbours on a line stop at each other."""
    shared = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2])
    sizes, kept = boxes[:, 2:] - boxes[:, :2], np.ones(len(boxes), bool)
    for pair in np.argwhere(np.triu((shared > 0).all(2), 1)):
        left, right = pair[np.argsort(strips[pair, 0])]
        across, down = shared[left, right] / np.maximum(sizes[pair].min(0), 1e-3)
        if down < SAME_LINE or not kept[pair].all():
            continue
        if across > SAME_TEXT:
            for rows in (boxes, strips):
                rows[left] = np.concatenate([rows[pair, :2].min(0), rows[pair, 2:].max(0)])
            kept[right] = False
        elif strips[left, 2] < strips[right, 0]:
            edge = np.clip((strips[left, 2] + strips[right, 0]) / 2, boxes[right, 0], boxes[left, 2])
            boxes[left, 2] = boxes[right, 0] = edge
    return boxes[kept], strips[kept]
