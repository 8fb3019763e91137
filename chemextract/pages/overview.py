"""Finds the pages of a document that hold structures, schemes and claims."""

import re
import time

from chemextract.documents import Document
from chemextract.errors import InputError
from chemextract.pages.drawings import SURE_BOX
from chemextract.pages.regions import detect_regions
from chemextract.results import Description
from chemextract.vision.vocabulary import Region

CLAIMS_START = re.compile(
    r"what is claimed|\b(we|i) claim\b|invention claimed is|\bclaims?:? 1 ?\. (an?|use|compound)\b"
    r"|权\s*利\s*要\s*求\s*书|特許請求の範囲|청구항 ?1\b",
    re.IGNORECASE,
)
DEPENDENT_CLAIM = re.compile(
    r"\b(of|to|in) (any (one )?of (the )?(preceding )?)?claims? \d|preceding claims|nach anspruch \d"
    r"|revendication \d|根据权利要求|如权利要求",
    re.IGNORECASE,
)


def describe_document(document: Document, first_page: int = 1, seconds: float = float("inf")) -> Description:
    """Stops when `seconds` are used, and then says where to go on."""
    document.check_page(first_page)
    description, deadline = Description(page_count=document.page_count), time.monotonic() + seconds
    for number in range(first_page, document.page_count + 1):
        if number > first_page and time.monotonic() > deadline:
            description.next_page = number
            break
        try:
            page = document.page(number)
            kinds = [found.kind for found in detect_regions(page) if found.score >= SURE_BOX]
            words = page.words()
        except InputError as error:
            description.errors.append(str(error))
            continue
        if Region.MOLECULE in kinds:
            description.structure_pages.append(number)
            description.scheme_pages += [number] * (Region.ARROW in kinds)
        if words is None:
            description.pages_without_text.append(number)
        elif CLAIMS_START.search(text := " ".join(word.text for word in words)) or DEPENDENT_CLAIM.search(text):
            description.claim_pages.append(number)
    description.claim_pages = _with_gaps_filled(description.claim_pages)
    return description


def _with_gaps_filled(pages: list[int]) -> list[int]:
    """One claim can run for pages without naming another."""
    longest_claim = 8
    return [
        n
        for first, last in zip(pages, pages[1:], strict=False)
        for n in (range(first, last) if last - first <= longest_claim else [first])
    ] + pages[-1:]
