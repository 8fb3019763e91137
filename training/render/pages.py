"""Composes pages of prose, schemes, grids, tables and figures, with a box for each molecule and arrow."""

from collections.abc import Callable
from random import Random

import numpy as np

from chemextract.vision.ink import Ink, rescale
from chemextract.vision.vocabulary import Region
from training.render import wording
from training.render.bond_lines import draw_arrowhead
from training.render.fonts import BOLD, BUILT_IN
from training.render.lettering import formula
from training.render.sketch import Sketch, paste
from training.render.stamps import CONDITIONS, TEXT_PX, MoleculeStamp, figure_stamp, prose, text_stamp


class PageComposer:
    """Fills `ink` from top to bottom. `boxes` has rows of (x0, y0, x1, y1, `Region`)."""

    def __init__(
        self, width: int, height: int, bond_px: float, stamps: Callable[[], MoleculeStamp], rng: Random
    ) -> None:
        self.ink: Ink = np.zeros((height, width), np.uint8)
        self.boxes: list[tuple[float, float, float, float, int]] = []
        self.bond_px, self.stamps, self.rng = bond_px, stamps, rng
        self.font = rng.choice(BUILT_IN)
        self.text_px = max(bond_px * rng.uniform(0.55, 1.0), 8)
        self._lines = Sketch()
        self._line_px = max(1.0, bond_px * rng.uniform(0.03, 0.07))
        split = int(width * rng.uniform(0.4, 0.6))
        two_columns = rng.random() < 0.25 and width > 30 * bond_px
        for left, right in ((0, split - 8), (split + 8, width)) if two_columns else ((0, width),):
            y = rng.uniform(-0.05, 0.05) * height
            while y < height:
                section = rng.choices(
                    (self._paragraph, self._scheme, self._grid, self._table, self._figure), (3, 4, 4, 1.8, 1)
                )[0]
                y = section(left, right, y) + bond_px * rng.choice((rng.uniform(0.15, 0.7), rng.uniform(0.5, 2.5)))
        np.maximum(self.ink, self._lines.to_ink(width, height), out=self.ink)

    def _text(self, markup: str, x: float, y: float, font: str | None = None) -> float:
        """Writes `markup` centred on x, and returns the y below it."""
        stamp = rescale(text_stamp(markup, font or self.font), self.text_px / TEXT_PX)
        paste(self.ink, stamp, int(x - stamp.shape[1] / 2), int(y))
        return y + float(stamp.shape[0])

    def _paragraph(self, left: int, right: int, y: float) -> float:
        size, leading = self.rng.uniform(13, 22), self.rng.uniform(1.0, 1.7)
        for _ in range(self.rng.randint(1, 6)):
            stamp = rescale(text_stamp(prose(self.rng), self.font), size / TEXT_PX)
            paste(self.ink, stamp[:, : int((right - left) * self.rng.choice((1, 1, self.rng.random())))], left, int(y))
            y += size * leading
        return y + size * 0.3

    def _figure(self, left: int, right: int, y: float) -> float:
        width, height = int((right - left) * self.rng.uniform(0.3, 0.95)), self.rng.randint(70, 260)
        x = self.rng.randint(left, right - width)
        paste(self.ink, figure_stamp(width, height, self.rng), x, int(y))
        for _ in range(self.rng.randint(0, 6)):
            self._text(
                formula(self.rng.choice(CONDITIONS)),
                x + self.rng.random() * width,
                y + self.rng.random() * height * 0.9,
            )
        return y + height

    def _next_molecule(self, widest: float) -> Ink:
        stamp = self.stamps()
        ink = rescale(
            stamp.ink, min(self.bond_px * self.rng.uniform(0.92, 1.08) / stamp.bond_px, widest / stamp.ink.shape[1])
        )
        return (ink * self.rng.uniform(0.5, 1)).astype(np.uint8) if self.rng.random() < 0.15 else ink

    def _molecule(self, ink: Ink, x: float, y: float, caption_lines: int) -> float:
        height, width = ink.shape
        paste(self.ink, ink, int(x), int(y))
        self.boxes.append((int(x), int(y), int(x) + width, int(y) + height, Region.MOLECULE))
        below, middle = (
            y + height + self.rng.uniform(-0.1, 0.7) * self.bond_px,
            x + width * self.rng.uniform(0.35, 0.65),
        )
        numbers = Random(self.rng.randrange(300))
        for line in range(caption_lines):
            if line == 0:
                below = self._text(wording.compound_number(numbers), middle, below, BOLD.get(self.font))
            else:
                below = self._text(formula(numbers.choice(CONDITIONS)), middle, below)
        return max(below, y + height) if caption_lines else y + height

    def _row(self, left: int, right: int, y: float, between: Callable[[float, float], float]) -> float:
        """Molecules side by side. `between` draws what follows each one, from an x and a middle y, and returns its
        end.
        """
        rng, captions = self.rng, self.rng.choice((0, 0, 1, 1, 1, 2, 3))
        inks = [self._next_molecule((right - left) * 0.95) for _ in range(rng.choice((1, 3, 8, 8)))]
        x, bottom = left + rng.uniform(0, 0.3) * max(right - left - sum(ink.shape[1] for ink in inks), 20), y
        height = max(ink.shape[0] for ink in inks[:3])
        for number, ink in enumerate(inks):
            if number and (
                x + ink.shape[1] > right + (right == self.ink.shape[1]) * ink.shape[1] / 2 or ink.shape[0] > height
            ):
                continue
            top = y + (height - ink.shape[0]) * rng.choice((0.5, 0.5, rng.random()))
            bottom = max(bottom, self._molecule(ink, x, top, captions))
            x += ink.shape[1]
            x = between(x, y + height / 2) if x + 3 * self.bond_px < right else right
        return bottom

    def _grid(self, left: int, right: int, y: float) -> float:
        gap, comma = self.rng.choice((0.4, 0.8, 1.5, 3)) * self.bond_px, self.rng.random() < 0.25

        def space(x: float, middle: float) -> float:
            if comma:
                self._text(",", x + gap * 0.4, middle + self.rng.uniform(0, 1) * self.bond_px)
            return x + gap * self.rng.uniform(0.8, 1.8)

        return self._row(left, right, y, space)

    def _scheme(self, left: int, right: int, y: float) -> float:
        bottom = self._row(left, right, y, self._step)
        if self.rng.random() < 0.25:
            x, length = self.rng.uniform(left, right), self.bond_px * self.rng.uniform(2, 5)
            ends = [(x, bottom + 5), (x + length * self.rng.choice((0, 0, 0, -1, 1)), bottom + length)]
            self._arrow(*(ends if self.rng.random() < 0.8 else ends[::-1]))
            self._text(formula(self.rng.choice(CONDITIONS)), x + 3 * self.text_px, bottom + length * 0.2)
            return bottom + length
        return bottom

    def _step(self, x: float, y: float) -> float:
        rng, bond = self.rng, self.bond_px
        x += bond * rng.uniform(0.3, 1.2)
        if rng.random() < 0.3:
            self._text("+", x + self.text_px / 2, y - self.text_px / 2)
            return x + self.text_px + bond * rng.uniform(0.3, 1.2)
        length = bond * rng.uniform(2.5, 10)
        self._arrow(*[(x, y), (x + length, y)][:: rng.choice((1,) * 7 + (-1,))])
        rows = [0.2, 1.4, -1.4][: rng.randint(0, 2)] + [-1.4] * (rng.random() < 0.6)
        if rng.random() < 0.25:
            reagent = self._next_molecule(length)
            if (
                1.5 * bond < reagent.shape[1]
                and reagent.shape[0] < 3 * bond
                and self._is_clear(x, y - 0.3 * bond, reagent)
            ):
                self._molecule(reagent, x + (length - reagent.shape[1]) / 2, y - 0.3 * bond - reagent.shape[0], 0)
                rows = [row for row in rows if row > 0]
        for row in rows:
            self._text(formula(rng.choice(CONDITIONS)), x + length / 2, y + row * self.text_px)
        return x + length + bond * rng.uniform(0.3, 1.2)

    def _is_clear(self, x: float, bottom: float, ink: Ink) -> bool:
        return not self.ink[
            max(int(bottom) - ink.shape[0], 0) : max(int(bottom), 0), int(x) : int(x) + ink.shape[1]
        ].any()

    def _arrow(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        ends, size = np.array([start, end]), self.bond_px * self.rng.uniform(0.4, 0.8)
        along = (ends[1] - ends[0]) / np.linalg.norm(ends[1] - ends[0])
        self._lines.stroke([ends[0], ends[1] - along * size * 0.4], self._line_px)
        draw_arrowhead(self._lines, ends[1], along, size, self._line_px, self.rng)
        margin = max(size * 0.4, 6)  # a box thinner than this holds no anchor of the detector
        (x0, y0), (x1, y1) = ends.min(0) - margin, ends.max(0) + margin
        self.boxes.append((x0, y0, x1, y1, Region.ARROW))

    def _table(self, left: int, right: int, y: float) -> float:
        rng, ruled = self.rng, self.rng.random() < 0.7
        edges = np.array([0, rng.uniform(0.08, 0.2), rng.uniform(0.55, 0.7), 0.85, 1]) * (right - left - 4) + left + 2
        top = y
        for _ in range(rng.randint(1, 5)):
            self._lines.stroke([(edges[0], y), (edges[-1], y)], self._line_px)
            pad = self.bond_px * rng.uniform(0.03, 0.7)
            ink = self._next_molecule(edges[2] - edges[1] - 6)
            bottom = self._molecule(ink, (edges[1] + edges[2] - ink.shape[1]) / 2, y + pad, 0)
            for column in (0, 2, 3):
                self._text(
                    rng.choice((str(rng.randint(1, 199)), "p.44", "110-71-4", "Ethane, 1,2-")),
                    (edges[column] + edges[column + 1]) / 2,
                    rng.choice((y, (y + bottom - self.text_px) / 2)),
                )
            y = bottom + pad
        self._lines.stroke([(edges[0], y), (edges[-1], y)], self._line_px)
        for x in edges if ruled else ():
            self._lines.stroke([(x, top), (x, y)], self._line_px)
        return y
