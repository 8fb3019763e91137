"""Finds the claims in a patent, and writes them out as text with each drawing in place."""

import re
from collections.abc import Callable, Iterator

from chemextract.documents import Document, Page, Word
from chemextract.pages.lettering import recognise_words
from chemextract.pages.overview import CLAIMS_START, DEPENDENT_CLAIM
from chemextract.pages.parsing import UNREAD, page_items
from chemextract.results import Molecule

TRUSTED = 0.6  # a formula read with less confidence is marked as doubtful
LONGEST_CLAIM_PAGES = 8
FIRST_CLAIM = re.compile(
    r"(?:^|\n)(?:§\d+§\n)?1(?:\.? ?[-–] ?\d+)? ?[.．、] ?\n?(?=\(cancel|An? |The |Use |Compound"
    r"|Method|Process|Pharm|一种)"
)
END = re.compile(
    r"\n(Patentansprüche|Revendications|REFERENCES CITED|INTERNATIONAL SEARCH REPORT|ABSTRACT|(\* ?){4,}"
    r"|(?:说\s*明\s*书)\n)"
)
MARGIN_TEXT = re.compile(
    r"\d{1,3}|-\s?\d{1,3}\s?-|-? ?continued|(US|EP|WO|CN|PCT/)[\w ,/]{6,24}|[A-Z][a-z]{2}\.? \d+, \d{4}"
    r"|(SUBSTITUTE|RECTIFIED) SHEET.*"
)
DEFINED_TERM = re.compile(
    r"[\"“‘'] ?((?:hetero)?(?:cyclo)?(?:alk(?:yl|enyl|ynyl|oxy)|aryl|cycl(?:yl|e)))[ ,]*[\"”’'][^.]{0,60}?"
    r"(?:refers to|means|includes|denotes|represents|is defined as)",
    re.IGNORECASE,
)
MAY_BE_SUBSTITUTED = re.compile(
    r"optionally substituted|(?:may|can) (?:optionally |also )?be substituted|substituted or unsubstituted"
)
DEFINITION_CHARACTERS = 900
HEADER_SHARE = 0.075  # of the page's height
PROBE_SHARE = 0.3  # so much of a scanned page is read to tell whether it holds claims


def claims_text(document: Document, read_page: Callable[[int], str], probe: Callable[[int], str]) -> str:
    """`read_page` gives a page's text with its drawings; `probe` gives some of its words, cheaply."""
    if document.page_count == 1:
        text = f"§1§\n{read_page(1)}"
    else:
        text = ""
        for number in _claim_pages(document.page_count, probe):
            text = f"§{number}§\n{read_page(number)}\n{text}"
            if FIRST_CLAIM.search(text):
                break
    starts = list(FIRST_CLAIM.finditer(text))
    if starts:
        heading = [match.end() for match in re.finditer(r"(?i)claimed is|we claim|\nclaims:?\n", text)]
        start = next((match for match in starts if heading and match.end() > heading[0]), starts[-1])
        text = (
            "".join(f"§{page}§\n" for page in re.findall(r"§(\d+)§", text[: start.start()])[-1:])
            + text[start.start() :]
        )
    return END.split(text)[0]


def _claim_pages(count: int, probe: Callable[[int], str]) -> Iterator[int]:
    """From the last page of the claims backwards. Claims usually come last, and in Chinese patents first."""

    def has_claims(number: int) -> bool:
        text = probe(number)
        foreign = re.search("nach Anspruch|revendication", text) and not re.search(r"claims? \d|\bClaims\b", text)
        return (
            bool(CLAIMS_START.search(text) or DEPENDENT_CLAIM.search(text) or re.search(r"\bclaim \d", text))
            and not foreign
            and "SEARCH REPORT" not in text
        )

    last = next((number for number in range(count, 0, -1) if has_claims(number)), None)
    if last is None:
        return
    # The last claim may run on into a page that names no other claim.
    if last < count and not re.search(r"SEARCH REPORT|FIG|Revendications|revendication|Anspruch", probe(last + 1)):
        yield last + 1
    silent = 0
    for number in range(last, 0, -1):
        silent = 0 if has_claims(number) else silent + 1
        if silent > LONGEST_CLAIM_PAGES:
            return
        yield number


def broadened_terms(document: Document) -> dict[str, str]:
    """Class terms that the description's text layer says may be substituted, each with the words that say so."""
    pages = (document.page(number).words() or [] for number in range(1, document.page_count + 1))
    text = " ".join(word.text for words in pages for word in words)
    starts = list(DEFINED_TERM.finditer(text))
    found: dict[str, str] = {}
    for start, end in zip(starts, [*(other.start() for other in starts[1:]), len(text)], strict=False):
        if broad := MAY_BE_SUBSTITUTED.search(text, start.end(), min(end, start.end() + DEFINITION_CHARACTERS)):
            found.setdefault(start[1].lower(), f"{start[0].strip()} ... {broad[0]}")
    return found


def some_words(page: Page) -> str:
    words = page.words()
    if words is None:
        middle = page.height * (1 - PROBE_SHARE) / 2
        words = recognise_words(
            page, [(0, 0.1 * page.height, page.width, middle), (0, page.height - middle, page.width, page.height)]
        )
    return " ".join(word.text for word in words)


def page_text(page: Page) -> str:
    """A scan's own text layer loses the scripts that claims depend on, so it is read afresh."""
    lines: list[str] = []
    for item in page_items(page, ocr=True, trust_scans=False, ignore=lambda word: _in_margin(word, page)):
        if isinstance(item, Molecule):
            doubt = f" ??{item.confidence:.2f}" if item.confidence < TRUSTED else ""
            lines.append(f"{{{item.cxsmiles}{doubt}}}")
        elif item.text == UNREAD:
            lines.append("{?}")
        elif lines and re.search(r"[a-z]{2}-$", lines[-1]) and re.match("[a-z]{2}", item.text):
            lines[-1] = lines[-1][:-1] + item.text
        else:
            lines.append(item.text.translate(str.maketrans("{}§", "() ")))
    return "\n".join(lines)


def _in_margin(line: Word, page: Page) -> bool:
    """Running heads, page numbers, and the line numbers in the gutter."""
    x0, y0, x1, y1 = line.box
    if line.text.isdigit() and HEADER_SHARE * 1.5 < y0 / page.height < 1 - HEADER_SHARE * 1.5:
        return int(line.text) % 5 == 0 and (x1 < 0.16 * page.width or abs((x0 + x1) / 2 / page.width - 0.5) < 0.03)
    return bool(MARGIN_TEXT.fullmatch(line.text))
