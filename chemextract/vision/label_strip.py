"""Cuts text out of a drawing and lays the pieces side by side, as the label network expects them."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from chemextract.vision.vocabulary import LABEL_HEIGHT_PX, LABEL_STRIDE

MARGIN = 0.16  # of the text's height on each side, so that a slightly wrong box still holds every glyph
FLATTEST = 0.3  # bond lengths; a lone dash or dot is cut out at this height, not blown up to fill the strip
TALL, MOST_STRETCH = 0.65, 1.7  # bond lengths, and how far a window taller than that is widened
GAP_PX = 8
GAP_VALUE = -0.5  # no drawing has negative ink, so the network can tell where one label ends


def label_window(box: Sequence[float], bond_px: float) -> tuple[float, float, float, float]:
    """The part of the drawing that is shown for the text in `box`."""
    x0, y0, x1, y1 = box
    height = max(y1 - y0, FLATTEST * bond_px)
    half_height = height * (0.5 + MARGIN)
    half_width = max((x1 - x0) / 2 + height * MARGIN, half_height * 0.75)
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    return x - half_width, y - half_height, x + half_width, y + half_height


def label_stretch(window: Sequence[float], bond_px: float) -> float:
    """Scripts make a label tall, and would leave each of its letters too few columns."""
    return min(max((window[3] - window[1]) / (TALL * bond_px), 1.0), MOST_STRETCH)


def cut_label(ink: NDArray[np.uint8], window: Sequence[float], stretch: float = 1.0) -> NDArray[np.float32]:
    """`window` of the drawing, at the network's height and with its darkest ink at 1."""
    x0, y0, x1, y1 = (round(value) for value in window)
    x1, y1 = max(x1, x0 + 1), max(y1, y0 + 1)
    piece = np.zeros((y1 - y0, x1 - x0), np.uint8)
    inside = ink[max(y0, 0) : max(y1, 0), max(x0, 0) : max(x1, 0)]
    top, left = max(-y0, 0), max(-x0, 0)
    piece[top : top + inside.shape[0], left : left + inside.shape[1]] = inside
    columns = max(2, round(piece.shape[1] * stretch * LABEL_HEIGHT_PX / piece.shape[0] / LABEL_STRIDE))
    method = cv2.INTER_AREA if piece.shape[0] > LABEL_HEIGHT_PX else cv2.INTER_LINEAR
    resized = cv2.resize(piece, (columns * LABEL_STRIDE, LABEL_HEIGHT_PX), interpolation=method)
    return np.divide(resized, max(int(resized.max()), 64), dtype=np.float32)


def join_labels(pieces: Sequence[NDArray[np.float32]]) -> tuple[NDArray[np.float32], list[slice]]:
    """One strip holding every piece, and each piece's output columns."""
    strip = np.full((LABEL_HEIGHT_PX, GAP_PX + sum(p.shape[1] + GAP_PX for p in pieces)), GAP_VALUE, np.float32)
    spans, x = [], GAP_PX
    for piece in pieces:
        strip[:, x : x + piece.shape[1]] = piece
        spans.append(slice(x // LABEL_STRIDE, (x + piece.shape[1]) // LABEL_STRIDE))
        x += piece.shape[1] + GAP_PX
    return strip, spans
