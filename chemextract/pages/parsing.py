"""Parses one page."""

from collections.abc import Callable

from chemextract.documents import Box, Page, Word
from chemextract.pages.boxes import share_inside, union
from chemextract.pages.contents import Detector, contents_of
from chemextract.pages.drawings import Drawing, find_drawings
from chemextract.pages.lettering import recognise_words
from chemextract.pages.reading_order import reading_order
from chemextract.pages.regions import detect_regions
from chemextract.pages.surroundings import surroundings
from chemextract.results import Molecule, ParsedPage, TextBlock
from chemextract.vision.vocabulary import FOREIGN

UNREAD = "\0"  # the text of a line that stands for a drawing that could not be read; real lines have no controls
PARAGRAPH_GAP = 0.7  # line heights


def parse_page(page: Page, ocr: bool = True, detector: Detector = detect_regions) -> ParsedPage:
    result = ParsedPage(number=page.number, width=round(page.width, 1), height=round(page.height, 1))
    previous: Molecule | Word | None = None
    for item in page_items(page, ocr, detector=detector):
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
    page: Page,
    ocr: bool,
    trust_scans: bool = True,
    ignore: Callable[[Word], bool] = lambda _: False,
    detector: Detector = detect_regions,
) -> list[Molecule | Word]:
    """The molecules and the lines of text in reading order. `ignore` leaves lines out."""
    drawings, unread = find_drawings(page, detector(page))
    words = page.words() if trust_scans else page.typeset_words() or None
    if words is None:
        words = recognise_words(page, [box for drawing in drawings for box in drawing.ink_boxes()]) if ocr else []
    elif ocr and (pictures := [drawing for drawing in drawings if _is_picture(drawing, words)]):
        words = words + [
            line for line in surroundings(page, pictures, words + _label_words(drawings)).lines if _is_text(line)
        ]
    contents = contents_of(drawings, words)
    lines = [line for line in contents.lines if not ignore(line)] + [Word(UNREAD, box, 0) for box in unread]
    items: list[Molecule | Word] = [*contents.molecules, *lines]
    order = reading_order([molecule.bbox for molecule in contents.molecules] + [line.box for line in lines])
    return [items[k] for k in order]


def _is_picture(drawing: Drawing, words: list[Word]) -> bool:
    """Its letters are pixels or outlines, so the text layer lacks its caption too."""
    return bool(drawing.label_boxes) and not any(share_inside(word.box, drawing.box) > 0.5 for word in words)


def _is_text(line: Word) -> bool:
    return any(map(str.isalnum, line.text)) and FOREIGN not in line.text


def _label_words(drawings: list[Drawing]) -> list[Word]:
    return [Word("", box, 0) for drawing in drawings for box in drawing.label_boxes]


def _continues(above: Box, below: Box) -> bool:
    height = min(above[3] - above[1], below[3] - below[1])
    same_line = abs(below[3] - above[3]) < 0.5 * height and -height < below[0] - above[2] < height
    return same_line or (
        -height < below[1] - above[3] < PARAGRAPH_GAP * height and below[0] < above[2] and above[0] < below[2]
    )
