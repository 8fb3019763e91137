"""Writes a patent's page out as lines of text, column by column, with each drawing in braces in its place."""

import re
from dataclasses import dataclass

from chemextract.documents import Box, Page, Word
from chemextract.pages.boxes import grown, share_inside
from chemextract.pages.parsing import UNREAD, page_items
from chemextract.results import Molecule

TRUSTED = 0.8  # a drawing read with less confidence is marked as doubtful
HEADER_SHARE = 0.11  # of the page's height, at its top and at its bottom
MARGIN_SHARE = 0.16  # of its width, in which EP and WO patents print line numbers
GUTTER_SHARE = 0.025  # of its width, to each side of the middle
ECHO_SHARE = 0.3  # lines that truly stand side by side do not overlap
PROSE_SHARE = 0.25  # a line this much of the page's width is prose
MARGIN_TEXT = re.compile(
    r"\d{1,3}|-\s?\d{1,3}\s?-|(?:US|U\.S\.|EP|WO|CN|PCT/)[\w ,./]{6,26}|[A-Z][a-z]{2}\.? \d+, ?\d{4}"
    r"|(?:SUBSTITUTE|RECTIFIED|AMENDED) SHEET.*|(?:Attorney |Atty\.? )?(?:Docket|Dkt).*|Page \d+(?: of \d+)?"
)
CONTINUED = re.compile(r"[-(]? ?continued\)?|[*#]( ?[*#])*")
CAPTION = re.compile(
    r"(?:(?:Formula|Compound) )?[(\[]?(?:[IVXl1]{1,5}-?[a-zA-Z\d]{0,2}'*|\d{1,3}[a-z]?|[A-Za-z]\d?-\d{1,2}|[a-z])[)\]]?"
)


@dataclass
class _Item:
    text: str
    box: Box
    is_drawing: bool = False

    @property
    def middle(self) -> tuple[float, float]:
        return (self.box[0] + self.box[2]) / 2, (self.box[1] + self.box[3]) / 2


def page_text(page: Page) -> str:
    """A scan's own text layer loses the scripts that claims depend on, so it is read afresh."""
    found = page_items(
        page, ocr=True, trust_scans=False, ignore=lambda line: not page.is_image and _in_margin(line, page)
    )
    return text_of(found, page.width)


def text_of(found: list[Molecule | Word], width: float) -> str:
    words = [item for item in found if isinstance(item, Word) and not CONTINUED.fullmatch(item.text)]
    words = [word for word in words if not any(_is_echo(word, other) for other in words)]
    items = []
    for molecule in (item for item in found if isinstance(item, Molecule)):
        # Letters within a drawing that are no part of its reading mean that some of it was missed.
        stray = [word for word in words if share_inside(word.box, molecule.bbox) > 0.9 and _is_label(word.text)]
        confidence = min(molecule.confidence, TRUSTED - 0.01) if stray else molecule.confidence
        doubt = f" ??{confidence:.2f}" if confidence < TRUSTED else ""
        items.append(_Item(f"{{{molecule.cxsmiles}{doubt}}}", molecule.bbox, True))
        near = grown(molecule.bbox, 2.5 * min((word.box[3] - word.box[1] for word in words), default=0))
        words = [
            word
            for word in words
            if word not in stray
            and not (CAPTION.fullmatch(word.text) and near[1] < word.box[3] and word.box[1] < near[3])
        ]
    for word in words:
        unread = word.text == UNREAD
        items.append(_Item("{?}" if unread else word.text.translate(str.maketrans("{}§", "() ")), word.box, unread))
    return "\n".join(" ".join(item.text for item in row) for column in _columns(items, width) for row in _rows(column))


def _is_echo(word: Word, line: Word) -> bool:
    """The end of a line, read a second time."""
    beside = line.box[1] < (word.box[1] + word.box[3]) / 2 < line.box[3] and len(word.text) * 4 < len(line.text)
    return beside and word.text != UNREAD and share_inside(word.box, line.box) > ECHO_SHARE


def _is_label(text: str) -> bool:
    return (
        bool(re.search("[A-Z]", text)) and not re.search("[a-z]{3}", text) and not CAPTION.fullmatch(text.strip(",;."))
    )


def _in_margin(line: Word, page: Page) -> bool:
    """Running heads, page numbers, and the line numbers in the margin or the gutter."""
    x0, y0, x1, y1 = line.box
    if HEADER_SHARE < (y0 + y1) / 2 / page.height < 1 - HEADER_SHARE:
        aside = x1 < MARGIN_SHARE * page.width or abs((x0 + x1) / 2 / page.width - 0.5) < GUTTER_SHARE
        return (aside and bool(re.fullmatch(r"\d?[05]", line.text))) or bool(
            re.match("(SUBSTITUTE|RECTIFIED) SHEET", line.text)
        )
    return bool(MARGIN_TEXT.fullmatch(line.text))


def _columns(items: list[_Item], width: float) -> list[list[_Item]]:
    """What stands above the columns, such as a wide table; then the left column and the right."""
    left, right = (0.5 - GUTTER_SHARE) * width, (0.5 + GUTTER_SHARE) * width
    prose = [item for item in items if not item.is_drawing and item.box[2] - item.box[0] > PROSE_SHARE * width]
    crossing = [
        item
        for item in items
        if item.box[0] < left - GUTTER_SHARE * width and item.box[2] > right + GUTTER_SHARE * width
    ]
    floor = max((item.box[3] for item in crossing), default=0)
    below = [item for item in prose if item.middle[1] > floor]
    fills = [
        item
        for item in below
        if item.box[2] - item.box[0] > 1.3 * PROSE_SHARE * width
        and (abs(item.box[2] - left) < 2 * GUTTER_SHARE * width or abs(item.box[0] - right) < 2 * GUTTER_SHARE * width)
    ]
    if crossing and len(fills) < 4:
        return [items]
    headings = [
        item
        for item in items
        if item.middle[1] > floor and re.search("[a-z]{2} [a-z]{2,} [a-z]{2}", item.text) and not item.is_drawing
    ]
    top = min((item.box[1] for item in headings), default=floor) if crossing else 0
    body = [item for item in items if item.middle[1] > top]
    return [
        [item for item in items if item.middle[1] <= top],
        [item for item in body if item.middle[0] < width / 2],
        [item for item in body if item.middle[0] >= width / 2],
    ]


def _rows(column: list[_Item]) -> list[list[_Item]]:
    rows: list[list[_Item]] = []
    for item in sorted(column, key=lambda item: item.middle[1]):
        if (
            rows
            and any(_side_by_side(item, other) for other in rows[-1])
            and not any(_stacked(item, other) for other in rows[-1])
        ):
            rows[-1].append(item)
        else:
            rows.append([item])
    return [sorted(row, key=lambda item: item.middle[0]) for row in rows]


def _side_by_side(a: _Item, b: _Item) -> bool:
    shared = min(a.box[3], b.box[3]) - max(a.box[1], b.box[1])
    return shared > 0.5 * min(a.box[3] - a.box[1], b.box[3] - b.box[1])


def _stacked(a: _Item, b: _Item) -> bool:
    shared = min(a.box[2], b.box[2]) - max(a.box[0], b.box[0])
    return shared > 0.5 * min(a.box[2] - a.box[0], b.box[2] - b.box[0]) and not _side_by_side(a, b)
