"""The reactions of a document."""

from collections.abc import Iterable

from chemextract.documents import FilePath, open_document
from chemextract.pages.parsing import parse_page
from chemextract.reactions.model import SchemePage


def read_schemes(path: FilePath, pages: Iterable[int] | None = None, *, threads: int | None = None) -> list[SchemePage]:
    """Each page's molecules and reactions. A page that cannot be read has its `error` set."""
    with open_document(path) as document:
        parsed = [parse_page(document.page(n), False) for n in pages or range(1, document.page_count + 1)]
    return [SchemePage(number=p.number, width=p.width, height=p.height, molecules=p.molecules) for p in parsed]
