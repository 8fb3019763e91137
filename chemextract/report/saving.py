"""Saves a report, over nothing but an earlier one."""

from pathlib import Path

from chemextract.errors import InputError

MARK = b'<meta name="generator" content="chemextract">'
HEAD_BYTES = 400


def check_report_path(path: Path) -> None:
    """Call it before the work, so that a wrong name costs nothing."""
    try:
        if not path.parent.is_dir():
            raise InputError(f"the folder {path.parent} does not exist")
        if path.is_dir():
            raise InputError(f"{path} is a folder; name a file")
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                if MARK not in file.read(HEAD_BYTES):
                    raise InputError(f"{path} exists and is not a chemextract report; choose another name")
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from error


def save_report(html: str, path: Path) -> None:
    check_report_path(path)
    try:
        path.write_text(html, encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from error
