"""Text from pixels, for pages with no text layer."""

import threading
from collections.abc import Iterable
from functools import cache
from typing import Any

from chemextract.documents.page import Box, Page, Word

LONG_SIDE_PX = 1700  # 10 pt type on a whole page is then about 21 px high
_ENGINE = threading.Lock()  # it keeps settings between calls, uses every core, and needs several hundred megabytes


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical", "Global.use_cls": False, "Rec.rec_batch_num": 1})


def recognise_words(page: Page, skip: Iterable[Box] = ()) -> list[Word]:
    """One `Word` for each line of text. What lies in the boxes of `skip` is not read."""
    scale = LONG_SIDE_PX / max(page.width, page.height)
    scale = min(scale, 1.0) if page.is_image else scale
    pixels = page.render(page.box, scale, colour=True)[0].copy()
    for box in skip:
        x0, y0, x1, y1 = (max(round(edge * scale), 0) for edge in box)
        pixels[y0:y1, x0:x1] = 255
    if pixels.min() == pixels.max() or min(pixels.shape[:2]) < 8:
        return []
    with _ENGINE:
        result = _engine()(pixels)
    if not getattr(result, "txts", None):
        return []
    boxes = [(*(corners.min(0) / scale).tolist(), *(corners.max(0) / scale).tolist()) for corners in result.boxes]
    return [Word(text, box, line) for line, (text, box) in enumerate(zip(result.txts, boxes, strict=True))]
