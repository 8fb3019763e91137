"""Parses one page."""

import re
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
PARAGRAPH_GAP = 0.7  # line heights


def parse_page(page: Page, ocr: bool = True) -> ParsedPage:
    drawings, unread = find_drawings(page, detect_regions(page))
    result = ParsedPage(number=page.number, width=round(page.width, 1), height=round(page.height, 1))
    result.warnings = [f"the drawing at {[round(edge) for edge in box]} could not be read" for box in unread]
    words = page.words()
    if words is None:
        words = recognise_words(page, [drawing.box for drawing in drawings]) if ocr else []
    words = [word for word in words if not any(_is_atom_label(word, drawing) for drawing in drawings)]
    numbers, lines = compound_numbers(drawings, words), _lines(words)
    # Ids follow the order of the drawings alone, so that they are the same with and without the page's text.
    ids = {}
    for index in reading_order([drawing.box for drawing in drawings]):
        ids[index] = f"m{len(ids) + 1}"
        fields = recognition_of(drawings[index]).model_dump()
        result.molecules.append(Molecule(id=ids[index], bbox=drawings[index].box, label=numbers[index], **fields))
    previous: Word | None = None
    for index in reading_order([drawing.box for drawing in drawings] + [line.box for line in lines]):
        line = lines[index - len(drawings)] if index >= len(drawings) else None
        if line is None:
            result.order.append(ids[index])
        elif previous and _continues(previous.box, line.box):
            block = result.text[-1]
            result.text[-1] = TextBlock(text=f"{block.text} {line.text}", bbox=union([block.bbox, line.box]))
        else:
            result.order.append(len(result.text))
            result.text.append(TextBlock(text=line.text, bbox=line.box))
        previous = line
    return result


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
