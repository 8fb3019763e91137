"""A parsed page as an assistant reads it, cut into parts that fit a tool result."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

from pydantic import BaseModel, Field

from chemextract.results import Molecule, ParsedPage

# A result is sent twice, as text and as structured content, and the two together stay under 10,000 tokens.
PART_TOKENS = 4400
TOKEN = re.compile(r" ?[A-Z]?[a-z]{1,4}|\d{1,3}|\s+|[\x00-\x7f]|(.)")
CHUNK_CHARACTERS = 1500
MARKER_BRACKETS = str.maketrans("⟦⟧", "[]")  # so that a document's own text cannot pose as a molecule
Item = TypeVar("Item", bound=BaseModel)


class PagePart(BaseModel):
    page: int
    width: float
    height: float
    part: int
    parts: int = Field(description="how many parts this page has")
    text: str = ""
    molecules: list[Molecule] = []
    warnings: list[str] = []


def estimate_tokens(text: str) -> int:
    """On the high side: every symbol and capital counts as one, and a character outside ASCII as two."""
    return sum(1 + bool(foreign) for foreign in TOKEN.findall(text))


def fitting(items: Iterable[Item]) -> tuple[list[Item], Item | None]:
    """As many as fit one result, at least one, and the first that did not."""
    shown: list[Item] = []
    used = 0
    for item in items:
        used += estimate_tokens(item.model_dump_json(indent=2))
        if shown and used > PART_TOKENS:
            return shown, item
        shown.append(item)
    return shown, None


def page_parts(page: ParsedPage) -> list[PagePart]:
    parts: list[PagePart] = []
    used = PART_TOKENS
    for text, molecule in _pieces(page):
        cost = estimate_tokens(text + (molecule.model_dump_json(indent=2) if molecule else "")) + 2
        if used + cost > PART_TOKENS:
            parts.append(_empty_part(page, len(parts) + 1))
            used = estimate_tokens(parts[-1].model_dump_json(indent=2))
        parts[-1].text += text
        parts[-1].molecules += [molecule] if molecule else []
        used += cost
    parts = parts or [_empty_part(page, 1)]
    return [part.model_copy(update={"parts": len(parts), "text": part.text.rstrip()}) for part in parts]


def _empty_part(page: ParsedPage, number: int) -> PagePart:
    warnings = page.warnings if number == 1 else []
    return PagePart(page=page.number, width=page.width, height=page.height, part=number, parts=0, warnings=warnings)


def _pieces(page: ParsedPage) -> Iterator[tuple[str, Molecule | None]]:
    for item in page.in_reading_order():
        if isinstance(item, Molecule):
            label = f" ({item.label})" if item.label else ""
            yield f"⟦{item.id}{label} {item.esmiles} {[round(edge) for edge in item.bbox]}⟧\n", item
        else:
            text = item.text.translate(MARKER_BRACKETS) + "\n"
            yield from (
                (text[start : start + CHUNK_CHARACTERS], None) for start in range(0, len(text), CHUNK_CHARACTERS)
            )
