"""Has a second engine reread the drawings that the first is unsure of."""

from collections.abc import Iterable, Iterator
from itertools import islice, tee
from typing import TypeVar

from rdkit import Chem, rdBase

from chemextract.chem import read_cxsmiles, write_cxsmiles
from chemextract.engines.interface import Answer, Crop, Engine
from chemextract.results import Recognition

Item = TypeVar("Item")
SURE = 0.9  # a reading with less confidence is reread


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def identity(cxsmiles: str) -> str:
    """Equal for two spellings of one structure."""
    with rdBase.BlockLogs():
        mol = None if "*" in cxsmiles or "|" in cxsmiles else Chem.MolFromSmiles(cxsmiles)
        return (mol and Chem.MolToInchi(mol)) or write_cxsmiles(read_cxsmiles(cxsmiles)).text


class SecondOpinion:
    """The answer is always the first engine's. The second can add a warning and lower the confidence."""

    def __init__(self, first: Engine, second: Engine) -> None:
        self.first, self.second = first, second
        self.name, self.batch_size = first.name, max(first.batch_size, second.batch_size)

    def read(self, crops: Iterable[Crop]) -> Iterator[Answer]:
        crops, again = tee(crops)
        for batch in batches(zip(again, self.first.read(crops), strict=True), self.second.batch_size):
            yield from self.reviewed([crop for crop, _ in batch], [answer for _, answer in batch])

    def reviewed(self, crops: list[Crop], answers: list[Answer]) -> list[Answer]:
        unsure = {k: a for k, a in enumerate(answers) if isinstance(a, Recognition) and a.confidence < SURE}
        others = dict(zip(unsure, self.second.read(crops[k] for k in unsure), strict=True))
        return [self._compared(unsure[k], others[k]) if k in unsure else answer for k, answer in enumerate(answers)]

    def _compared(self, answer: Recognition, other: Answer) -> Recognition:
        if not isinstance(other, Recognition):
            warning, confidence = f"{self.second.name} gave no second opinion: {other}", answer.confidence
        elif identity(answer.cxsmiles) == identity(other.cxsmiles):
            return answer
        else:
            warning = f"{self.second.name} disagrees: it reads {other.cxsmiles} (confidence {other.confidence:.2f})"
            # The chance that the first is right, given that they cannot both be.
            confidence = answer.confidence * (1 - other.confidence) / (1 - answer.confidence * other.confidence)
        return answer.model_copy(update={"warnings": [*answer.warnings, warning], "confidence": round(confidence, 3)})
