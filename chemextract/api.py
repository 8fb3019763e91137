"""The functions that programs call."""

from collections.abc import Iterable, Iterator
from typing import Any, cast

import numpy as np

from chemextract.chem import read_structure
from chemextract.documents import Box, FilePath, open_document
from chemextract.engines.choices import Choice, EngineError
from chemextract.engines.interface import crop_of_file
from chemextract.engines.loading import load_detector, load_engine
from chemextract.engines.page_reading import reread
from chemextract.errors import ChemExtractError, InputError
from chemextract.pages.overview import describe_document
from chemextract.pages.parsing import parse_page
from chemextract.pages.picture import marked_picture
from chemextract.parallel import in_parallel
from chemextract.results import Description, ParsedDocument, ParsedPage, Recognition


def parse(
    path: FilePath,
    pages: Iterable[int] | None = None,
    *,
    ocr: bool = True,
    engine: str = "graph",
    second_opinion: str | None = None,
    detector: str = "bundled",
) -> ParsedDocument:
    """The molecules and text of `pages`, or of every page. A page that cannot be read has its `error` set.

    An engine or a detector is `NAME` or `NAME:WEIGHTS`. One that cannot run raises `EngineError`.
    """
    done = iter_pages(path, pages, ocr=ocr, engine=engine, second_opinion=second_opinion, detector=detector)
    return ParsedDocument(pages=list(done))


def iter_pages(
    path: FilePath,
    pages: Iterable[int] | None = None,
    *,
    ocr: bool = True,
    engine: str = "graph",
    second_opinion: str | None = None,
    detector: str = "bundled",
) -> Iterator[ParsedPage]:
    """Like `parse`, giving each page as soon as it is done."""
    with open_document(path) as document:
        numbers = document.page_numbers(pages)
        reader, find = load_engine(engine, second_opinion), load_detector(detector)

        def parsed(number: int) -> ParsedPage:
            try:
                page = document.page(number)
                return reread(page, parse_page(page, ocr, find), reader)
            except InputError as error:
                if document.page_count == 1:
                    raise
                return ParsedPage(number=number, width=0, height=0, error=str(error))

        yield from in_parallel(parsed, numbers)


def recognize(
    path: FilePath,
    page: int | None = None,
    bbox: Box | None = None,
    *,
    engine: str = "graph",
    second_opinion: str | None = None,
) -> Recognition:
    """Reads an image, or a box on a page, as one structure. Raises `NoStructureError` if it shows none."""
    (answer,) = load_engine(engine, second_opinion).read([crop_of_file(path, page, bbox)])
    if isinstance(answer, ChemExtractError):
        raise answer
    return answer


def recognize_many(
    paths: Iterable[FilePath], *, engine: str = "graph", second_opinion: str | None = None
) -> Iterator[Recognition | ChemExtractError]:
    """Like `recognize`, in batches and in order. An image that fails gives its error instead of raising it."""
    return load_engine(engine, second_opinion).read(map(crop_of_file, paths))


def fingerprints(structures: Iterable[str], engine: str = "molparser") -> np.ndarray:
    """One row for each structure, in any notation: MolParser's encoder, averaged over a drawing of it."""
    if Choice.parse(engine).kind != "molparser":
        raise EngineError("only molparser gives fingerprints")
    return cast(Any, load_engine(engine)).reader.fingerprints([read_structure(text) for text in structures])


def describe(path: FilePath, first_page: int = 1, seconds: float = float("inf")) -> Description:
    """Which pages hold structures, schemes and claims."""
    with open_document(path) as document:
        return describe_document(document, first_page, seconds)


def view(path: FilePath, page: ParsedPage, bbox: Box | None = None) -> bytes:
    """A PNG of a parsed page, or of `bbox` on it, with each molecule boxed and named."""
    with open_document(path) as document:
        return marked_picture(document.page(page.number), page.molecules, bbox)
