"""The functions that programs call."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from chemextract.documents import Box, open_document
from chemextract.errors import InputError
from chemextract.pages.overview import describe_document
from chemextract.pages.parsing import parse_page
from chemextract.pages.picture import marked_picture
from chemextract.pages.recognition import recognize_region
from chemextract.results import Description, ParsedDocument, ParsedPage, Recognition

FilePath = str | os.PathLike[str]
Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_THREADS = 4  # beyond this, Python's own lock is the limit


def parse(path: FilePath, pages: Iterable[int] | None = None, *, ocr: bool = True) -> ParsedDocument:
    """The molecules and text of `pages`, or of every page. A page that cannot be read has its `error` set."""
    return ParsedDocument(pages=list(iter_pages(path, pages, ocr=ocr)))


def iter_pages(path: FilePath, pages: Iterable[int] | None = None, *, ocr: bool = True) -> Iterator[ParsedPage]:
    """Like `parse`, giving each page as soon as it is done."""
    with open_document(path) as document:
        numbers = []
        for number in range(1, document.page_count + 1) if pages is None else pages:
            document.check_page(number)
            numbers.append(number)

        def parsed(number: int) -> ParsedPage:
            try:
                return parse_page(document.page(number), ocr)
            except InputError as error:
                if document.page_count == 1:
                    raise
                return ParsedPage(number=number, width=0, height=0, error=str(error))

        yield from in_parallel(parsed, numbers)


def recognize(path: FilePath, page: int | None = None, bbox: Box | None = None) -> Recognition:
    """Reads an image, or a box on a page, as one structure. Raises `NoStructureError` if it shows none."""
    with open_document(path) as document:
        if page is None and document.page_count > 1:
            raise InputError(f"{document.path.name} has {document.page_count} pages; name one, or parse the document")
        return recognize_region(document.page(1 if page is None else page), bbox)


def describe(path: FilePath, first_page: int = 1, seconds: float = float("inf")) -> Description:
    """Which pages hold structures, schemes and claims."""
    with open_document(path) as document:
        return describe_document(document, first_page, seconds)


def view(path: FilePath, page: ParsedPage, bbox: Box | None = None) -> bytes:
    """A PNG of a parsed page, or of `bbox` on it, with each molecule boxed and named."""
    with open_document(path) as document:
        return marked_picture(document.page(page.number), page.molecules, bbox)


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Results in order. Only a few are ahead at any time, so memory stays flat and Ctrl-C is quick."""
    threads = min(os.cpu_count() or 1, MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        ahead: deque[Future[Result]] = deque()
        for item in items:
            ahead.append(pool.submit(work, item))
            if len(ahead) > 2 * threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
