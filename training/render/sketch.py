"""Vector primitives, and the two ways to show them: as pixels and on a PDF page."""

from dataclasses import dataclass, field

import cv2
import numpy as np
import pymupdf
from numpy.typing import ArrayLike, NDArray

from training.render.fonts import glyph_bitmap, glyph_shape, pdf_font

Points = NDArray[np.float64]
SUBPIXEL_BITS = 4


@dataclass
class Glyph:
    char: str
    font: str
    size: float
    x: float
    y: float  # of the baseline

    @property
    def box(self) -> tuple[float, float, float, float]:
        x0, y0, x1, y1 = glyph_shape(self.font, self.char).box
        return self.x + x0 * self.size, self.y + y0 * self.size, self.x + x1 * self.size, self.y + y1 * self.size


@dataclass
class Sketch:
    """Ink in any unit, with y pointing down."""

    strokes: list[tuple[Points, float]] = field(default_factory=list)  # polylines and their widths
    fills: list[tuple[Points, float]] = field(default_factory=list)  # polygons and their darkness
    glyphs: list[Glyph] = field(default_factory=list)

    def stroke(self, points: ArrayLike, width: float) -> None:
        self.strokes.append((np.asarray(points, float), width))

    def fill(self, points: ArrayLike, darkness: float = 1.0) -> None:
        self.fills.append((np.asarray(points, float), darkness))

    def add(self, other: "Sketch", scale: float = 1.0, shift: ArrayLike = (0, 0)) -> None:
        offset = np.asarray(shift, float)
        self.strokes += [(points * scale + offset, width * scale) for points, width in other.strokes]
        self.fills += [(points * scale + offset, darkness) for points, darkness in other.fills]
        dx, dy = offset
        self.glyphs += [Glyph(g.char, g.font, g.size * scale, g.x * scale + dx, g.y * scale + dy) for g in other.glyphs]

    def bounds(self) -> Points:
        corners = np.array([glyph.box for glyph in self.glyphs]).reshape(-1, 2)
        points = np.concatenate([corners, *(points for points, _ in self.strokes + self.fills)])
        return np.concatenate([points.min(0), points.max(0)])

    def to_ink(self, width: int, height: int) -> NDArray[np.uint8]:
        """One pixel a unit; 255 is full ink."""
        ink = np.zeros((height, width), np.uint8)
        for points, darkness in sorted(self.fills, key=lambda fill: fill[1]):
            cv2.fillPoly(ink, [_fixed_point(points)], (round(255 * darkness),), cv2.LINE_8, SUBPIXEL_BITS)
        for points, line_width in self.strokes:
            _paint_stroke(ink, _fixed_point(points), line_width)
        for glyph in self.glyphs:
            bitmap, dx, dy = glyph_bitmap(glyph.font, glyph.char, max(4, round(glyph.size)))
            paste(ink, bitmap, round(glyph.x) + dx, round(glyph.y) + dy)
        return ink

    def to_pdf(self, page: pymupdf.Page) -> None:
        """One point a unit, with real text."""
        shape = page.new_shape()
        for points, darkness in self.fills:
            shape.draw_polyline(points.tolist())
            shape.finish(color=None, fill=(1 - darkness,) * 3)
        for points, line_width in self.strokes:
            shape.draw_polyline(points.tolist())
            shape.finish(width=line_width, lineCap=1, lineJoin=1, closePath=False)
        shape.commit()
        writer = pymupdf.TextWriter(page.rect)
        for glyph in self.glyphs:
            writer.append((glyph.x, glyph.y), glyph.char, pdf_font(glyph.font), glyph.size)
        writer.write_text(page)


def paste(ink: NDArray[np.uint8], piece: NDArray[np.uint8], x: int, y: int) -> None:
    """Adds `piece` with its top left corner at (x, y); what falls outside is cut off."""
    target = ink[max(y, 0) : max(y + piece.shape[0], 0), max(x, 0) : max(x + piece.shape[1], 0)]
    top, left = max(-y, 0), max(-x, 0)
    np.maximum(target, piece[top : top + target.shape[0], left : left + target.shape[1]], out=target)


def circle(centre: ArrayLike, radius: float, squash: float = 1.0) -> Points:
    angles = np.linspace(0, 2 * np.pi, 33)
    return np.asarray(centre, float) + radius * np.stack([np.cos(angles), squash * np.sin(angles)], 1)


def _fixed_point(points: Points) -> NDArray[np.int32]:
    return ((points - 0.5) * (1 << SUBPIXEL_BITS)).round().astype(np.int32)


def _paint_stroke(ink: NDArray[np.uint8], points: NDArray[np.int32], width: float) -> None:
    # OpenCV paints a line of thickness 2 or more about one pixel wider than asked.
    if width < 1.3:
        cv2.polylines(ink, [points], False, (255,), 1, cv2.LINE_8, SUBPIXEL_BITS)
    elif width < 2.3:
        cv2.polylines(ink, [points], False, (255,), 1, cv2.LINE_AA, SUBPIXEL_BITS)
    else:
        cv2.polylines(ink, [points], False, (255,), max(2, round(width - 1)), cv2.LINE_8, SUBPIXEL_BITS)
