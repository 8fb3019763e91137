"""Text with its place in the image, which is what OCR gives the layout encoder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from chemextract.chem.formula import FLAT
from chemextract.documents import Box
from chemextract.documents.image import ImagePage
from chemextract.documents.page import Pixels
from chemextract.pages.drawings import find_drawings
from chemextract.pages.lettering import recognise_words
from chemextract.pages.regions import detect_regions
from chemextract.parallel import in_parallel


@dataclass(frozen=True)
class Cell:
    text: str
    box: Box  # as shares of the square's side


Ocr = Callable[[Sequence[Pixels]], list[list[Cell]]]  # of square RGB images


def bundled_ocr(views: Sequence[Pixels]) -> list[list[Cell]]:
    """With no weights to fetch: the labels that the graph engine finds, and page OCR for the rest."""
    return list(in_parallel(_cells, views))


def _cells(view: Pixels) -> list[Cell]:
    page = ImagePage(view)
    drawings, _ = find_drawings(page, detect_regions(page))
    found = [(word.text, word.box) for word in recognise_words(page, [drawing.box for drawing in drawings])]
    for drawing in drawings:
        assembly = drawing.reading.assembly
        labels = [mark.text for mark in assembly.figure.marks if mark.text] + assembly.used_texts
        found += zip((label.best for label in labels), drawing.label_boxes, strict=True)
    side = len(view)
    return [Cell(text.translate(FLAT), (a / side, b / side, c / side, d / side)) for text, (a, b, c, d) in found]
