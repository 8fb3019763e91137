"""Finds the pages of a patent that hold its claims, and joins their text."""

import re
from collections.abc import Callable
from itertools import takewhile

from chemextract.documents import Page
from chemextract.pages.lettering import recognise_words
from chemextract.pages.overview import CLAIMS_START, DEPENDENT_CLAIM

SILENT_PAGES = 8  # so many pages that name no claim end the search
LONGEST_CLAIM_PAGES = 60  # or so many, once a numbered claim has been seen: one may list hundreds of drawings
_NUMBER_ONE = r"(?:^|\n)(?:§\d+§\n)?\[?(?:Claim )?1(?:\.? ?[-–] ?\d+)? ?[.．、)\]:] ?\n?"
HEADING = r"(?i:claimed(?: is|:)|\b(?:we|i) claim\b|(?:^|\n)(?:patent |the |listing of )?claims?:?(?=\n))"
FIRST_CLAIM = re.compile(
    rf"{_NUMBER_ONE}(?=\((?i:cancel|original|currently)|An? |The |Use |Compound|Method|Process|Pharm|一种)"
    rf"|{HEADING}[^\n]{{0,40}}{_NUMBER_ONE}"
)
NUMBERED_CLAIM = re.compile(r"\n\d{1,3} ?\. ?(?:An?|The|Use|Compound)\b")
NOT_CLAIMS = re.compile(r"SEARCH REPORT|Relevant to claim|PCT/ISA|CERTIFICATE OF CORRECTION|国际检索报告")
END = re.compile(
    r"\n[^\n]{0,20}(?:Patentansprüche|Revendications|REFERENCES CITED|SEARCH REPORT|ABSTRACT|CERTIFICATE OF CORRECTION)"
    r"|\n(?:Abstract(?: of the \w+)?|说\s*明\s*书)\n"
)
CHINESE_CLAIMS = re.compile(r"权\s*利\s*要\s*求\s*书")
PageReader = Callable[[int], str]


def claims_text(page_count: int, read_page: PageReader, probe: PageReader) -> str:
    """`read_page` gives a page's text with its drawings; `probe` gives only its words, and is quicker."""
    if page_count > 2 and CHINESE_CLAIMS.search(probe(2)):  # they come first, under a running head
        pages = takewhile(lambda number: CHINESE_CLAIMS.search(probe(number)), range(2, page_count + 1))
        return "".join(f"§{number}§\n{CHINESE_CLAIMS.sub('', read_page(number))}\n" for number in pages)
    last = 1 if page_count == 1 else next((n for n in range(page_count, 0, -1) if _has_claims(probe(n))), 0)
    text, silent = "", 0
    for number in range(last, 0, -1):
        page = read_page(number)
        text, silent = f"§{number}§\n{page}\n{text}", 0 if _has_claims(page) else silent + 1
        if FIRST_CLAIM.search(text) or silent > (LONGEST_CLAIM_PAGES if NUMBERED_CLAIM.search(text) else SILENT_PAGES):
            break
    # The last claim may run on into pages that name no other claim.
    for number in range(last + 1, min(page_count, last + LONGEST_CLAIM_PAGES) + 1) if last else ():
        if (
            END.search(text)
            or text.rstrip().endswith((".", "。"))
            or re.search(rf"{NOT_CLAIMS.pattern}|\bF(?:IG|ig)|revendication|Anspruch", probe(number))
        ):
            break
        text += f"§{number}§\n{read_page(number)}\n"
    if starts := list(FIRST_CLAIM.finditer(text)):
        heading = re.search(HEADING, text)
        start = next((match for match in starts if heading and match.end() > heading.end()), starts[-1])
        first = text.rfind("\n", 0, start.end() - 1) + 1 if "\n" in start[0][:-1] else start.start()
        text = "".join(f"§{page}§\n" for page in re.findall(r"§(\d+)§", text[:first])[-1:]) + text[first:]
    return END.split(text)[0]


def _has_claims(text: str) -> bool:
    text = " ".join(text.split())
    foreign = re.search("nach Anspruch|revendication", text) and not re.search(r"claims? \d|\bClaims\b", text)
    named = CLAIMS_START.search(text) or DEPENDENT_CLAIM.search(text) or re.search(r"\bclaim ?\d", text)
    return bool(named and not foreign and not NOT_CLAIMS.search(text))


def page_words(page: Page) -> str:
    words = page.words()
    return " ".join(word.text for word in (recognise_words(page) if words is None else words))
