"""What every engine takes and gives, and the default engine."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Protocol

from chemextract.documents import Box, FilePath, Page, open_document
from chemextract.errors import ChemExtractError, InputError
from chemextract.pages.recognition import recognize_region
from chemextract.parallel import in_parallel
from chemextract.results import Recognition

Crop = Callable[[], AbstractContextManager[tuple[Page, Box]]]  # opened when needed, so a batch holds no files open
Answer = Recognition | ChemExtractError


class Engine(Protocol):
    name: str
    batch_size: int  # how many drawings it would rather be given at once

    def read(self, crops: Iterable[Crop]) -> Iterator[Answer]:
        """One answer for each crop, in order."""


def crop_of(page: Page, box: Box | None = None) -> Crop:
    return lambda: nullcontext((page, page.clipped(box or page.box)))


def crop_of_file(path: FilePath, number: int | None = None, box: Box | None = None) -> Crop:
    @contextmanager
    def opened() -> Iterator[tuple[Page, Box]]:
        with open_document(path) as document:
            if number is None and document.page_count > 1:
                name, count = document.path.name, document.page_count
                raise InputError(f"{name} has {count} pages; name one, or parse the document")
            page = document.page(1 if number is None else number)
            yield page, page.clipped(box or page.box)

    return opened


class GraphEngine:
    """The bundled networks, which find atoms and bonds."""

    name = "graph"
    batch_size = 8

    def read(self, crops: Iterable[Crop]) -> Iterator[Answer]:
        return in_parallel(self._answer, crops)

    def _answer(self, crop: Crop) -> Answer:
        try:
            with crop() as (page, box):
                return recognize_region(page, box)
        except ChemExtractError as error:
            return error
