"""Text from pixels, for pages with no text layer."""

import threading
from collections.abc import Iterable
from functools import cache
from typing import Any

import cv2
import numpy as np

from chemextract.documents.page import Box, Page, Pixels, Word

LONG_SIDE_PX = 1700  # 10 pt type on a whole page is then about 21 px high
GUTTER_INK = 0.45  # of a text column's
GUTTER_WIDTH = (0.012, 0.06)  # of the page's
_ENGINE = threading.Lock()  # it keeps settings between calls, uses every core, and needs several hundred megabytes


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical", "Global.use_cls": False, "Rec.rec_batch_num": 1})


def _erase_gutter(pixels: Pixels) -> None:
    """The line numbers between a patent's columns would join both columns' lines into one."""
    width = pixels.shape[1]
    ink = np.convolve((pixels[..., 1] < 128).sum(0), np.ones(5), "same")
    sparse = ink < GUTTER_INK * np.median(ink[width // 5 : -width // 5]) if width > 100 else np.zeros(width, bool)
    left = right = (
        width // 2 + int(np.argmin(ink[width // 2 - width // 50 : width // 2 + width // 50 + 1])) - width // 50
    )
    while left > 0 and sparse[left - 1]:
        left -= 1
    while right < width and sparse[right]:
        right += 1
    if not GUTTER_WIDTH[0] < (right - left) / width < GUTTER_WIDTH[1]:
        return
    # Only what stands clear of both columns goes; a heading that crosses the gutter stays.
    count, _, boxes, _ = cv2.connectedComponentsWithStats(
        cv2.dilate((pixels[:, left:right, 1] < 160).astype(np.uint8), np.ones((3, 5), np.uint8))
    )
    for x, y, wide, high, _ in boxes[1:count]:
        if x > 0 and x + wide < right - left:
            pixels[y : y + high, left + x : left + x + wide] = 255


def recognise_words(page: Page, skip: Iterable[Box] = ()) -> list[Word]:
    """One `Word` for each line of text. What lies in the boxes of `skip` is not read."""
    scale = LONG_SIDE_PX / max(page.width, page.height)
    scale = min(scale, 1.0) if page.is_image else scale
    pixels = page.render(page.box, scale, colour=True)[0].copy()
    for box in skip:
        x0, y0, x1, y1 = (max(round(edge * scale), 0) for edge in box)
        pixels[y0:y1, x0:x1] = 255
    _erase_gutter(pixels)
    if pixels.min() == pixels.max() or min(pixels.shape[:2]) < 8:
        return []
    with _ENGINE:
        result = _engine()(pixels)
    if not getattr(result, "txts", None):
        return []
    boxes = [(*(corners.min(0) / scale).tolist(), *(corners.max(0) / scale).tolist()) for corners in result.boxes]
    return [Word(text, box, line) for line, (text, box) in enumerate(zip(result.txts, boxes, strict=True))]
