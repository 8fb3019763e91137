"""A drawing of any shape, as the square that a captioning network sees."""

from dataclasses import dataclass

import cv2
import numpy as np

from chemextract.documents.page import Pixels
from chemextract.vision.ink import Ink, darker_than, to_ink

FRAME_PX = 1024
BORDER = 50 / 1124  # of the square's side, as in MarkushGrapher-2
FAINTEST_INK = 60  # of 255; anything paler is margin


@dataclass(frozen=True)
class Placement:
    """Takes a point of the drawing to the square, whose side is 1."""

    scale: float
    shift: tuple[float, float]

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return points * self.scale + self.shift


def squared_ink(ink: Ink, side: int) -> tuple[Pixels, Placement]:
    """Black on white at full contrast, whatever the colours were and however thin the lines have become."""
    square, placement = _squared(ink, ink, side, 0)
    return np.asarray(255 - cv2.convertScaleAbs(square, alpha=255 / max(int(square.max()), 1)), np.uint8), placement


def framed(pixels: Pixels) -> Pixels:
    """In its own colours, as ChemicalOCR sees it."""
    return _squared(pixels, to_ink(pixels), FRAME_PX, 255)[0]


def _squared(pixels: Pixels, ink: Ink, side: int, paper: int) -> tuple[Pixels, Placement]:
    x, y, width, height = cv2.boundingRect(darker_than(ink, FAINTEST_INK))
    square = np.full((side, side, *pixels.shape[2:]), paper, np.uint8)
    if not width:
        return square, Placement(0, (0, 0))
    scale = side * (1 - 2 * BORDER) / max(width, height)
    wide, high = (max(1, round(length * scale)) for length in (width, height))
    left, top = (side - wide) // 2, (side - high) // 2
    square[top : top + high, left : left + wide] = cv2.resize(
        pixels[y : y + height, x : x + width],
        (wide, high),
        interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC,
    )
    return square, Placement(scale / side, ((left - x * scale) / side, (top - y * scale) / side))
