"""From a document's pages to its claims: find them, mend their words, read them, and check the reading."""

import re

from chemextract.claims.claim_set import Claims
from chemextract.claims.corroboration import corroborated
from chemextract.claims.defined_terms import defined_terms
from chemextract.claims.finding import claims_text, page_words
from chemextract.claims.layout import page_text
from chemextract.claims.lookalikes import defined_variables, drawn_variables, with_variables_repaired
from chemextract.claims.model import ClaimSet
from chemextract.claims.numbering import PAGE_MARK
from chemextract.claims.page_cache import PageCache
from chemextract.claims.phrases import NAME
from chemextract.claims.reading import FOREIGN
from chemextract.claims.spelling import respelled, unbroken
from chemextract.documents import Document

MOST_SCANNED_PAGES = 40  # of the description, in which definitions are sought where that takes OCR


def claims_in(document: Document, cache: PageCache) -> ClaimSet:
    def read(number: int) -> str:
        return cache.page("reading", number, lambda: page_text(document.page(number)))

    def probe(number: int) -> str:
        return cache.page("searching", number, lambda: page_words(document.page(number)))

    text = unbroken(claims_text(document.page_count, read, probe))
    pages = [int(number) for number in PAGE_MARK.findall(text)]
    if not all(document.page(number).typeset_words() for number in pages):
        text = mended(text)
    before = (
        range(1, pages[0] + 1) if pages and document.page_count > 1 and "$" in text and not FOREIGN.search(text) else ()
    )
    description = (probe(n) for n in before if n <= MOST_SCANNED_PAGES or document.page(n).words() is not None)
    return corroborated(Claims.from_text(text, defined_terms(" ".join(description))), read)


def mended(text: str) -> str:
    """Text from OCR, with the slips put right that the claims' own words make certain."""
    named = {
        name
        for name in re.findall(rf"(?<![\w'-]){NAME}(?![\w'])", text)
        if re.fullmatch(r"\D+\d\w?|Ar|Het|Hal|R?[a-z]?", name)
    }
    variables = drawn_variables(text) | defined_variables(text) | {name for name in named if not name.islower()}
    return with_variables_repaired(respelled(text, variables))
