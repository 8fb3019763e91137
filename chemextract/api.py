"""The functions that programs call."""

from collections.abc import Iterable, Iterator

from chemextract.documents import Box, FilePath, open_document
from chemextract.errors import InputError
from chemextract.pages.overview import describe_document
from chemextract.pages.parsing import parse_page
from chemextract.pages.picture import marked_picture
from chemextract.pages.recognition import recognize_region
from chemextract.parallel import in_parallel
from chemextract.results import Description, ParsedDocument, ParsedPage, Recognition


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
