"""Conditions on the variables: "provided that when X is N, R2 is not H"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from chemextract.claims.definitions import DefinitionReader
from chemextract.claims.fits import Binding
from chemextract.claims.matching import Matcher
from chemextract.claims.phrases import JOIN_VERB, Phrases
from chemextract.claims.subject import NOTHING, Site
from chemextract.claims.terms import MANY, Anything, Numbers, Ring, Rule, Term, with_rule

Truth = bool | None  # None: it cannot be told
OPENING = re.compile(
    r"(?:(?:and|further|provided|with|the|provisos?|proviso|that|wherein|however|\(?[a-z]\)|\([ivx]+\))\b[,:]? ?)*"
)
QUANTIFIER = re.compile(
    r"(at least|at most|no more than|not more than|only|exactly|up to)? ?(\d+|none|all|both|neither|each"
    r"|either)(?: of)? (?:the )?"
)
VERB = re.compile(
    r",? ?(?:is|are|may|can|cannot|must|shall|does|do|represents?|denotes?)((?: (?:not|both|all|be|each"
    r"|represent|simultaneously|other than|independently|only|at the same time)\b)*) "
)


@dataclass(frozen=True)
class Count:
    """The number of `names` whose value is (or, if `negated`, is not) `term` lies in `wanted`."""

    names: tuple[str, ...]
    term: Term
    wanted: range
    negated: bool = False

    def holds(self, bindings: Sequence[Binding], matcher: Matcher) -> Truth:
        answers = [answer for name in self.names for answer in self._answers(name, bindings, matcher)]
        wanted = range(len(answers), MANY) if self.wanted.start == MANY else self.wanted
        possible = range(answers.count(True), len(answers) - answers.count(False) + 1)
        verdicts = {count in wanted for count in possible}
        return verdicts.pop() if len(verdicts) == 1 else None

    def _answers(self, name: str, bindings: Sequence[Binding], matcher: Matcher) -> list[Truth]:
        answers: list[Truth] = []
        for value in [binding.value for binding in bindings if binding.name == name] or ["not in the core"]:
            if isinstance(value, int) and isinstance(self.term, Numbers):
                answers.append((value in self.term.values) != self.negated)
            elif isinstance(value, Site) or value == "a bond":
                fit = matcher.best(
                    self.term, value if isinstance(value, Site) else NOTHING._replace(bonds=((-1, -1),) * 2)
                )
                answers.append(None if fit and fit.doubts else bool(fit) != self.negated)
            else:
                answers.append(None)
        return answers


@dataclass(frozen=True)
class Combination:
    parts: tuple["Condition", ...]
    every: bool

    def holds(self, bindings: Sequence[Binding], matcher: Matcher) -> Truth:
        answers = [part.holds(bindings, matcher) for part in self.parts]
        return (not self.every) if (not self.every) in answers else None if None in answers else self.every


@dataclass(frozen=True)
class Implication:
    premise: "Condition"
    conclusion: "Condition"

    def holds(self, bindings: Sequence[Binding], matcher: Matcher) -> Truth:
        premise, conclusion = self.premise.holds(bindings, matcher), self.conclusion.holds(bindings, matcher)
        return True if premise is False or conclusion else False if premise and conclusion is False else None


Condition = Count | Combination | Implication
EVERY = range(MANY, MANY + 1)  # stands for "as many as there are"


def read_proviso(text: str, reader: DefinitionReader) -> Condition | None:
    """None if it is not understood."""
    opening = OPENING.match(text)
    text = text[opening.end() if opening else 0 :].rstrip(" .,;")
    phrases = Phrases(reader.variables)
    if only := re.fullmatch(r"(\S+) (?:is|can|may) (?:only be|only|be only) (.+?) (?:when|if) (.+)", text):
        text = f"when {only[1]} is {only[2]}, then {only[3]}"
    elif inverted := re.fullmatch(r"(?!when|if)(.+?),? (?:when|if) (.+)", text):
        text = f"when {inverted[2]}, then {inverted[1]}"
    if not (conditional := re.match(r"(?:when|if|where) ", text)):
        return _conditions(text, reader, phrases)
    body = text[conditional.end() :]
    cuts = (
        list(re.finditer(r",? then,? ", body))
        or [cut for cut in re.finditer(", ", body) if phrases.starts_statement(body, cut.end())][::-1]
    )
    for cut in cuts:
        premise = _conditions(body[: cut.start()], reader, phrases)
        conclusion = premise and (
            _barred_substituent(body[cut.end() :], premise, reader) or _conditions(body[cut.end() :], reader, phrases)
        )
        if premise and conclusion:
            return Implication(premise, conclusion)
    return None


def names_of(condition: Condition) -> set[str]:
    if isinstance(condition, Count):
        return set(condition.names)
    parts = condition.parts if isinstance(condition, Combination) else (condition.premise, condition.conclusion)
    return set().union(*map(names_of, parts))


def _barred_substituent(text: str, premise: Condition, reader: DefinitionReader) -> Condition | None:
    """ "... then said substitution is not oxo"."""
    match = re.fullmatch(r"(?:said|the) substitu\w+ is not (.+)", text)
    if not match or not isinstance(premise, Count):
        return None
    bearing = with_rule(with_rule(Ring(), Rule(reader.read(match[1]), 1)), Rule(Anything()))
    return replace(premise, term=bearing, wanted=range(1))


def _conditions(text: str, reader: DefinitionReader, phrases: Phrases) -> Condition | None:
    joints = [joint for joint in re.finditer(r",? (and|or) |, ", text) if phrases.starts_statement(text, joint.end())]
    parts, kinds, start = [], set[str | None](), 0
    for joint in [*joints, None]:
        part = _condition(text[start : joint.start() if joint else None], reader, phrases)
        if part:
            parts.append(part)
            start, kinds = (joint.end(), kinds | {joint[1]}) if joint else (start, kinds)
        elif not joint:
            return None
    kinds -= {None}
    return None if len(kinds) > 1 else parts[0] if len(parts) == 1 else Combination(tuple(parts), kinds != {"or"})


def _condition(text: str, reader: DefinitionReader, phrases: Phrases) -> Condition | None:
    quantifier = QUANTIFIER.match(text)
    subject = phrases.subject.match(text, quantifier.end() if quantifier else 0)
    if not subject:
        return None
    names, rest = phrases.names(subject[0]), text[subject.end() :]
    if together := JOIN_VERB.match(rest):
        negated = " not " in together[0]
        return Count(names, reader.read(rest[together.end() :]), range(1) if negated else EVERY)
    rest = re.sub(r" do(?:es)? not exist| is not present", " is absent", rest)
    verb = VERB.match(rest)
    if not verb:
        return None
    value = re.sub(r" (at the same time|simultaneously)$", "", rest[verb.end() :])
    negated = (" not" in verb[0] or "cannot" in verb[0]) != ("other than" in verb[0])
    jointly = bool(re.search("both|all|simultaneously|same time", verb[1] + rest[verb.end() + len(value) :])) or bool(
        quantifier and quantifier[2] in ("both", "all")
    )
    term = reader.read(value)
    if negated and jointly and "other than" not in verb[0]:
        return Count(names, term, range(1, MANY), negated=True)
    how, number = (quantifier[1], quantifier[2]) if quantifier else (None, "either" if " or " in subject[0] else "all")
    count = int(number) if number.isdigit() else 1
    if number in ("none", "neither"):
        wanted = range(1)
    elif number in ("all", "both", "each"):
        wanted = EVERY
    else:
        lower = 0 if how in ("at most", "no more than", "not more than", "up to") else count
        wanted = range(lower, count + 1 if how not in (None, "at least") else MANY)
    return Count(names, term, wanted, negated)
