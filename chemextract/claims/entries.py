"""Turns one list entry into a term."""

import re
from collections.abc import Collection, Sequence
from itertools import dropwhile

from lark import Token, Tree

from chemextract.claims.paraphrase import paraphrased
from chemextract.claims.qualities import qualified
from chemextract.claims.terms import (
    SUBSTITUENT,
    AnyOf,
    Chain,
    Reference,
    Ring,
    Rule,
    Term,
    alternatives,
    doubted,
    with_rule,
)
from chemextract.claims.tidy import CARBONS
from chemextract.claims.tokens import parsed, tokens_of
from chemextract.claims.words import read_word

SHARED_DOUBT = "whether an adjective of one entry limits the next is ambiguous"
DEEPEST_BRACKETS = 6
_CARRIED = {"halogenated": "halo", "fluorinated": "fluoro", "chlorinated": "chloro", "deuterated": "deutero"}


def read_entry(tokens: Sequence[Token], variables: Collection[str], depth: int = 0) -> Term | None:
    """None if it is not understood."""

    def phrase(text: str) -> Term | None:
        return read_entry(tokens_of(paraphrased(text)), variables, depth + 1) if depth < DEEPEST_BRACKETS else None

    if len(tokens) > 1 and tokens[0].type == "LEAD":  # -O-(5-membered heteroaryl), written without the brackets
        inner = read_entry(tokens[1:], variables, depth + 1) if depth < DEEPEST_BRACKETS else None
        return read_word(
            f"{tokens[0]}(the rest)", variables, lambda text: inner if text == "the rest" else phrase(text)
        )
    tree = parsed([_in_context(token, tokens[:place]) for place, token in enumerate(tokens)], "entry")
    if tree is None:
        return None
    head = next(tree.find_data("head")).children
    words = [str(word) for word in head]
    marks = list(
        tree.scan_values(lambda token: isinstance(token, Token) and token not in head and token.type != "NOUN")
    )
    if isinstance(head[0], Token) and head[0].type == "NOUN":  # "a monocyclic group" is a ring, and "a group" nothing
        words = (
            ["ring"]
            if any(re.search("cyclic|aromatic|member", mark) for mark in marks)
            else words * (words == [SUBSTITUENT])
        )
    term = read_word("".join(words), variables, phrase) if words and _go_together(words) else None
    term = term and qualified(term, marks, list(tree.find_data("contents")))
    for mark in marks:
        if term and mark.type in ("OPTIONALLY_SUBSTITUTED", "SUBSTITUTED"):
            least = int(mark.type == "SUBSTITUTED" and not any(other.type == "UNSUBSTITUTED" for other in marks))
            term = with_rule(term, Rule(Reference(name=SUBSTITUENT), least))
        elif term and mark.type == "CARRYING":
            carried = read_word(_carried_name(mark), variables, phrase)
            term = carried and with_rule(term, Rule(carried, int(not re.search("^optionally| unsubstituted", mark))))
    return term


def qualified_by(term: Term, tokens: Sequence[Token]) -> Term | None:
    """`term`, limited by adjectives or by "having 1 to 3 heteroatoms" that stand apart from it."""
    counted = list(dropwhile(lambda token: token.type != "HAVING", tokens))
    tree = parsed([Token("NOUN_RING", "ring"), *counted], "entry")
    contents: list[Tree[Token]] = list(tree.find_data("contents")) if tree else []
    return qualified(term, list(tokens), contents) if tree else None


def with_borrowed_limits(
    term: Term, tokens: list[Token], previous: list[Token], variables: Collection[str]
) -> tuple[Term, list[Token]]:
    """In "C1-4 alkyl or alkoxy" the range may hold for both. Also gives the entry that the next may borrow from."""
    if not previous or any(token.type in ("SIZE", "QUALITY", "HAVING") or CARBONS.search(token) for token in tokens):
        return term, tokens
    head = next((token for token in previous if token.type == "WORD"), None)
    lead = previous[: previous.index(head)] if head else []
    lender, own = (read_entry([head], variables) if head else None), [token for token in tokens if token.type == "WORD"]
    bare = [token for token in lead if token.type.endswith("SUBSTITUTED") and token.type != "UNSUBSTITUTED"]
    if bare and not any(token.type.endswith("SUBSTITUTED") for token in tokens):
        term = with_rule(term, Rule(doubted(Reference(name=SUBSTITUENT), SHARED_DOUBT)))
    if not head or not lender or len(own) != 1 or not _family(lender) or _family(lender) != _family(term):
        return term, previous if bare else tokens
    limits = [token for token in lead if token.type in ("SIZE", "QUALITY", "OR", "COMMA")]
    bounds = CARBONS.match(head)
    borrowed = [Token("WORD", bounds[0] + token) if bounds and token is own[0] else token for token in tokens]
    narrow = read_entry(limits + borrowed, variables) if limits or bounds else None
    if narrow is None:
        return term, previous
    adjective = previous[-1] is head and head.endswith("ic")  # "5-membered carbocyclic or heterocyclic ring"
    return narrow if adjective else AnyOf(options=(narrow, doubted(term, SHARED_DOUBT))), previous


def _family(term: Term) -> str:
    first = next(alternatives(term), None)
    first = next(iter(getattr(first, "holes", {}).values()), first)
    if isinstance(first, Chain) and first.noun.startswith("alk"):
        return "chain"
    return "ring" if isinstance(first, Ring) and not first.shapes else ""


def _go_together(words: list[str]) -> bool:
    """ "Alkyl amino" is one name, and so is "-O- alkyl"."""
    return len(words) == 1 or (words[1].islower() and (words[0].islower() or words[0][-1] in "-)"))


def _carried_name(mark: str) -> str:
    name = re.sub(r"^optionally |^partially or \w+ |-substituted.*", "", mark)
    return _CARRIED.get(name, name)


def _in_context(token: Token, before: Sequence[Token]) -> Token:
    """ "Nitrogen atom" is an entry of its own unless a number precedes it, and "ring" is a mere noun after a name."""
    if token.type == "ELEMENT_ATOMS" and not (before and before[-1].type in ("NUMBERS", "ADDITIONAL")):
        return Token("WORD", re.sub(r"[ -]atoms?$", "", token))
    if token.type == "NOUN_RING" and any(other.type == "WORD" for other in before):
        return Token("NOUN", token)
    return token
