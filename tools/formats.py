"""The values of `--format`."""

from enum import StrEnum


class DocumentFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


class LineFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
