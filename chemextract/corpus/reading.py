"""Reads one document. This is all that a worker does, on this machine or on a cluster."""

from collections.abc import Callable
from pathlib import Path

from chemextract.claims.sources import read_claims
from chemextract.claims.text_files import is_text_file
from chemextract.corpus.claim_screen import screened
from chemextract.corpus.patents import is_claims_file, may_hold_claims
from chemextract.corpus.record import Record
from chemextract.documents import open_document
from chemextract.reactions.extraction import read_schemes


def fill_record(record: Record, path: Path, threads: int, opened: Callable[[int], None]) -> None:
    """What was read before an exception stays in `record`. `opened` is told the number of pages."""
    if is_text_file(path):
        has_claims = is_claims_file(path)
    else:
        with open_document(path) as document:
            opened(document.page_count)
            record.pages = read_schemes(path, threads=threads)
            record.error = "; ".join(page.error for page in record.pages if page.error) or None
            has_formula = any(molecule.smiles is None for page in record.pages for molecule in page.molecules)
            has_claims = may_hold_claims(document, has_formula)
    if has_claims:
        record.claims_missing = True
        claims = read_claims(path)
        if claims.saved.claims:
            record.claims, record.claims_missing = screened(claims), False
