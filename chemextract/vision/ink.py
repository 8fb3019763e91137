"""Images as ink: 0 is paper and 255 the darkest line, whatever the colours were."""

import cv2
import numpy as np
from numpy.typing import NDArray

Ink = NDArray[np.uint8]
INKED = 110  # of 255; above this a pixel belongs to a line, below it to paper or a highlight
LEAST_CONTRAST = 48  # grey levels; anything fainter is paper texture, and is not stretched into ink


def rescale(ink: Ink, scale: float) -> Ink:
    """Every coordinate is multiplied by exactly `scale`."""
    if scale == 1:
        return ink
    if min(ink.shape) * scale < 1:
        return np.zeros([max(1, round(side * scale)) for side in ink.shape], np.uint8)
    while scale < 0.45 and min(ink.shape) > 8:  # halving has a much faster path in OpenCV than other factors
        ink, scale = (
            np.asarray(cv2.resize(ink, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8),
            scale * 2,
        )
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(ink, None, fx=scale, fy=scale, interpolation=method), np.uint8)


def to_ink(pixels: NDArray[np.uint8]) -> Ink:
    """From grey or RGB pixels. The commonest tone is the paper, so white on black reads like black on white."""
    grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8) if pixels.ndim == 3 else pixels
    counts = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel()
    shares = counts.cumsum() / grey.size
    paper = int(np.searchsorted(shares, 0.5))
    present = np.flatnonzero(counts)
    darkest, lightest = int(present[0]), int(present[-1])
    extreme = darkest if paper - darkest >= lightest - paper else lightest
    contrast = max(abs(extreme - paper), LEAST_CONTRAST) * (1 if extreme > paper else -1)
    return np.asarray(
        cv2.LUT(grey, ((np.arange(256) - paper) * 255 / contrast).clip(0, 255).astype(np.uint8)), np.uint8
    )


def darker_than(ink: Ink, level: float) -> Ink:
    return np.asarray(cv2.threshold(ink, level, 255, cv2.THRESH_BINARY)[1], np.uint8)


def padded(ink: Ink, margin: int, multiple: int) -> Ink:
    """With `margin` all round, and more at the right and bottom until both sides are a `multiple`."""
    bottom, right = (margin + -(side + 2 * margin) % multiple for side in ink.shape)
    return np.asarray(cv2.copyMakeBorder(ink, margin, bottom, margin, right, cv2.BORDER_CONSTANT, value=(0,)), np.uint8)
