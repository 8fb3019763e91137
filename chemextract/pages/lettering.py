"""Text from pixels, for pages with no text layer."""

import re
from collections.abc import Iterable

import cv2
import numpy as np

from chemextract.documents import Box, Page, Word
from chemextract.documents.foreign_ocr import read_foreign
from chemextract.vision.glyphs import blob_boxes
from chemextract.vision.ink import INKED, Ink, darker_than, to_ink
from chemextract.vision.layout import find_layout
from chemextract.vision.lines import TextLine, read_lines
from chemextract.vision.vocabulary import FOREIGN

LONG_SIDE_PX = 2400  # 10 pt type on a whole page is then about 30 px high
TALL_LETTER = 0.68  # font sizes
LEGIBLE = 0.5  # a line less certain than this is a speck, part of a picture, or in another script
SPECK_LENGTH = 3  # line heights; anything longer is text, however badly it reads
FOREIGN_SHARE = 0.12  # of the text's length; above it, the page is not in the Latin script
LINE_NUMBER = re.compile(r"(?<![\d.,/-])[1-6]?[05oO](?![\w.,/-])|(?<=[;,.-])[1-6][05]$")
GUTTER_INK = 0.45  # of a text column's
GUTTER_WIDTH = (0.012, 0.06)  # of the page's


def recognise_words(page: Page, skip: Iterable[Box] = ()) -> list[Word]:
    """One `Word` for each line of text. What lies in the boxes of `skip` is not read."""
    scale = LONG_SIDE_PX / max(page.width, page.height)
    scale = min(scale, 1.0) if page.is_image else scale
    ink = to_ink(page.render(page.box, scale)[0])
    erase(ink, np.array(list(skip)) * scale)
    _erase_gutter(ink)
    x, y, width, height = cv2.boundingRect(darker_than(ink, INKED))
    if min(width, height) < 6:
        return []
    inked = ink[y : y + height, x : x + width]
    lines = read_lines(ink, find_layout(inked, font_size(inked)).lines + np.array([x, y, x, y], np.float32))
    lines = _clear_of_line_numbers(lines, ink)
    if is_foreign(lines):
        return read_foreign(255 - ink, scale)
    # A smudged line stays, garbled: with it gone, the rest of a claim would read as if it were whole.
    kept = (line for line in lines if line.certainty > LEGIBLE or _length(line) > SPECK_LENGTH)
    return [Word(line.text, tuple((line.box / scale).tolist()), number) for number, line in enumerate(kept)]


def erase(ink: Ink, boxes: np.ndarray) -> None:
    for x0, y0, x1, y1 in boxes.reshape(-1, 4).round().clip(0).astype(int):
        ink[y0:y1, x0:x1] = 0


def font_size(ink: Ink) -> float:
    """In pixels, from the height of the taller letters."""
    blobs = blob_boxes(ink)
    widths, heights = (blobs[:, 2:] - blobs[:, :2]).T
    letters = heights[(heights > 4) & (widths > 0.25 * heights) & (widths < 3 * heights)]
    letters = letters[letters < 2.2 * np.median(letters)] if len(letters) else np.array([len(ink) / 20 + 6])
    return float(np.percentile(letters, 80)) / TALL_LETTER


def _length(line: TextLine) -> float:
    return float((line.box[2] - line.box[0]) / (line.box[3] - line.box[1]))


def is_foreign(lines: list[TextLine]) -> bool:
    lengths = np.array([_length(line) for line in lines])
    strange = np.array([FOREIGN in line.text or line.certainty < LEGIBLE for line in lines], bool)
    return bool(lengths[strange & (lengths > SPECK_LENGTH)].sum() > max(FOREIGN_SHARE * lengths.sum(), 8))


def _clear_of_line_numbers(lines: list[TextLine], ink: Ink) -> list[TextLine]:
    """Where a column is half empty, the gutter shows by the numbers that stand alone in it."""
    middle = ink.shape[1] / 2
    fives = [line.box for line in lines if re.fullmatch("[1-6][05]", line.text)]
    fives = [box for box in fives if abs((box[0] + box[2]) / 2 - middle) < GUTTER_WIDTH[1] * middle]
    if len(fives) < 2:
        return lines
    (left, _, right, _), slack = np.median(fives, 0), float(fives[0][3] - fives[0][1]) / 6
    kept, pieces = [], []
    for line in lines:
        x0, y0, x1, y1 = line.box
        if x1 < left + slack or x0 > right - slack or not LINE_NUMBER.search(line.text):
            kept.append(line)
        else:
            sides = ((x0, y0, left - 2 * slack, y1), (right + 2 * slack, y0, x1, y1))
            pieces += [box for box in sides if box[2] - box[0] > 3 * slack]
    return kept + read_lines(ink, np.array(pieces, np.float32).reshape(-1, 4))


def _erase_gutter(ink: Ink) -> None:
    """The line numbers between a patent's columns would join both columns' lines into one."""
    width = ink.shape[1]
    if width < 100:
        return
    profile = np.convolve(np.count_nonzero(ink > 127, axis=0), np.ones(7), "same")
    sparse = profile < GUTTER_INK * np.median(profile[width // 5 : -width // 5])
    start = width // 2 - width // 50
    left = right = start + int(np.argmin(profile[start : width - start + 1]))
    while left > 0 and sparse[left - 1]:
        left -= 1
    while right < width and sparse[right]:
        right += 1
    if not GUTTER_WIDTH[0] < (right - left) / width < GUTTER_WIDTH[1]:
        return
    # Only what stands clear of both columns goes; a heading that crosses the gutter stays.
    blobs = blob_boxes(np.asarray(cv2.dilate(ink[:, left:right], np.ones((3, 7), np.uint8)), np.uint8))
    erase(ink[:, left:right], blobs[(blobs[:, 0] > 0) & (blobs[:, 2] < right - left)])
