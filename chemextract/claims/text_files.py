"""Text files as people save them."""

from pathlib import Path

from bs4.dammit import UnicodeDammit

from chemextract.errors import InputError

TEXT_SUFFIXES = (".txt", ".json", ".md", ".text")
MOST_BYTES = 500_000_000
ENCODINGS = ["utf-8", "windows-1252"]  # a byte order mark, as in UTF-16, comes before these


def is_text_file(path: Path) -> bool:
    return path.suffix.lower() in TEXT_SUFFIXES


def read_text(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"{path} {'is not a file' if path.exists() else 'does not exist'}")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path.name} is too large: the limit is {MOST_BYTES // 1_000_000} MB")
    try:
        decoded = UnicodeDammit(path.read_bytes(), user_encodings=ENCODINGS).unicode_markup or ""
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from error
    if "\0" in decoded or not decoded.strip():
        raise InputError(f"{path.name} is {'not text' if decoded.strip() else 'empty'}")
    return "\n".join(decoded.splitlines())
