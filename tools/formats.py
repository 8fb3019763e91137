"""The values of `--format`, `--pages` and `--html`."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from chemextract import InputError


class DocumentFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


class LineFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"


def parse_ranges(text: str) -> list[range]:
    matches = [re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-–]\s*([0-9]{1,9})\s*)?", part) for part in text.split(",")]
    ranges = [range(int(match[1]), int(match[2] or match[1]) + 1) for match in matches if match]
    if len(ranges) < len(matches) or not all(ranges):
        raise InputError(f"{text!r} is not a list of pages such as 3,5-7")
    return ranges


def page_ranges(text: str | None) -> list[range] | None:
    try:
        return None if text is None else parse_ranges(text)
    except InputError as error:
        raise typer.BadParameter(str(error), param_hint="--pages") from error


def _usable_report(path: Path | None) -> Path | None:
    from chemextract.report.saving import check_report_path

    try:
        if path:
            check_report_path(path)
    except InputError as error:
        raise typer.BadParameter(str(error)) from error
    return path


PagesOption = Annotated[str | None, typer.Option(help="Such as 3,5-7. Default: every page.")]
HtmlOption = Annotated[Path | None, typer.Option(callback=_usable_report, help="Also write a page to check by eye.")]
