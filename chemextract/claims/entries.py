"""Turns one parsed list entry into a term."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files

from lark import Lark, Token, Tree, UnexpectedInput
from lark.lexer import Lexer

from chemextract.claims.terms import (
    MANY,
    SATURATIONS,
    AllOf,
    Amount,
    AnyOf,
    Anything,
    Chain,
    Content,
    Contents,
    Formula,
    Reference,
    Ring,
    Rule,
    Saturation,
    Term,
    any_of,
    with_rule,
)  # fmt: skip
from chemextract.claims.vocabulary import SUBSTITUENT
from chemextract.claims.words import read_word

ELEMENTS = {"carbon": "C", "nitrogen": "N", "oxygen": "O", "sulfur": "S", "phosphorus": "P"}
SATURATION_WORDS: dict[str, set[Saturation]] = {
    "aromatic": {"aromatic"},
    "nonaromatic": {"saturated", "unsaturated"},
    "saturated": {"saturated"},
    "fullysaturated": {"saturated"},
    "unsaturated": {"unsaturated", "partly aromatic", "aromatic"},
    "fullyunsaturated": {"aromatic"},
    "partiallysaturated": {"unsaturated", "partly aromatic"},
    "partiallyunsaturated": {"unsaturated", "partly aromatic"},
    "partlysaturated": {"unsaturated", "partly aromatic"},
    "partlyunsaturated": {"unsaturated", "partly aromatic"},
}
CYCLES = {"mono": {1}, "monocyclic": {1}, "bicyclic": {2}, "tricyclic": {3}, "polycyclic": {2, 3, 4}}
SHAPES = {"linear": "linear", "unbranched": "linear", "straight": "linear", "branched": "branched"}
LOWER = range(1, 7)  # "lower" usually ends at 4 or 6 carbons, and sometimes at 8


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
        return Lark(
            text + "\nanything: SEMICOLON | SUCH_AS\n",
            start=["entry", "substitution", "anything"],
            parser=None,
            lexer="basic",
        )
    return Lark(text, start=["entry", "substitution"], parser="earley", lexer=_Given)


def tokens_of(text: str) -> list[Token]:
    return list(_grammar(True).lex(text))


def parsed(tokens: Sequence[Token], start: str) -> Tree[Token] | None:
    try:
        return _grammar(False).parse(tokens, start) if tokens else None
    except UnexpectedInput:
        return None


def numbers_in(text: str) -> frozenset[int]:
    """1, 2 or 3; 1 to 4; one or more; up to 3."""
    values = [int(number) for number in re.findall(r"\d+", text)]
    if re.search("or more|at least", text):
        return frozenset(range(values[0], MANY + 1))
    if "up to" in text:
        return frozenset(range(min(values[0], MANY) + 1))
    spans = re.findall(
        r"(\d+)(?:-? ?to -?| ?- ?| and (?=\d+$))(?=(\d+))"
        if "between" in text
        else r"(\d+)(?:-? ?to -?| ?- ?)(?=(\d+))",
        text,
    )
    return frozenset(values).union(*(range(int(low), min(int(high), MANY) + 1) for low, high in spans))


def read_entry(tokens: Sequence[Token], variables: Collection[str], more_to_come: bool = False) -> Term | None:
    """None if it is not understood. `more_to_come` says that a clause will name the substituents."""
    tokens = [_in_context(token, tokens[:place]) for place, token in enumerate(tokens)]
    tree = parsed(tokens, "entry")
    if tree is None:
        return None
    heads = next(tree.find_data("head")).children
    words = [str(word).removesuffix("s") if word in ("rings", "heterocycles") else str(word) for word in heads]
    term = read_word("".join(words), variables) if len(words) == 1 or all(word.islower() for word in words) else None
    marks = [child for child in tree.children if isinstance(child, Token)]
    if term is None or (term := _qualified(term, marks, list(tree.find_data("contents")))) is None:
        return None
    kinds = {mark.type for mark in marks}
    if kinds & {"OPTIONALLY_SUBSTITUTED", "SUBSTITUTED"} and not more_to_come:
        term = with_rule(term, Rule(Reference(name=SUBSTITUENT), least=int("SUBSTITUTED" in kinds)))
    return term


def _in_context(token: Token, before: Sequence[Token]) -> Token:
    """ "Nitrogen atom" is an entry of its own unless a number precedes it, and "ring" is a mere noun after a name."""
    if token.type == "ELEMENT_ATOMS" and not (before and before[-1].type in ("NUMBERS", "ADDITIONAL")):
        return Token("WORD", re.sub(r"[ -]atoms?$", "", token))
    if token.type == "NOUN_RING" and any(other.type == "WORD" for other in before):
        return Token("NOUN", token)
    return token


def _qualified(term: Term, marks: list[Token], contents: list[Tree[Token]]) -> Term | None:
    qualities = [re.sub(r"[- ]|chain(ed)?", "", mark.lower()) for mark in marks if mark.type == "QUALITY"]
    sizes = [numbers_in(mark) for mark in marks if mark.type == "SIZE"]
    if not qualities and not sizes and not contents:
        return term
    if isinstance(term, AnyOf):
        options = [_qualified(option, marks, contents) for option in term.options]
        return any_of([option for option in options if option], term.words) if any(options) else None
    if isinstance(term, Reference) and (ring := _qualified_ring(Ring(), qualities, sizes, contents)):
        return AllOf(parts=(term, with_rule(ring, Rule(Anything()))))  # "C-linked Het2"
    if isinstance(term, Formula) and len(term.holes) == 1:
        ((name, hole),) = term.holes.items()
        inner = _qualified(hole, marks, contents)
        return inner and replace(term, holes={name: inner})
    if isinstance(term, Ring):
        return _qualified_ring(term, qualities, sizes, contents)
    if not isinstance(term, Chain | Content) or sizes or set(qualities) - {*SHAPES, "lower", "saturated"}:
        return None
    for amount in (amount for tree in contents for amount in tree.find_data("amount")):
        if not re.match(r"carbon|C[ -]", str(amount.children[-1])):
            return None
        counts = numbers_in(str(amount.children[0]))
        term = replace(term, carbons=range(min(counts), max(counts) + 1))
    if isinstance(term, Chain) and (shapes := {SHAPES[word] for word in qualities if word in SHAPES}):
        term = replace(term, shapes=frozenset(shapes))
    if "lower" in qualities and term.carbons.stop == MANY:
        longer = replace(
            term, carbons=range(LOWER.stop, 9), doubt='how long a "lower" group may be depends on the description'
        )
        return AnyOf(options=(replace(term, carbons=LOWER), longer), words=term.words)
    return term


def _qualified_ring(
    ring: Ring, qualities: list[str], sizes: list[frozenset[int]], contents: list[Tree[Token]]
) -> Term | None:
    if saturations := frozenset().union(*(SATURATION_WORDS.get(word, ()) for word in qualities)):
        arguable = {"partly aromatic"} if {"aromatic", "nonaromatic"} & set(qualities) else set()
        ring = replace(
            ring, saturations=saturations & (ring.saturations | ring.arguable), arguable=SATURATIONS & arguable
        )
    cycles = frozenset().union(*(CYCLES.get(word, ()) for word in qualities))
    ring = replace(ring, cycles=cycles or None, sizes=frozenset().union(*sizes) or ring.sizes)
    for word in qualities:
        if linked := re.fullmatch("([cn])(linked|attached|bound)", word):
            ring = replace(ring, linked_by=linked[1].upper())
        elif word.endswith("containing"):
            needed = Amount(frozenset(range(1, MANY)), frozenset(ELEMENTS.get(word.removesuffix("containing"), "N")))
            ring = replace(ring, contents=(Contents((needed, Amount(frozenset(range(MANY))))),))
        elif word in SHAPES or word == "lower":
            return None
    for tree in contents:
        alternatives = []
        for option in tree.find_data("option"):
            amounts = []
            for amount in option.find_data("amount"):
                numbers, noun = numbers_in(str(amount.children[0])), amount.children[-1]
                assert isinstance(noun, Token)
                elements = frozenset(
                    ELEMENTS.get(name, name) for name in re.findall(rf"\b({'|'.join(ELEMENTS)}|[CNOSP])s?\b", noun)
                )
                if noun.type == "RING_ATOMS":
                    ring = replace(ring, sizes=numbers)
                elif elements == {"C"}:
                    ring = replace(ring, carbons=range(min(numbers), max(numbers) + 1))
                else:
                    optional = {0} if "optionally" in str(tree.children[0]) else set()
                    amounts.append(Amount(numbers | optional, elements, len(amount.children) == 3))
            size = next(
                (numbers_in(child) for child in option.children if isinstance(child, Token) and child.type == "SIZE"),
                None,
            )
            open_ended = "compris" in str(tree.children[0]) and not any(len(amount.elements) != 1 for amount in amounts)
            alternatives += [Contents(tuple(amounts), size, open_ended)] * bool(amounts)
        ring = replace(ring, contents=tuple(alternatives) or ring.contents)
    return ring
