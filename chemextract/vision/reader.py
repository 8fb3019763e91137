"""Reads one drawing: picks the scale, and looks again at other scales while unsure."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import cv2
import numpy as np

from chemextract.chem import write_cxsmiles
from chemextract.errors import NoStructureError, NotationError
from chemextract.vision.assembly import Assembly, assemble
from chemextract.vision.audit import audit
from chemextract.vision.confidence import confidence, evidence
from chemextract.vision.discs import replace_discs
from chemextract.vision.draft import UNCERTAIN
from chemextract.vision.extent import keep_within
from chemextract.vision.figure import build_figure
from chemextract.vision.floating import find_floating_bonds
from chemextract.vision.glyphs import blob_boxes
from chemextract.vision.graph import DrawnGraph, look
from chemextract.vision.ink import INKED, Ink, darker_than
from chemextract.vision.planes import MOST_NODES, Floats
from chemextract.vision.profiles import measure_bonds
from chemextract.vision.scale import guess_bond_lengths
from chemextract.vision.scripts import rejoin_scripts
from chemextract.vision.vocabulary import BOND_PX

Typeset = Sequence[tuple[str, Floats]]  # a PDF's own words, each with its centre in the image
SURE = 0.88  # a first reading this confident is not checked at other scales
SCALE_TOLERANCE = 1.22  # the network was trained on bonds within about this factor of BOND_PX
OTHER_SCALES = (0.84, 1.17, 0.72, 0.93)
MOST_VIEW_PX = 1400**2  # a drawing is never shown to the network larger than this: 70 bonds each way
SMALLEST_BOND_PX = 5.0
RETRY_BUDGET_PX = 1_000_000  # a chart or a photograph reads badly at every scale; stop after viewing this much
HOPELESS = 0.01
TANGLED = 0.4  # nats of surprise a bond; a drawing has under 0.1
LEFT_OUT = 0.7  # the confidence kept when something seen is not in the reading; too rare to be fitted


class Effort(Enum):
    ONE_LOOK = auto()
    UNTIL_SURE = auto()
    EVERY_SCALE = auto()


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
        whole = min(self.assembly.doubts, default=1) > UNCERTAIN
        return (1 if whole else LEFT_OUT) * confidence(self.doubts) * math.prod(self.assembly.stereo_bonds.values())

    @property
    def legibility(self) -> float:
        """The confidence, leaving aside that variables and unknown labels are often misread."""
        return confidence({**self.doubts, "variables": 0, "unknown_labels": 0.5 * self.doubts["unknown_labels"]})

    @property
    def is_tangled(self) -> bool:
        """Hardly a line is clear, as in a photograph or a 3-D model. No other view of it will read better."""
        figure = self.assembly.figure
        surprise = -sum(math.log(max(stroke.certainty, 1e-3)) for stroke in figure.candidates)
        return surprise > TANGLED * len(figure.strokes) and self.legibility < HOPELESS

    @property
    def measured_bond_px(self) -> float:
        ends = np.array([stroke.ends for stroke in self.assembly.figure.strokes])
        return float(np.median(np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)))


def read_drawing(
    ink: Ink,
    bond_px: float | None = None,
    focus: Floats | None = None,
    typeset: Typeset = (),
    effort: Effort = Effort.UNTIL_SURE,
) -> Reading:
    """The best reading, of what lies mostly within the box `focus` if that is given. `bond_px` is a hint."""
    readings = all_readings(ink, bond_px, focus, typeset, effort)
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


def all_readings(
    ink: Ink,
    bond_px: float | None = None,
    focus: Floats | None = None,
    typeset: Typeset = (),
    effort: Effort = Effort.UNTIL_SURE,
) -> list[Reading]:
    """One for each scale tried."""
    x, y, width, height = cv2.boundingRect(darker_than(ink, INKED / 2))
    if min(width, height) < 2:
        return []
    whole, ink = ink, ink[y : y + height, x : x + width]
    finest = max(BOND_PX * float(np.sqrt(ink.size / MOST_VIEW_PX)), SMALLEST_BOND_PX)
    readings: list[Reading] = []
    guesses = [bond_px] if bond_px else guess_bond_lengths(ink)
    blobs = blob_boxes(ink)
    tried: list[float] = []

    def attempt(graph: DrawnGraph) -> None:
        tried.append(graph.bond_px)
        try:
            figure = build_figure(ink, blobs, graph)
            rejoin_scripts(figure, ink)
            for text in figure.texts if typeset else ():
                text.trust([(word, centre - np.array((x, y), np.float32)) for word, centre in typeset])
            if focus is not None:
                keep_within(figure, (focus - (x, y, x, y)).astype(np.float32))
            audit(figure, ink)
            find_floating_bonds(figure, ink)
            measure_bonds(figure, ink)
            replace_discs(figure, whole, (x, y))
            assembly = assemble(figure)
            reading = Reading(assembly, evidence(assembly, ink), (x, y))
            # At a scale far too coarse, a whole molecule passes for a few clean lines.
            reading.doubts["odd_scale"] = max(float(np.log(graph.bond_px / guesses[0])) - 0.55, 0)
            _ = reading.cxsmiles
        except (NoStructureError, NotationError):
            return
        readings.append(reading)

    def viewed_px(bond_length: float) -> float:
        return ink.size * (BOND_PX / bond_length) ** 2

    def best() -> float:
        return max((reading.legibility for reading in readings), default=0)

    for guess in guesses:
        affordable = sum(map(viewed_px, tried)) < RETRY_BUDGET_PX or viewed_px(guess) < RETRY_BUDGET_PX / 8
        if (
            best() < 0.3
            and affordable
            and not any(1 / SCALE_TOLERANCE < guess / earlier < SCALE_TOLERANCE for earlier in tried)
        ):
            attempt(_focused(ink, max(guess, finest), finest))
        if effort == Effort.ONE_LOOK:
            return readings
        if len(guesses) == 1 and bond_px and best() < 0.3:  # the hint was no help
            guesses += guess_bond_lengths(ink)
    if all(reading.is_tangled for reading in readings):
        return readings
    if best() > HOPELESS or viewed_px(tried[-1]) < RETRY_BUDGET_PX / 8:
        centre = max(readings, key=lambda reading: reading.confidence).assembly.figure.bond_px
        for number, factor in enumerate(OTHER_SCALES):
            agreed = number >= 1 and len({reading.cxsmiles for reading in readings}) == 1 and best() > 0.7
            if effort == Effort.UNTIL_SURE and (best() >= SURE or agreed):
                break
            attempt(look(ink, max(centre * factor, finest)))
    return readings


def _focused(ink: Ink, guess: float, finest: float) -> DrawnGraph:
    """Looks again until the bonds found have the length that was assumed."""
    for _ in range(3):
        graph = look(ink, guess)
        measured = max(graph.measured_bond_px() or guess, finest)
        if 1 / SCALE_TOLERANCE < measured / guess < SCALE_TOLERANCE or len(graph.nodes) == MOST_NODES:
            break
        guess = measured
    return graph
