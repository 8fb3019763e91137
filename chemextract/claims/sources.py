"""Loads claims from whatever a user has: a patent, an image, a text file or saved JSON."""

import hashlib
import json
import os
import time
from collections.abc import Callable
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from platformdirs import user_cache_path

from chemextract.claims.claim_set import Claims
from chemextract.claims.text_files import is_text_file, read_text
from chemextract.documents import Page, open_document
from chemextract.errors import InputError, UnfinishedError

CACHE_VARIABLE = "CHEMEXTRACT_CACHE"
Progress = Callable[[str], None]


def claims_from_words(text: str) -> Claims:
    """Claim text, or the JSON that `claims` printed."""
    return Claims.from_json(text) if text.lstrip().startswith(('{"', "{\n", "{\r", "{ ")) else Claims.from_text(text)


def read_claims(
    path: str | os.PathLike[str], seconds: float = float("inf"), progress: Progress = lambda _: None
) -> Claims:
    """Pages once read are cached. After `seconds` it raises `UnfinishedError`, and another call goes on from there."""
    path = Path(path)
    if is_text_file(path):
        return claims_from_words(read_text(path))
    from chemextract.claims.finding import broadened_terms, claims_text, page_text, some_words

    deadline = time.monotonic() + seconds
    with open_document(path) as document:
        folder = _cache_folder(path)

        def cached(kind: str, number: int, work: Callable[[Page], str]) -> str:
            file = folder / f"{kind.split()[0]}-{number}.txt"
            if not file.exists():
                if time.monotonic() > deadline:
                    raise UnfinishedError(
                        f"still reading {path.name}, now at page {number}; ask again to go on from there"
                    )
                progress(f"{kind} page {number}")
                scratch = file.with_suffix(f".{os.getpid()}-{time.monotonic_ns()}")
                scratch.write_text(work(document.page(number)), encoding="utf-8")
                scratch.replace(file)
            return file.read_text(encoding="utf-8")

        text = claims_text(
            document,
            lambda number: cached("reading", number, page_text),
            lambda number: cached("searching", number, some_words),
        )
        terms = cached("looking for defined terms from", 1, lambda _: json.dumps(broadened_terms(document)))
    return Claims.from_text(text, json.loads(terms))


def _cache_folder(document: Path) -> Path:
    """Named by the document's content and by what reads it."""
    with document.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(version("chemextract").encode() + files("chemextract.models").joinpath("bonds.onnx").read_bytes())
    root = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("chemextract"))
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        (root / digest.hexdigest()[:32]).mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise InputError(f"the cache folder {root} cannot be written; set {CACHE_VARIABLE} to another") from error
    return root / digest.hexdigest()[:32]
