"""The values of `--format` and `--pages`."""

import re
from enum import StrEnum

import typer


class DocumentFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


class LineFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"


def page_ranges(text: str) -> list[range]:
    matches = [re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-–]\s*([0-9]{1,9})\s*)?", part) for part in text.split(",")]
    ranges = [range(int(match[1]), int(match[2] or match[1]) + 1) for match in matches if match]
    if len(ranges) < len(matches) or not all(ranges):
        raise typer.BadParameter(f"{text!r} is not a list of pages such as 3,5-7", param_hint="--pages")
    return ranges
