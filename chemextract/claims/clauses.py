"""Clauses that say more about groups named before: "wherein said phenyl is optionally substituted with halo"."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from lark import Token
from rdkit import Chem

from chemextract.claims.entries import read_entry
from chemextract.claims.lists import entries_of
from chemextract.claims.phrases import written_in_full
from chemextract.claims.terms import (
    Chain,
    Formula,
    Reference,
    Ring,
    Skeleton,
    Term,
    alternatives,
    is_unlisted,
    rewritten,
)
from chemextract.claims.tokens import tokens_of

SCOPE_DOUBT = "which groups a clause applies to is ambiguous"
Effect = Callable[[Skeleton | Reference, str], Term | None]  # takes a group, and a doubt whether it is meant
_IDLE = re.compile(
    r"\b(?:said|the|each|any|every|all|both|such|these|those|of|above(?:-?mentioned)?|afore(?:said|mentioned)|foregoing"
    r"|preceding|mentioned|listed|recited|independently|(?:when|if|where) present|formed|resulting|latter|which"
    r"|(?:optionally )?substituted|optional|hydrogen-containing|substitutable)\b"
)
_AS_PARTS = re.compile(
    r",? (?:each )?(?:whether |either )?(?:alone|by itself|used alone) or as (?:a )?part of [\w ]+,?"
)
_OWNERS = re.compile(r" (?:in|of|for|on|at|within|represented by|as|from)(?: the definitions? of| each of| any of)? ")


@dataclass(frozen=True)
class Subject:
    groups: tuple[Term, ...] = ()  # none for every group
    owners: frozenset[str] = frozenset()  # the variables whose groups are meant
    parts_too: bool = False  # "the alkyl portion", which alkoxy has too
    only_substituted: bool = False  # "the substituents", of whatever was called substituted
    last: int = 0  # "the three last-mentioned radicals"

    def claim_on(self, group: Skeleton | Reference, wanted: Sequence[Term]) -> bool | None:
        """Whether it means `group`; None if it may."""
        if self.only_substituted and not any(is_unlisted(rule.term) for rule in group.rules):
            return False
        if not self.groups:
            return can_be_substituted(group)
        answers = [_means(term, group, self.parts_too) for term in wanted]
        return True if True in answers else None if None in answers else False


@dataclass(frozen=True)
class Clause:
    words: str
    subject: Subject
    effect: Effect
    general: bool = False  # it stands apart, after a semicolon
    universal: bool = False  # it says "each", "any" or "the above"

    @property
    def permits(self) -> bool:
        return "optionally" in self.words

    def applied(self, term: Term, doubt: str = "") -> Term | None:
        """None if it is about nothing in `term`."""
        wanted = [part for group in self.subject.groups for part in alternatives(group)]
        own = [self._is_surely_in(term, part) for part in wanted]
        elsewhere = [part for part, found in zip(wanted, own, strict=True) if not found]
        results: list[Term | None] = []

        def change(group: Skeleton | Reference, nested: bool = False) -> Term | None:
            answer = self.subject.claim_on(group, wanted)
            if answer is not False:
                # What is only a part or a substituent is surely meant if nothing else answers to the name.
                sure = (answer and not nested) or any(_means(part, group, True) for part in elsewhere)
                results.append(self.effect(group, doubt if sure else SCOPE_DOUBT))
            changed = results[-1] if answer is not False else None
            if nested or not (wanted or self.subject.only_substituted):
                return changed
            return _in_substituents(changed or group, group, lambda inner: change(inner, True)) or changed

        result = rewritten(term, change)
        return result if results and all(results) else None

    def misses_some_of(self, term: Term) -> bool:
        return any(
            not any(self._is_surely_in(term, part, True) for part in alternatives(group))
            for group in self.subject.groups
        )

    @staticmethod
    def _is_surely_in(term: Term, wanted: Term, parts_too: bool = False) -> bool:
        found: list[bool | None] = []
        rewritten(term, lambda group: found.append(_means(wanted, group, parts_too)))
        return True in found


def _in_substituents(changed: Term, group: Skeleton | Reference, change: Callable[..., Term | None]) -> Term | None:
    """`changed`, with `change` made to the substituents that `group` had already."""
    hits: list[Term | None] = []

    def noted(inner: Skeleton | Reference) -> Term | None:
        hits.append(change(inner))
        return hits[-1]

    fresh = {rule: replace(rule, term=rewritten(rule.term, noted)) for rule in group.rules if not rule.in_name}
    if not any(hits) or not isinstance(changed, Skeleton | Reference):
        return None
    return replace(changed, rules=tuple(fresh.get(rule, rule) for rule in changed.rules))


def can_be_substituted(group: Skeleton | Reference) -> bool:
    """ "Each of which is substituted" does not turn hydroxy into alkoxy."""
    return (
        not isinstance(group, Formula)
        or group.drawn
        or bool(group.holes)
        or bool(re.search("CH|Ph|Me|Et|Bn", group.text))
    )


def _means(wanted: Term, group: Skeleton | Reference, parts_too: bool) -> bool | None:
    if isinstance(wanted, Reference) or isinstance(group, Reference):
        return isinstance(wanted, Reference) and isinstance(group, Reference) and wanted.name == group.name
    if not isinstance(wanted, Skeleton):
        return False
    if wanted.doubt and wanted.noun == "cycloaliphatic":
        return False
    if isinstance(wanted, Ring) and isinstance(group, Ring) and not wanted.shapes:
        apart = (wanted.sizes and group.sizes and not wanted.sizes & group.sizes) or (
            wanted.cycles and group.cycles and not wanted.cycles & group.cycles
        )
        if apart or not wanted.saturations & group.saturations:
            return False
        if wanted.noun == "ring" or (wanted.names & group.names):
            return True
        if wanted.noun != group.noun and wanted.hetero == _is_hetero(group) and _may_be(group, wanted):
            return parts_too or None  # "said aryl", of a phenyl
    if wanted.names & group.names or (
        wanted.noun == "aliphatic" and isinstance(wanted, Chain) and isinstance(group, Chain)
    ):
        return True
    simple = not any(rule.in_name for rule in wanted.rules) and isinstance(wanted, Ring | Chain)
    return (parts_too or None) if simple and wanted.noun == group.noun else False


def _is_hetero(ring: Ring) -> bool | None:
    return bool(re.search("#(?!6\\b)|[NOSnos]", Chem.MolToSmarts(ring.shapes[0]))) if ring.shapes else ring.hetero


def _may_be(ring: Ring, wanted: Ring) -> bool:
    if not ring.shapes:
        return ring.saturations <= wanted.saturations
    aromatic = any(atom.GetIsAromatic() for atom in ring.shapes[0].GetAtoms())
    return ("aromatic" if aromatic else "saturated") in wanted.saturations


def read_subject(text: str, variables: Collection[str]) -> Subject | None:
    """None if any word of it is not understood."""
    if last := re.fullmatch(r"(?:the )?(?:(\d+) last|last (\d+)|latter (\d+))(?:[- ]\w+)?(?: groups| radicals)?", text):
        return Subject(last=int(last[1] or last[2] or last[3]))
    parts_too = bool(_AS_PARTS.search(text) or re.search(r"\b(portion|part|moiet(y|ie))s?\b", text))
    substituents = re.match(
        r"(?:(?:the|said|each|any|optional|such) )*substitu(?:ent|tion)s?\b(?: (?:on|of|for|in)\b)?", text
    )
    only_substituted = bool(substituents) or "substituted" in text
    named, *places = _OWNERS.split(" " + _AS_PARTS.sub("", text[substituents.end() if substituents else 0 :]))
    groups, owners = list[Term](), set[str]()
    for rank, words in enumerate([named, *places]):
        for entry in entries_of(tokens_of(_IDLE.sub(" ", written_in_full(words).replace("wherein", ",")))):
            names = [token for token in entry.tokens if token.type != "NOUN"]
            if names and names[-1] in variables and all(token.lower() == "ring" for token in names[:-1]):
                owners.add(str(names[-1]))
            elif len(names) == 2 and names[0] in variables and (term := read_entry(names[1:], variables)):
                groups.append(term)  # "the R1 alkyl"
                owners.add(str(names[0]))
            elif names:
                term = None if entry.opening else read_entry(_singular(entry.tokens), variables)
                if term is None:
                    return None
                parts_too = parts_too or bool(rank and groups)  # "phenyl in phenalkyl"
                groups += [term] * (not rank or not named.strip() or not _IDLE.sub("", named).strip(" ,"))
    return Subject(tuple(groups), frozenset(owners), parts_too, only_substituted)


def _singular(tokens: Sequence[Token]) -> list[Token]:
    return [Token(token.type, re.sub(r"(?<=yl)s$|(?<=cycle)s$", "", token)) for token in tokens]
