"""What the engines that write a structure token by token share: batching, confidence and the result."""

import math
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from pydantic import BaseModel

from chemextract.chem import Structure, unknown_labels, write_cxsmiles
from chemextract.documents.page import Pixels
from chemextract.engines.definitions import EngineRecognition, Table, claim_text, unprinted
from chemextract.engines.interface import Answer, Crop
from chemextract.engines.second_opinion import SURE, batches
from chemextract.errors import ChemExtractError, NoStructureError, NotationError
from chemextract.pages.recognition import describe_structure, shows_molecule
from chemextract.parallel import in_parallel
from chemextract.vision.ink import LEAST_CONTRAST

PDF_SCALE = 200 / 72  # pixels a point; both publishers render pages at 200 dpi
LARGEST_PX = 2048
UNCALIBRATED_CAP = 0.8  # a decoder's own probability is no measure of accuracy, so it never counts as sure
SUSPECT_CAP = 0.4  # for a reading with a label that means nothing, or that is at odds with the text


@dataclass(frozen=True)
class Caption:
    text: str
    probability: float  # of the whole text, by the decoder
    finished: bool  # false if the limit on tokens cut it short
    crowded: bool = False  # true if the image has more text than the network takes in
    printed: str = ""  # the text that OCR found


class Captioner(Protocol):
    batch_size: int
    colour: bool  # whether `prepare` wants RGB

    def prepare(self, pixels: Pixels) -> Any:
        """The part of the work that needs no network."""

    def caption(self, prepared: Sequence[Any]) -> list[Caption]: ...

    def parse(self, text: str) -> tuple[Structure, Table]: ...


class Calibration(BaseModel):
    """A logistic curve from the decoder's log-odds to the chance of being right."""

    slope: float
    intercept: float
    ceiling: float = 1.0  # the accuracy of the likeliest answers seen; above it, the curve would be a guess

    @classmethod
    def load(cls, folder: Path) -> "Calibration | None":
        path = folder / "calibration.json"
        return cls.model_validate_json(path.read_bytes()) if path.exists() else None

    def save(self, folder: Path) -> None:
        (folder / "calibration.json").write_text(self.model_dump_json(), encoding="utf-8")

    def __call__(self, probability: float) -> float:
        return min((1 + math.tanh((self.slope * log_odds(probability) + self.intercept) / 2)) / 2, self.ceiling)


def log_odds(probability: float) -> float:
    return math.log(max(probability, 1e-12) / max(1 - probability, 1e-4))


class CaptionEngine:
    def __init__(self, name: str, reader: Captioner, calibration: Calibration | None = None) -> None:
        self.name, self.reader, self.calibration = name, reader, calibration
        self.batch_size = reader.batch_size
        self._network = threading.Lock()  # one batch fills the device

    def read(self, crops: Iterable[Crop]) -> Iterator[Answer]:
        for batch in batches(crops, self.batch_size):
            for crop, caption in zip(batch, self.captions(batch), strict=True):
                try:
                    yield self._result(crop, caption) if isinstance(caption, Caption) else caption
                except ChemExtractError as error:
                    yield error

    def captions(self, crops: Sequence[Crop]) -> list[Caption | ChemExtractError]:
        prepared = list(in_parallel(self._prepared, crops))
        usable = [item for item in prepared if not isinstance(item, ChemExtractError)]
        with self._network:
            captions = iter(self.reader.caption(usable) if usable else [])
        return [item if isinstance(item, ChemExtractError) else next(captions) for item in prepared]

    def _prepared(self, crop: Crop) -> Any:
        try:
            with crop() as (page, box):
                scale = min(1 if page.is_image else PDF_SCALE, LARGEST_PX / max(box[2] - box[0], box[3] - box[1]))
                pixels = page.render(box, scale, colour=self.reader.colour)[0]
        except ChemExtractError as error:
            return error
        if (pixels.max((0, 1)) - pixels.min((0, 1))).max() < LEAST_CONTRAST:
            return NoStructureError("no chemical structure was found")
        return self.reader.prepare(pixels)

    def _result(self, crop: Crop, caption: Caption) -> EngineRecognition:
        if not caption.finished:
            raise NoStructureError(f"{self.name} reached its limit on tokens before the structure ended")
        try:
            structure, table = self.reader.parse(caption.text)
            cxsmiles = write_cxsmiles(structure).text
        except NotationError as error:
            raise NoStructureError(f"{self.name} wrote no valid structure: {error}") from error
        if caption.probability < SURE:  # a decoder writes some molecule for any picture
            with crop() as (page, box):
                if not shows_molecule(page, box):
                    raise NoStructureError("no chemical structure was found")
        if self.calibration:
            confidence, warnings = self.calibration(caption.probability), []
        else:
            confidence = min(caption.probability, UNCALIBRATED_CAP)
            warnings = ["these weights are not calibrated, so the confidence is only the decoder's own"]
        faults = [f"the label {label} was not understood" for label in unknown_labels(structure)]
        faults += [f"the image has more text than {self.name} takes in, and the end was left out"] * caption.crowded
        faults += [f"OCR did not find {value!r} in the image" for value in unprinted(table, caption.printed)]
        confidence = min(confidence, SUSPECT_CAP) if faults else confidence
        result = describe_structure(structure, cxsmiles, confidence, warnings + faults)
        claim = claim_text(cxsmiles, table, confidence if confidence < SURE else None) if table else None
        return EngineRecognition(**result.model_dump(), substituents=table, claim=claim)
