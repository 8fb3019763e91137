"""Finds the values of a template's variables: in lists such as `3a: R = Me, 85%`, and in tables."""

import re
from dataclasses import dataclass

from chemextract.reactions.captions import number_in
from chemextract.reactions.conditions import NUMBER, plain, yield_in
from chemextract.reactions.scene import Item, as_one
from chemextract.vision.planes import Floats

NAME = r"(?:R|Ar|Het|[A-Z])\s?\d{0,2}[a-e]?'{0,2}"
ASSIGNMENT = re.compile(
    rf"(?<![A-Za-z])((?:{NAME}\s?[=,]\s?){{0,8}}{NAME})\s?=\s?((?:[^\s,;=:]|,(?=\d[,-]))+)(?!\s?=|[^\s,;:])"
)
YIELD_HEADER = re.compile(r"(?i)yield|^\(?%\)?$")
LABEL_HEADER = re.compile(r"(?i)product|compound|compd|cpd")
ROW_GAP = 2.6  # font sizes
MOST_ROWS = 200


@dataclass
class Entry:
    values: dict[str, str]
    label: str | None
    yield_percent: float | None
    box: Floats
    text: str


def listed_entries(lines: list[Item]) -> list[Entry]:
    """A line with no number of its own, and no value that would clash, goes on from the line before."""
    entries: list[Entry] = []
    for line in lines:
        text = plain(line.text).replace("′", "'")
        values, label = _assignments(text), number_in(text)
        last = entries[-1] if entries else None
        if last and not label and not values.keys() & last.values.keys() and line.box[1] - last.box[3] < 1:
            last.values |= values
            last.text, last.box = f"{last.text} {text}", as_one([Item(last.box), line]).box
            last.yield_percent = yield_in(last.text)
        elif values or label:
            entries.append(Entry(values, label, yield_in(text), line.box, text))
    return [entry for entry in entries if entry.values]


def _assignments(text: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for match in ASSIGNMENT.finditer(text):
        value = match[2].rstrip(".")
        value = value[:-1] if value.count(")") > value.count("(") else value
        values |= dict.fromkeys(re.split("[=,]", match[1].replace(" ", "")), value)
    return values


def table_entries(lines: list[Item], names: set[str]) -> list[Entry]:
    """From the first table that has a column for any of `names`. `lines` are its cells, top first."""
    for cell in (line for line in lines if _heading(line.text) in names):
        header = [other for other in lines if abs(other.centre[1] - cell.centre[1]) < 1.0 and not other.is_prose]
        if len(header) >= 2 and (
            entries := _rows(header, [line for line in lines if line.centre[1] > cell.centre[1] + 1], names)
        ):
            return entries
    return []


def _heading(text: str) -> str:
    return re.sub(r"\s|\(.*\)$", "", text)


def _rows(header: list[Item], below: list[Item], names: set[str]) -> list[Entry]:
    span = as_one(header)
    cells = [line for line in below if line.gaps(span)[0] < 1]
    entries: list[Entry] = []
    bottom = span.box[3]
    while cells and cells[0].box[1] - bottom < ROW_GAP and len(entries) < MOST_ROWS:
        row = [cell for cell in cells if cell.centre[1] - cells[0].centre[1] < 0.6]
        cells, whole = [cell for cell in cells if cell not in row], as_one(row)
        if any(cell.is_prose for cell in row):
            break
        bottom, entry = whole.box[3], Entry({}, None, None, whole.box, whole.text)
        for cell in row:
            title = min(header, key=lambda title: (max(title.gaps(cell)[0], 0), abs(title.centre[0] - cell.centre[0])))  # noqa: B023
            _read_cell(entry, title.text, plain(cell.text), names)
        entries += [entry] * bool(entry.values and len(row) > 1)
    return entries


def _read_cell(entry: Entry, title: str, text: str, names: set[str]) -> None:
    if _heading(title) in names:
        entry.values[_heading(title)] = re.sub(r"\s\(\d+[a-z]{0,3}\)$|\s", "", text)
    elif YIELD_HEADER.search(title) and entry.yield_percent is None:
        amount = re.search(rf"(?<![\w.-])({NUMBER})\s?%?(?:\)|\s?[a-f]?$|\s\()", text)
        entry.yield_percent = float(amount[1]) if amount and float(amount[1]) <= 100 else None
    if LABEL_HEADER.search(title) or (title.isdigit() and re.match(r"\d+[a-z]", text)):
        entry.label = number_in(text)
