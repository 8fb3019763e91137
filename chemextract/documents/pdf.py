"""PDF files."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
import pymupdf

from chemextract.documents.page import Box, Document, Page, Pixels, Word
from chemextract.errors import InputError

TAIL_BYTES = 2048  # a whole PDF has its end marker within this many bytes of its end
STAMP_CHARACTERS = 200  # a scan may carry this much text, such as a download stamp, and still have no text layer
_MUPDF = threading.RLock()  # PyMuPDF is not thread-safe

pymupdf.TOOLS.mupdf_display_errors(False)  # it would print them on standard output, among the results


@contextmanager
def _mupdf(what: str) -> Iterator[None]:
    with _MUPDF:
        try:
            yield
        except (RuntimeError, pymupdf.mupdf.FzErrorBase) as error:
            raise InputError(f"{what} is damaged: {error}") from error


class PdfDocument(Document):
    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - TAIL_BYTES, 0))
            ends_properly = b"%%EOF" in file.read()
        with _mupdf(path.name if ends_properly else f"{path.name} is truncated, so it"):
            self._pdf = pymupdf.open(path, filetype="pdf")
            if self._pdf.needs_pass:
                raise InputError(f"{path.name} is encrypted; save a copy without the password")
            if self._pdf.is_repaired and not ends_properly:
                raise InputError(f"{path.name} is truncated: the end of the PDF is missing; download it again")
            self.page_count = self._pdf.page_count
        if not self.page_count:
            raise InputError(f"{path.name} is damaged: it has no pages")

    def _page(self, number: int) -> Page:
        with _mupdf(f"page {number}"):
            return PdfPage(self._pdf[number - 1], number)

    def close(self) -> None:
        with _MUPDF:
            self._pdf.close()


class PdfPage(Page):
    is_image = False

    def __init__(self, page: pymupdf.Page, number: int) -> None:
        self._page, self.number = page, number
        self.width, self.height = page.rect.width, page.rect.height

    def __del__(self) -> None:
        with _MUPDF:  # dropping these calls into MuPDF too
            self.__dict__.clear()

    @cached_property
    def _drawing(self) -> pymupdf.DisplayList:
        pymupdf.TOOLS.store_shrink(50)  # decoded scans would otherwise pile up, page after page
        return self._page.get_displaylist()

    def render(self, box: Box, scale: float, colour: bool = False) -> tuple[Pixels, tuple[float, float]]:
        with _mupdf(f"page {self.number}"):
            space = pymupdf.csRGB if colour else pymupdf.csGRAY
            pixmap = self._drawing.get_pixmap(pymupdf.Matrix(scale, scale), space, False, pymupdf.Rect(box))
            pixels = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, pixmap.n)
            corner = pixmap.x / scale, pixmap.y / scale
            del pixmap
        return (pixels if colour else pixels[..., 0]), corner

    def words(self) -> list[Word] | None:
        return self._words

    def typeset_words(self) -> list[Word]:
        return [] if self._is_scan else self._words or []

    @cached_property
    def _words(self) -> list[Word] | None:
        with _mupdf(f"page {self.number}"):
            flags = pymupdf.TEXT_MEDIABOX_CLIP  # and so ligatures are spelled out
            rows, turn = self._page.get_text("words", flags=flags), self._page.rotation_matrix
            text = "".join(row[4] for row in rows)
            if not text or text.count("\ufffd") > len(text) / 3 or (len(text) < STAMP_CHARACTERS and self._is_scan):
                return None
            turned = [tuple(pymupdf.Rect(row[:4]) * turn) if self._page.rotation else row[:4] for row in rows]
        return [Word(row[4], box, row[5] * 10_000 + row[6]) for row, box in zip(rows, turned, strict=True)]

    @cached_property
    def _is_scan(self) -> bool:
        with _mupdf(f"page {self.number}"):
            covered = sum(
                abs(pymupdf.Rect(box)) for kind, box in self._page.get_bboxlog() if "image" in kind or "imgmask" in kind
            )
        return bool(covered > 0.3 * self.width * self.height)
