"""Parses one page."""

import re
from collections.abc import Callable
from itertools import groupby

from chemextract.documents import Box, Page, Word
from chemextract.documents.ocr import recognise_words
from chemextract.pages.boxes import grown, share_inside, union
from chemextract.pages.compound_numbers import compound_numbers
from chemextract.pages.drawings import Drawing, find_drawings
from chemextract.pages.reading_order import reading_order
from chemextract.pages.recognition import recognition_of
from chemextract.pages.regions import detect_regions
from chemextract.results import Molecule, ParsedPage, TextBlock

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
UNREAD = "\0"  # the text of a line that stands for a drawing that could not be read; real lines have no controls
PARAGRAPH_GAP = 0.7  # line heights


def parse_page(page: Page, ocr: bool = True) -> ParsedPage:
    result = ParsedPage(number=page.number, width=round(page.width, 1), height=round(page.height, 1))
    previous: Molecule | Word | None = None
    for item in page_items(page, ocr):
        if isinstance(item, Molecule):
            result.molecules.append(item)
            result.order.append(item.id)
        elif item.text == UNREAD:
            result.warnings.append(f"the drawing at {[round(edge) for edge in item.box]} could not be read")
            continue
        elif isinstance(previous, Word) and _continues(previous.box, item.box):
            block = result.text[-1]
            result.text[-1] = TextBlock(text=f"{block.text} {item.text}", bbox=union([block.bbox, item.box]))
        else:
            result.order.append(len(result.text))
            result.text.append(TextBlock(text=item.text, bbox=item.box))
        previous = item
    result.molecules.sort(key=lambda molecule: int(molecule.id[1:]))
    return result


def page_items(
    page: Page, ocr: bool, trust_scans: bool = True, ignore: Callable[[Word], bool] = lambda _: False
) -> list[Molecule | Word]:
    """The molecules and the lines of text in reading order. `ignore` leaves lines out."""
    drawings, unread = find_drawings(page, detect_regions(page))
    words = page.words() if trust_scans else page.typeset_words() or None
    if words is None:
        words = recognise_words(page, [drawing.box for drawing in drawings]) if ocr else []
    words = [word for word in words if not any(_is_atom_label(word, drawing) for drawing in drawings)]
    numbers, lines = compound_numbers(drawings, words), [line for line in _lines(words) if not ignore(line)]
    lines += [Word(UNREAD, box, 0) for box in unread]
    # Ids follow the order of the drawings alone, so that they are the same with and without the page's text.
    molecules = [
        Molecule(id=f"m{rank}", bbox=drawings[k].box, label=numbers[k], **recognition_of(drawings[k]).model_dump())
        for rank, k in enumerate(reading_order([drawing.box for drawing in drawings]), 1)
    ]
    items: list[Molecule | Word] = [*molecules, *lines]
    order = reading_order([molecule.bbox for molecule in molecules] + [line.box for line in lines])
    return [items[k] for k in order]


def _is_atom_label(word: Word, drawing: Drawing) -> bool:
    if share_inside(word.box, grown(drawing.box, 0.4 * drawing.bond_length)) < 0.7:
        return False
    return any(max(share_inside(word.box, box), share_inside(box, word.box)) > 0.4 for box in drawing.label_boxes)


def _lines(words: list[Word]) -> list[Word]:
    """Some text layers run a line across both columns, so a wide gap ends one too."""
    runs: list[list[Word]] = []
    for _, line in groupby(words, key=lambda word: word.line):
        runs.append([])
        for word in line:
            if runs[-1] and word.box[0] - runs[-1][-1].box[2] > 1.5 * (word.box[3] - word.box[1]):
                runs.append([])
            runs[-1].append(word)
    lines = (
        Word(CONTROL.sub("", " ".join(word.text for word in run)), union(word.box for word in run), 0) for run in runs
    )
    return [line for line in lines if line.text.strip()]


def _continues(above: Box, below: Box) -> bool:
    height = min(above[3] - above[1], below[3] - below[1])
    same_line = abs(below[3] - above[3]) < 0.5 * height and -height < below[0] - above[2] < height
    return same_line or (
        -height < below[1] - above[3] < PARAGRAPH_GAP * height and below[0] < above[2] and above[0] < below[2]
    )
