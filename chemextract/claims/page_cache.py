"""Keeps what was read from a document on disk, so that a second call is quick, or goes on where the first stopped."""

import hashlib
import os
import time
from collections.abc import Callable
from pathlib import Path

from chemextract.cache import CACHE_VARIABLE, cache_folder
from chemextract.errors import InputError, UnfinishedError
from chemextract.vision.versions import matcher_version, model_version

Progress = Callable[[str], None]


class PageCache:
    """Its folder is named by the document's content and by every model that reads it."""

    def __init__(self, document: Path, seconds: float, progress: Progress) -> None:
        self.name, self.deadline, self.progress = document.name, time.monotonic() + seconds, progress
        with document.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        digest.update(model_version().encode())
        root = cache_folder()
        self.folder = root / digest.hexdigest()[:32]
        try:
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise InputError(f"the cache folder {root} cannot be written; set {CACHE_VARIABLE} to another") from error

    def page(self, doing: str, number: int, work: Callable[[], str]) -> str:
        """After the deadline, a page that is not there yet raises `UnfinishedError`."""

        def timed() -> str:
            if time.monotonic() > self.deadline:
                raise UnfinishedError(f"still reading {self.name}, now at page {number}; ask again to go on from there")
            self.progress(f"{doing} page {number}")
            return work()

        return self._kept(f"{doing}-{number}.txt", timed)

    def claims(self, work: Callable[[], str]) -> str:
        """These depend on the grammar too."""
        return self._kept(f"claims-{matcher_version()}.json", work)

    def _kept(self, name: str, work: Callable[[], str]) -> str:
        file = self.folder / name
        if not file.exists():
            text, scratch = work(), file.with_suffix(f".{os.getpid()}-{time.monotonic_ns()}")
            scratch.write_text(text, encoding="utf-8")
            scratch.replace(file)
        return file.read_text(encoding="utf-8")
