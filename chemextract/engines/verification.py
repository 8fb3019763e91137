"""Shows a model drawings with known answers. A loader that guessed wrongly then fails here, not in a result."""

import hashlib
import json
from dataclasses import dataclass
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from chemextract.documents import Box, Page
from chemextract.documents.image import ImagePage
from chemextract.engines.checkpoints import remember, state_folder
from chemextract.engines.choices import EngineError
from chemextract.engines.images import framed
from chemextract.engines.interface import crop_of
from chemextract.engines.second_opinion import identity
from chemextract.pages.boxes import area, intersection, union
from chemextract.results import Recognition

ALLOWED_MISSES = 1  # a sound model can slip once; a wrongly loaded one gets hardly any right
PAGE_PX = (1700, 2200)  # US Letter at 200 dpi
PAGE_SCALE = 0.7  # a bond of the known drawings is then as long as in print


@dataclass(frozen=True)
class Trial:
    drawing: str
    expected: str
    found: str
    right: bool


def passed(results: list[Trial]) -> bool:
    return sum(not trial.right for trial in results) <= ALLOWED_MISSES


def insist(kind: str, folder: Path, model: Any) -> None:
    """Raises unless these very files have passed, now or before."""
    if _stamp(kind, folder).exists() or passed(results := run(kind, folder, model)):
        return
    wrong = [trial for trial in results if not trial.right]
    raise EngineError(
        f"the weights in {folder} are refused: {kind} got {len(wrong)} of {len(results)} known drawings wrong "
        f"({wrong[0].drawing} gave {wrong[0].found[:80]!r}, not {wrong[0].expected!r}). Either the files are "
        "damaged, or they differ from what this loader expects. `chemextract models check` shows every answer"
    )


def run(kind: str, folder: Path, model: Any) -> list[Trial]:
    results = trials(kind, model)
    if passed(results):
        remember(_stamp(kind, folder), str(folder))
    else:
        _stamp(kind, folder).unlink(missing_ok=True)
    return results


def trials(kind: str, model: Any) -> list[Trial]:
    trial = {"moldet": _detection, "chemicalocr": _text}.get(kind, _structure)
    return [trial(model, known, _page(known["image"])) for known in known_drawings()]


def known_drawings() -> list[dict[str, Any]]:
    return json.loads(files("chemextract.engines.known").joinpath("answers.json").read_text(encoding="utf-8"))


def _page(name: str) -> Page:
    data = np.frombuffer(files("chemextract.engines.known").joinpath(name).read_bytes(), np.uint8)
    return ImagePage(np.asarray(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE), np.uint8))


def _structure(engine: Any, known: dict[str, Any], page: Page) -> Trial:
    (answer,) = engine.read([crop_of(page)])
    if not isinstance(answer, Recognition):
        return Trial(known["image"], known["cxsmiles"], str(answer), False)
    return Trial(
        known["image"], known["cxsmiles"], answer.cxsmiles, identity(answer.cxsmiles) == identity(known["cxsmiles"])
    )


def _text(ocr: Any, known: dict[str, Any], page: Page) -> Trial:
    """Each label must be found, and where there is ink."""
    view = framed(page.render(page.box, 1, colour=True)[0])
    (cells,) = ocr([view])
    boxes = [np.multiply(cell.box, len(view)).astype(int) for cell in cells]
    inked = [(view[y0:y1, x0:x1] < 128).any() for x0, y0, x1, y1 in boxes]
    found = sorted(cell.text.replace(" ", "") for cell, placed in zip(cells, inked, strict=True) if placed)
    return Trial(known["image"], " ".join(known["labels"]), " ".join(found), set(known["labels"]) <= set(found))


def _detection(detector: Any, known: dict[str, Any], page: Page) -> Trial:
    """The drawing, off centre on an empty page, must give one box that fits it."""
    drawing, sheet = page.render(page.box, PAGE_SCALE)[0], np.full(PAGE_PX[::-1], 255, np.uint8)
    sheet[500 : 500 + drawing.shape[0], 900 : 900 + drawing.shape[1]] = drawing
    x, y, width, height = cv2.boundingRect((sheet < 128).astype(np.uint8))
    truth: Box = (x, y, x + width, y + height)
    boxes = [found.box for found in detector(ImagePage(sheet))]
    right = len(boxes) == 1 and area(intersection(boxes[0], truth)) > 0.5 * area(union([boxes[0], truth]))
    return Trial(known["image"], str([list(truth)]), str([[round(edge) for edge in box] for box in boxes]), right)


def _stamp(kind: str, folder: Path) -> Path:
    """Other files, or another version of the loader, are checked afresh."""
    listing = [(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in sorted(folder.iterdir()) if f.is_file()]
    digest = hashlib.sha256(repr((kind, version("chemextract"), listing)).encode())
    return state_folder() / f"passed-{digest.hexdigest()[:32]}"
