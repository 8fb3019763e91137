"""A formula's table of substituents, in results and as a claim."""

import re

from pydantic import Field

from chemextract.results import Recognition

Table = dict[str, list[str]]  # a variable's name, and its values


class EngineRecognition(Recognition):
    """One structure, with the definitions printed beside it if the engine reads those."""

    substituents: Table = Field(default={}, description="each variable's values, in the image's words")
    claim: str | None = Field(default=None, description="the formula and its definitions, as claim text to match")


def claim_text(cxsmiles: str, table: Table, doubt: float | None) -> str:
    """In the words of the claim grammar. With `doubt`, a confidence, the formula is marked as doubtful."""
    mark = "" if doubt is None else f" ??{doubt:.2f}"
    rows = "; ".join(f"{name} is {_listed(values)}" for name, values in table.items())
    return f"1. A compound of formula {{{cxsmiles}{mark}}} wherein {rows.translate(str.maketrans('{}', '()'))}."


def unprinted(table: Table, printed: str) -> list[str]:
    """Values that the decoder may have made up. Numbers are exempt, because a printed range stands for several."""
    values = dict.fromkeys(value for row in table.values() for value in row if not value.isdigit())
    return [value for value in values if _letters(re.sub(r"^an? | (group|atom)$", "", value)) not in _letters(printed)]


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())


def _listed(values: list[str]) -> str:
    return f"{', '.join(values[:-1])} or {values[-1]}" if len(values) > 1 else values[0]
