"""Scatters arrows, molecules, text and what is easily taken for them, and records where each is."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

import cv2
import numpy as np

from chemextract.vision.ink import Ink, rescale
from chemextract.vision.vocabulary import Region
from training.render.arrows import DrawnArrow, random_arrow
from training.render.bond_lines import draw_dashed, unit_and_normal
from training.render.sketch import Points, Sketch, circle, paste
from training.render.stamps import MoleculeStamp, figure_stamp
from training.render.typesetting import ASCENT, BASELINE, DESCENT, FONT_PX, LineStamp

EM = 24  # the font size, in pixels
LINE_GAP = 0.75  # font sizes kept clear at each end of a line; two lines any closer could not be told from one
Box = tuple[float, float, float, float]


@dataclass
class Scheme:
    ink: Ink
    arrows: list[DrawnArrow] = field(default_factory=list)
    molecules: list[Box] = field(default_factory=list)
    lines: list[Box] = field(default_factory=list)
    pluses: list[Points] = field(default_factory=list)

    def regions(self) -> Points:
        """Rows of (x0, y0, x1, y1, `Region`), for the detector."""
        paths = [np.concatenate(arrow.paths) for arrow in self.arrows]
        rows = [(*(path.min(0) - EM / 2), *(path.max(0) + EM / 2), Region.ARROW) for path in paths]
        return np.array(rows + [(*box, Region.MOLECULE) for box in self.molecules], float).reshape(-1, 5)


class SchemeComposer:
    def __init__(
        self,
        width: int,
        height: int,
        molecules: Callable[[], MoleculeStamp],
        lines: Callable[[], LineStamp],
        rng: Random,
        prose: Callable[[], LineStamp] | None = None,
    ) -> None:
        self.scheme = Scheme(np.zeros((height, width), np.uint8))
        self._molecules, self._lines, self.rng = molecules, lines, rng
        self._taken = np.zeros((height, width), np.uint8)
        self._sketch, self._size = Sketch(), np.array([width, height])
        self._bond_px = EM * rng.uniform(1.1, 2.0)
        if prose:
            self._columns(prose)
        steps = (self._arrow, self._anywhere, self._rule, self._frame, self._figure, self._sum, self._table)
        for step in rng.choices(
            steps, (10, 6, 0.8, 0.8, 0.25, 4, 0.5), k=width * height // rng.randint(13_000, 35_000)
        ):
            step()
        np.maximum(self.scheme.ink, self._sketch.to_ink(width, height), out=self.scheme.ink)

    def _point(self) -> Points:
        return np.asarray(self._size * (self.rng.random(), self.rng.random()))

    def _claim(self, x0: float, y0: float, x1: float, y1: float) -> bool:
        area = self._taken[max(int(y0), 0) : max(int(y1), 0), max(int(x0), 0) : max(int(x1), 0)]
        if not area.size or area.any():
            return False
        area[:] = 1
        return True

    def _claim_paths(self, paths: list[Points], width: int) -> bool:
        mask = np.zeros_like(self._taken)
        cv2.polylines(mask, [path.astype(np.int32) for path in paths], False, (1,), width)
        if cv2.countNonZero(mask & self._taken):
            return False
        self._taken |= mask
        return True

    def _claim_outline(self, ink: Ink, x: int, y: int) -> bool:
        area = self._taken[max(y, 0) : max(y + len(ink), 0), max(x, 0) : max(x + ink.shape[1], 0)]
        mask = np.zeros_like(area)
        paste(mask, np.asarray(cv2.dilate(ink, np.ones((EM, EM), np.uint8)) > 60, np.uint8), min(x, 0), min(y, 0))
        if not area.size or (mask & area).any():
            return False
        area |= mask
        return True

    def _line(self, stamp: LineStamp, x: float, top: float, em: float, align: float) -> None:
        """`align` is the share of the line that lies to the left of x."""
        width = stamp.ink.shape[1] * em / FONT_PX
        left, y = int(x - align * width), int(top - (BASELINE - ASCENT) * em)
        if self._claim(left - LINE_GAP * em, top + 0.1 * em, left + width + LINE_GAP * em, top + em):
            ink = rescale(stamp.ink, em / FONT_PX)
            paste(self.scheme.ink, ink // 2 if self.rng.random() < 0.08 else ink, left, y)
            self.scheme.lines.append((left, y + (BASELINE - ASCENT) * em, left + width, y + (BASELINE + DESCENT) * em))

    def _block(self, anchor: Points, away: Points, count: int) -> None:
        """Lines of text on the side of `anchor` to which `away` points."""
        em = EM * self.rng.uniform(0.72, 1.1)
        leading = em * self.rng.uniform(1.0, 1.45)
        align = 0.5 if abs(away[0]) < 0.35 else float(away[0] < 0)
        above = 0.5 if abs(away[1]) < 0.35 else float(away[1] < 0)
        x = anchor[0] + (1 - 2 * align) * LINE_GAP * em * 0.7
        for row in range(count):
            self._line(self._lines(), x, anchor[1] + (row - above * count) * leading, em, align)

    def _molecule(self, anchor: Points, away: Points) -> None:
        stamp = self._molecules()
        scale = self._bond_px / stamp.bond_px
        ink = rescale(stamp.ink, scale)
        size = np.array(ink.shape[::-1])
        away = away * self.rng.choice((1, 1, 0.75)) / max(np.abs(away).max(), 1e-6)  # boxes overlap where ink does not
        x, y = (anchor + (away - 1) * size / 2).astype(int).tolist()
        if self._claim_outline(ink, x, y):
            paste(self.scheme.ink, ink, x, y)
            self.scheme.molecules.append((x, y, x + size[0], y + size[1]))
            if self.rng.random() < 0.12:
                self._enclose(np.array([x, y]) + size / 2, size / 2 + EM * self.rng.uniform(0.3, 0.9), touching=True)
            caption = np.array([x + size[0] / 2, y + size[1] + self.rng.uniform(0, 0.7) * EM])
            self._block(caption, np.array([0, 1]), self.rng.choice((0, 1, 1, 2, 3)))

    def _participant(self, anchor: Points, away: Points) -> None:
        self._molecule(anchor, away) if self.rng.random() < 0.6 else self._block(
            anchor, away, self.rng.choice((1, 1, 2))
        )

    def _anywhere(self) -> None:
        self._participant(self._point(), np.zeros(2))

    def _arrow(self) -> None:
        rng, arrow = self.rng, random_arrow(self.rng).moved(EM, self._point())
        if not self._claim_paths(arrow.paths, 3):
            return
        arrows, main = [arrow], arrow.paths[0]
        along, normal, length = unit_and_normal(main[0], main[-1])
        if len(arrow.paths) == 1 and length < 6 * EM and rng.random() < 0.15:  # several steps
            shift = rng.choice((along * (length + rng.uniform(0.4, 1) * EM), (along * 0.5 + normal * 0.7) * EM))
            second = arrow.moved(1, shift)
            arrows += [second] * self._claim_paths(second.paths, 5)
        for drawn in arrows:
            self._sketch.add(drawn.sketch)
            self.scheme.arrows.append(drawn)
        for way in (normal, -normal):
            anchor = main[len(main) // 2] + way * EM * rng.triangular(0.05, 0.8, 0.12)
            if abs(along[1]) > 0.4 and rng.random() < 0.12:
                self._slanted(anchor + way * 0.6 * EM, along)
            elif rng.random() < 0.15:
                self._molecule(anchor, way)
            else:
                self._block(anchor, way, rng.choice((0, 1, 1, 2, 3)))
        for end in arrow.ends:
            self._participant(end.xy + end.outwards * EM * rng.uniform(0.35, 1.6), end.outwards)

    def _slanted(self, centre: Points, along: Points) -> None:
        """Text that runs along a slanted arrow. It is not recorded: it is found once the page is turned."""
        ink = rescale(self._lines().ink[:, : 7 * FONT_PX], 0.85 * EM / FONT_PX)
        reach = along * ink.shape[1] / 2
        if ink.shape[1] > 2 * EM and self._claim_paths([np.array([centre - reach, centre + reach])], EM // 2):
            middle = np.array(ink.shape[::-1]) / 2
            turn = cv2.getRotationMatrix2D(middle, -np.degrees(np.arctan(along[1] / (along[0] or 1e-6))), 1)
            turn[:, 2] += centre - middle
            np.maximum(self.scheme.ink, cv2.warpAffine(ink, turn, self._size.tolist()), out=self.scheme.ink)

    def _sum(self) -> None:
        rng, centre = self.rng, self._point()
        arm, width = EM * rng.uniform(0.22, 0.5), EM * rng.uniform(0.06, 0.15)
        if self._claim(*(centre - arm - 5), *(centre + arm + 5)):
            for step in ((arm, 0), (0, arm)):
                self._sketch.stroke([centre - step, centre + step], width)
            self.scheme.pluses.append(centre)
            axis = np.array(rng.choice(((1, 0), (1, 0), (0, 1))))
            for way in (axis, -axis):
                self._participant(centre + way * (arm + EM * rng.uniform(0.3, 1.3)), way)

    def _outline(self, paths: list[Points], touching: bool = False) -> bool:
        if not self._claim_paths(paths, 8) and not (touching and self.rng.random() < 0.5):
            return False
        width, period = self.rng.uniform(1, 3.5), self.rng.choice((0, 0, self.rng.uniform(6, 20)))
        for path in paths:
            draw_dashed(self._sketch, path, period, width) if period else self._sketch.stroke(path, width)
        return True

    def _rule(self) -> None:
        start, step = self._point(), np.array(self.rng.choice(((1, 0), (1, 0), (0, 1)))) * self.rng.uniform(70, 700)
        if self._outline([np.array([start - step, start + step])]) and step[0]:
            self._block(start + (0, 5), np.array([0, 1]), self.rng.randint(0, 2))

    def _frame(self) -> None:
        """A box, an oval or a pair of brackets, round something."""
        centre, half = self._point(), np.array([self.rng.uniform(30, 220), self.rng.triangular(18, 160, 18)])
        if self._enclose(centre, half):
            self._participant(centre, np.zeros(2))

    def _enclose(self, centre: Points, half: Points, touching: bool = False) -> bool:
        corners = centre + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * half
        serif = 1 - EM * self.rng.uniform(0.2, 0.7) / half[0]
        left = centre + np.array([(-serif, -1), (-1, -1), (-1, 1), (-serif, 1)]) * half
        ring = circle((0, 0), 1)
        rounded = centre + np.sign(ring) * np.abs(ring) ** self.rng.choice((0.2, 0.2, 0.2 if touching else 1)) * half
        drawn = self._outline(self.rng.choice(([corners], [rounded], *[[left, 2 * centre - left]] * 2)), touching)
        if drawn and self.rng.random() < 0.15:
            self._sketch.fill(rounded, self.rng.uniform(0.05, 0.25))
        return drawn

    def _figure(self) -> None:
        (x, y), width, height = self._point().astype(int), self.rng.randint(150, 400), self.rng.randint(100, 300)
        if self._claim(x, y, x + width, y + height):
            paste(self.scheme.ink, figure_stamp(width, height, self.rng), x, y)

    def _table(self) -> None:
        (x, y), leading = self._point() * 0.6, EM * self.rng.uniform(1.1, 1.8)
        rows, align = self.rng.randint(3, 9), self.rng.choice((0, 0.5))
        for _ in range(self.rng.randint(2, 5)):
            cells = sorted((self._lines() for _ in range(3 * rows)), key=lambda stamp: stamp.ink.shape[1])[:rows]
            width = cells[-1].ink.shape[1] * EM / FONT_PX
            for row, cell in enumerate(self.rng.sample(cells, rows)):
                self._line(cell, x + align * width, y + row * leading, EM, align)
            x += width + EM * self.rng.uniform(1.55, 4)

    def _columns(self, prose: Callable[[], LineStamp]) -> None:
        rng = self.rng
        em, leading = EM * rng.uniform(0.9, 1.1), rng.choice((rng.uniform(1.0, 1.25), rng.uniform(1, 2)))
        gutter, half = self._size[0] * rng.choice((-0.02, rng.random())), em * rng.uniform(0.8, 1.6)
        for align in (1, 0):
            top = rng.uniform(-0.1, 0.3) * self._size[1]
            for row in range(rng.randint(3, 30)):
                indent = em * rng.choice((0, 0, 0, 1, 2)) * (1 - align)
                self._line(prose(), gutter + half * (1 - 2 * align) + indent, top + row * leading * em, em, align)
