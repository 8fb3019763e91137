"""Opens PDFs and images as pages of pixels and words."""

from os import PathLike
from pathlib import Path

from chemextract.documents.page import Box, Document, Page, Word
from chemextract.errors import InputError

__all__ = ["Box", "Document", "FilePath", "Page", "Word", "open_document"]

FilePath = str | PathLike[str]
MOST_BYTES = 2 * 10**9
MOST_PAGES = 20_000
HEADER_BYTES = 1024  # the PDF standard's readers look for `%PDF-` this far into a file


def open_document(path: FilePath) -> Document:
    """The file's content decides its kind, not its name."""
    path = Path(path)
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is {'a folder' if path.is_dir() else 'a device or a pipe'}, not a file")
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path.name} is too large: the limit is {MOST_BYTES // 10**9} GB")
        with path.open("rb") as file:
            header = file.read(HEADER_BYTES)
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from error
    if not header:
        raise InputError(f"{path.name} is empty")
    document = _opened(path, is_pdf=b"%PDF-" in header)
    if document.page_count > MOST_PAGES:
        document.close()
        raise InputError(f"{path.name} has {document.page_count} pages; the limit is {MOST_PAGES}, so split it")
    return document


def _opened(path: Path, is_pdf: bool) -> Document:
    if is_pdf:
        from chemextract.documents.pdf import PdfDocument

        return PdfDocument(path)
    from chemextract.documents.image import ImageDocument

    return ImageDocument(path)
