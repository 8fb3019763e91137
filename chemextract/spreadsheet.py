"""Tables that a spreadsheet opens without running any of their text."""

import csv
import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import IO

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def safe_cell(value: object) -> object:
    """Text that starts like a formula gets a leading apostrophe. Numbers stay numbers."""
    return "'" + value if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS) else value


def write_csv(rows: Iterable[Mapping[str, object]], file: IO[str], columns: Sequence[str] | None = None) -> None:
    """Without `columns`, the first row names them."""
    rows = iter(rows)
    first = next(rows, None)
    if columns or first:
        writer = csv.DictWriter(file, columns or list(first or ()), lineterminator="\n")
        writer.writeheader()
        for row in chain([first] if first else [], rows):
            writer.writerow({name: safe_cell(value) for name, value in row.items()})


def print_csv(rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> None:
    sys.stdout.reconfigure(encoding="utf-8-sig")  # type: ignore[union-attr]  # without the mark, Excel garbles °C
    write_csv(rows, sys.stdout, columns)
