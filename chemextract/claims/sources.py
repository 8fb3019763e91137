"""Loads claims from whatever a user has: a patent, an image, a text file or saved JSON."""

import os
import re
from pathlib import Path

from chemextract.claims.claim_set import Claims
from chemextract.claims.model import ClaimSet
from chemextract.claims.page_cache import PageCache, Progress
from chemextract.claims.text_files import is_text_file, read_text
from chemextract.documents import open_document


def claims_from_words(text: str) -> Claims:
    """Claim text, or the JSON that `claims` printed."""
    text = re.sub(r"(?m)^```\w*$", "", text)  # as copied from a chat
    return Claims.from_json(text) if re.search(r'\A\s*\{["\s]|"claims"\s*:', text) else Claims.from_text(text)


def read_claims(
    path: str | os.PathLike[str], seconds: float = float("inf"), progress: Progress = lambda _: None
) -> Claims:
    """Pages once read are cached. After `seconds` it raises `UnfinishedError`, and another call goes on from there."""
    path = Path(path)
    if is_text_file(path):
        return claims_from_words(read_text(path))
    with open_document(path) as document:
        cache = PageCache(path, seconds, progress)

        def read() -> str:
            from chemextract.claims.patent import claims_in

            return claims_in(document, cache).model_dump_json()

        return Claims(ClaimSet.model_validate_json(cache.claims(read)))
