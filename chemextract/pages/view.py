"""A crop's ink, and how its pixels map to the page."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from chemextract.vision.ink import Ink
from chemextract.vision.planes import Floats


@dataclass(frozen=True)
class View:
    ink: Ink
    axes: np.ndarray  # rows: one pixel right and one pixel down, on the page
    corner: np.ndarray

    def on_page(self, pixels: ArrayLike) -> np.ndarray:
        return np.asarray(np.asarray(pixels) @ self.axes + self.corner)

    def in_pixels(self, points: ArrayLike) -> Floats:
        return np.asarray((points - self.corner) @ np.linalg.inv(self.axes), np.float32)

    def turned(self, quarters: int) -> "View":
        """A quarter turn: 1 is anticlockwise, and -1 clockwise."""
        (right, down), (height, width) = self.axes, self.ink.shape
        axes, first = ((down, -right), (width, 0)) if quarters == 1 else ((-down, right), (0, height))
        return View(np.ascontiguousarray(np.rot90(self.ink, quarters)), np.array(axes), self.on_page(first))
