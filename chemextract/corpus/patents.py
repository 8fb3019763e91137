"""Tells, at little cost, whether a document is worth searching for claims."""

import re
from pathlib import Path

from chemextract.claims.text_files import read_text
from chemextract.documents import Document, Page
from chemextract.pages.lettering import recognise_words
from chemextract.pages.overview import DEPENDENT_CLAIM

FRONT_PAGE = re.compile(
    r"United States Patent|Patent Application Publication|(?i:patent cooperation treaty|european patent (spec|appl))"
    r"|\b(US|EP|WO|CN|JP|KR|DE|GB|CA|AU) ?\d[\d,/ -]{5,13}\d ?[ABCU][12l]?\b|\bPCT ?/ ?[A-Z]{2} ?\d|专利|特許|특허"
)
FIELD_CODE = re.compile(r"[(（] ?(1[0129]|2[12]|4[35]|5[147]|7[1-4]) ?[)）]")  # WIPO's, on every office's front page
FEWEST_FIELD_CODES = 5
# "We claim" alone will not do: papers say that too.
CLAIM_WORDS = re.compile(
    r"what is claimed|invention claimed is|\bclaims?:? 1 ?\. (an?|use|compound)\b|\b1 ?\. an? compound\b"
    r"|\bcompounds? of (the )?(general )?formula\b.{0,300}\bwherein\b.{0,300}\bR ?\w{0,2} (is|represents)\b"
    r"|权\s*利\s*要\s*求\s*书|特許請求の範囲|청구항 ?1\b",
    re.IGNORECASE,
)
DEFINITIONS = re.compile(r"\bwherein\b|\bin which\b.{0,80}\b(represents?|selected from)\b", re.IGNORECASE)
HEAD_SHARE = 0.35  # of a scanned page's height; the office's marks and the running head are there
CLAIMS_IN_TEXT = re.compile(r'"claims"\s*:|\{[^{}"\s]*[*cC][^{}"\s]*( \|[^{}]*\|)?\}')


def may_hold_claims(document: Document, has_formula: bool) -> bool:
    """OCR reads part of two pages at most. `has_formula` is whether any drawing has variables."""
    if document.page_count == 1:
        text = _text(document.page(1), ocr_share=has_formula)
        return bool(_has_claim_words(text) or (has_formula and DEFINITIONS.search(text)))
    front = _text(document.page(1), HEAD_SHARE)
    if FRONT_PAGE.search(front) or len(set(FIELD_CODE.findall(front))) >= FEWEST_FIELD_CODES:
        return True
    scans = 0
    for number in range(document.page_count, 0, -1):
        text = _text(document.page(number))
        scans += not text
        if _has_claim_words(text):
            return True
    mostly_scanned = 2 * scans > document.page_count
    return mostly_scanned and _has_claim_words(f"{front} {_text(document.page(document.page_count), HEAD_SHARE)}")


def is_claims_file(path: Path) -> bool:
    """A text file in a folder of documents is more often a note or a download's metadata."""
    return bool(path.stat().st_size and CLAIMS_IN_TEXT.search(read_text(path)))


def _has_claim_words(text: str) -> bool:
    return bool(CLAIM_WORDS.search(text) or DEPENDENT_CLAIM.search(text))


def _text(page: Page, ocr_share: float = 0) -> str:
    words = page.words()
    if words is None and ocr_share:
        words = recognise_words(page, [(0, ocr_share * page.height, page.width, page.height)] * (ocr_share < 1))
    return " ".join(word.text for word in words or [])
