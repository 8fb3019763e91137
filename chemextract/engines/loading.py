"""From a name to a model that is ready to run. Nothing here falls back to another model."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from chemextract.documents import Page
from chemextract.engines import verification
from chemextract.engines.captioning import Calibration, CaptionEngine
from chemextract.engines.checkpoints import is_own, locate, require
from chemextract.engines.choices import DETECTORS, OCRS, Choice, EngineError
from chemextract.engines.interface import Engine, GraphEngine
from chemextract.engines.second_opinion import SecondOpinion
from chemextract.pages.regions import detect_regions
from chemextract.vision.detector import Detection

LIBRARIES = {
    "molparser": ("torch", "transformers", "timm"),
    "markushgrapher": ("torch", "transformers", "timm", "sentencepiece"),
    "chemicalocr": ("torch", "torchvision", "transformers"),
    "moldet": (),
}
_LOADING = threading.RLock()  # two tool calls at once must not load the same gigabytes twice


def load_engine(name: str = "graph", second_opinion: str | None = None) -> Engine:
    choice = Choice.parse(name)
    if second_opinion is not None:
        if Choice.parse(second_opinion) == choice:
            raise EngineError("the second opinion must come from another engine, or from other weights")
        return SecondOpinion(load_engine(name), load_engine(second_opinion))
    return GraphEngine() if choice.kind == "graph" else _trusted(choice)


def load_detector(name: str = "bundled") -> Callable[[Page], list[Detection]]:
    choice = Choice.parse(name, DETECTORS)
    return detect_regions if choice.kind == "bundled" else _trusted(choice)


def check(choice: Choice) -> list[verification.Trial]:
    """Shows the known drawings to any model, whether or not it has passed before."""
    if choice.kind == "graph":
        return verification.trials("graph", GraphEngine())
    folder = _folder(choice)
    return verification.run(choice.kind, folder, _built(choice.kind, folder))


def _folder(choice: Choice) -> Path:
    require(choice.kind, *LIBRARIES[choice.kind])
    return locate(choice).resolve()


def _trusted(choice: Choice) -> Any:
    with _LOADING:
        folder = _folder(choice)
        model = _built(choice.kind, folder)
        if not is_own(folder):
            verification.insist(choice.kind, folder, model)
        return model


def _ocr(name: str) -> Any:
    from chemextract.engines.markushgrapher.cells import bundled_ocr

    chosen = Choice.parse("chemicalocr", OCRS)  # the user's variable overrides what the checkpoint asks for
    choice = chosen if chosen.weights else Choice.parse(name, OCRS)
    return bundled_ocr if choice.kind == "bundled" else _trusted(choice)


@cache
def _built(kind: str, folder: Path) -> Any:
    try:
        if kind == "molparser":
            from chemextract.engines.molparser.reader import MolParserReader

            return CaptionEngine(kind, MolParserReader.load(folder), Calibration.load(folder))
        if kind == "markushgrapher":
            from chemextract.engines.markushgrapher.reader import MarkushReader

            return CaptionEngine(kind, MarkushReader.load(folder, _ocr), Calibration.load(folder))
        if kind == "chemicalocr":
            from chemextract.engines.markushgrapher.chemical_ocr import ChemicalOcr

            return ChemicalOcr.load(folder)
        from chemextract.engines.moldet import MolDet

        return MolDet.load(folder)
    except (OSError, KeyError, TypeError, ValueError, RuntimeError) as error:  # how the libraries report a bad file
        reason = f"it has no {error}" if isinstance(error, KeyError) else " ".join(str(error).split())[:300]
        raise EngineError(f"{folder} does not hold weights that {kind} can load: {reason}") from error
