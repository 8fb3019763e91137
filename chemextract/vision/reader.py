"""Reads one drawing: picks the scale, and looks again at other scales while unsure."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from chemextract.chem import write_cxsmiles
from chemextract.errors import NoStructureError, NotationError
from chemextract.vision.assembly import Assembly, assemble
from chemextract.vision.confidence import confidence, evidence
from chemextract.vision.figure import build_figure
from chemextract.vision.graph import DrawnGraph, look
from chemextract.vision.ink import INKED, Ink
from chemextract.vision.scale import guess_bond_lengths
from chemextract.vision.vocabulary import BOND_PX

SURE = 0.93  # a first reading this confident is not checked at other scales
SCALE_TOLERANCE = 1.22  # the network was trained on bonds within about this factor of BOND_PX
OTHER_SCALES = (0.84, 1.17, 0.72, 0.93)
MOST_VIEW_PX = 1400**2  # a drawing is never shown to the network larger than this: 70 bonds each way
SMALLEST_BOND_PX = 5.0


@dataclass
class Reading:
    assembly: Assembly
    doubts: dict[str, float]
    origin: tuple[int, int]  # add this to the figure's coordinates to get the image's

    @cached_property
    def cxsmiles(self) -> str:
        return write_cxsmiles(self.assembly.structure).text

    @property
    def confidence(self) -> float:
        return confidence(self.doubts) * self.assembly.stereo_certainty


def read_drawing(ink: Ink, bond_px: float | None = None) -> Reading:
    """The best reading. Raises `NoStructureError` if there is none. `bond_px` is a hint."""
    readings = all_readings(ink, bond_px)
    if not readings:
        raise NoStructureError("no chemical structure was found")
    votes = defaultdict(list)
    for reading in readings:
        votes[reading.cxsmiles].append(reading)
    winners = max(votes.values(), key=lambda group: sum(reading.confidence for reading in group))
    best = max(winners, key=lambda reading: reading.confidence)
    total = sum(reading.confidence for reading in readings)
    best.doubts["disagreement"] = 1 - sum(reading.confidence for reading in winners) / max(total, 1e-9)
    best.doubts["confirmation"] = -float(np.log(len(winners)))
    return best


def all_readings(ink: Ink, bond_px: float | None = None, thorough: bool = False) -> list[Reading]:
    """One for each scale tried. Unless `thorough`, it stops as soon as it is sure."""
    x, y, width, height = cv2.boundingRect(cv2.compare(ink, np.array(INKED // 2), cv2.CMP_GT))
    if min(width, height) < 2:
        return []
    ink = ink[y : y + height, x : x + width]
    finest = max(BOND_PX * float(np.sqrt(ink.size / MOST_VIEW_PX)), SMALLEST_BOND_PX)
    readings: list[Reading] = []
    tried: list[float] = []

    def attempt(graph: DrawnGraph) -> None:
        tried.append(graph.bond_px)
        try:
            assembly = assemble(build_figure(ink, graph))
            reading = Reading(assembly, evidence(assembly, ink), (x, y))
            _ = reading.cxsmiles
        except (NoStructureError, NotationError):
            return
        readings.append(reading)

    def best() -> float:
        return max((reading.confidence for reading in readings), default=0)

    for guess in [bond_px] * (bond_px is not None) + guess_bond_lengths(ink):
        if (
            guess
            and best() < 0.3
            and not any(1 / SCALE_TOLERANCE < guess / earlier < SCALE_TOLERANCE for earlier in tried)
        ):
            attempt(_focused(ink, max(guess, finest), finest))
    if readings:
        centre = max(readings, key=lambda reading: reading.confidence).assembly.figure.bond_px
        for number, factor in enumerate(OTHER_SCALES):
            agreed = number >= 1 and len({reading.cxsmiles for reading in readings}) == 1 and best() > 0.7
            if not thorough and (best() >= SURE or agreed):
                break
            attempt(look(ink, max(centre * factor, finest)))
    return readings


def _focused(ink: Ink, guess: float, finest: float) -> DrawnGraph:
    """Looks again until the bonds found have the length that was assumed."""
    for _ in range(3):
        graph = look(ink, guess)
        measured = max(graph.measured_bond_px() or guess, finest)
        if 1 / SCALE_TOLERANCE < measured / guess < SCALE_TOLERANCE:
            break
        guess = measured
    return graph
