"""How an engine is named. The command line imports this before anything heavy."""

import os
from dataclasses import dataclass
from typing import Literal, get_args

from chemextract.errors import ChemExtractError

EngineName = Literal["graph", "molparser", "markushgrapher"]
ENGINES: tuple[str, ...] = get_args(EngineName)
DETECTORS = ("bundled", "moldet")
OCRS = ("bundled", "chemicalocr")


class EngineError(ChemExtractError):
    """An engine cannot run: its libraries or weights are missing, or the weights are refused."""


@dataclass(frozen=True)
class Choice:
    """`NAME` or `NAME:WEIGHTS`. The first of each list of names is bundled and takes no weights."""

    kind: str
    weights: str | None

    @classmethod
    def parse(cls, text: str, kinds: tuple[str, ...] = ENGINES) -> "Choice":
        kind, _, weights = text.partition(":")
        if kind not in kinds:
            raise EngineError(f"{kind!r} is not one of {', '.join(kinds)}")
        if kind == kinds[0] and weights:
            raise EngineError(f"{kind} takes no weights")
        return cls(kind, None if kind == kinds[0] else weights or os.environ.get(weights_variable(kind)) or None)


def weights_variable(kind: str) -> str:
    return f"CHEMEXTRACT_{kind.upper()}"
