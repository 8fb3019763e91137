"""The lexer and the parser that `definitions.lark` defines."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files

from lark import Lark, Token, Tree, UnexpectedInput
from lark.lexer import Lexer

from chemextract.claims.terms import MANY

LONGEST_ENTRY = 60  # tokens; real entries have up to 25, and the parser's time grows with the cube
SEPARATORS = ("COMMA", "OR", "AND", "SEMICOLON")


class _Given(Lexer):
    """Hands the parser tokens that were cut from a longer text."""

    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, tokens: Sequence[Token]) -> object:  # type: ignore[override]
        return iter(tokens)


@cache
def _grammar(for_lexing: bool) -> Lark:
    text = files(__package__).joinpath("definitions.lark").read_text(encoding="utf-8")
    if for_lexing:
        others = "\nother: SEMICOLON | SUCH_AS | EXCEPT | LEAD | WHEREIN | IS | ASIDE | ENUMERATOR\n"
        return Lark(text + others, start=["entry", "opening", "other"], parser=None, lexer="basic")
    return Lark(text, start=["entry", "opening"], parser="earley", lexer=_Given)


def tokens_of(text: str) -> list[Token]:
    return list(_grammar(True).lex(text))


def parsed(tokens: Sequence[Token], start: str) -> Tree[Token] | None:
    """The tree's tokens have no positions, since most entries come many times and are parsed once."""
    return (
        _parsed(tuple((token.type, str(token)) for token in tokens), start)
        if 0 < len(tokens) <= LONGEST_ENTRY
        else None
    )


@lru_cache(maxsize=5000)
def _parsed(tokens: tuple[tuple[str, str], ...], start: str) -> Tree[Token] | None:
    try:
        return _grammar(False).parse([Token(*token) for token in tokens], start)
    except UnexpectedInput:
        return None


def numbers_in(text: str) -> frozenset[int]:
    """1, 2 or 3; 1 to 4; 1 or more; up to 3."""
    values = [min(int(number[:6]), MANY) for number in re.findall(r"\d+", text)]
    if re.search("or more|or greater|at least", text):
        return frozenset(range(values[0], MANY + 1))
    if "up to" in text:
        return frozenset(range(values[0] + 1))
    spans = re.findall(r"(\d{1,6})(?:-? ?(?:membered )?to -?| ?- ?)(?=(\d{1,6}))", text)
    return frozenset(values).union(*(range(int(low), min(int(high), MANY) + 1) for low, high in spans))
