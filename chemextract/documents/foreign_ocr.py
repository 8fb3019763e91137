"""RapidOCR, for scripts that the bundled line network does not know. A page takes it several seconds."""

import threading
from functools import cache
from typing import Any

import cv2

from chemextract.documents.page import Pixels, Word

LONG_SIDE_PX = 1700  # 10 pt type on a whole page is then about 21 px high
_ENGINE = threading.Lock()  # it keeps settings between calls, uses every core, and needs several hundred megabytes


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical", "Global.use_cls": False, "Rec.rec_batch_num": 1})


def read_foreign(grey: Pixels, scale: float) -> list[Word]:
    """One `Word` for each line of text. `grey` shows a page at `scale` pixels a unit."""
    shrink = min(LONG_SIDE_PX / max(grey.shape), 1.0)
    pixels = cv2.cvtColor(
        cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA), cv2.COLOR_GRAY2RGB
    )
    with _ENGINE:
        result = _engine()(pixels)
    if not getattr(result, "txts", None):
        return []
    boxes = [(*corners.min(0).tolist(), *corners.max(0).tolist()) for corners in result.boxes / (scale * shrink)]
    return [Word(text, box, line) for line, (text, box) in enumerate(zip(result.txts, boxes, strict=True))]
