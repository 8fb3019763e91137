"""Conditions on the values of variables, each of which is true, false, or cannot be told."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from chemextract.claims.fits import Binding
from chemextract.claims.matching import Matcher
from chemextract.claims.subject import NOTHING, PLAIN_BOND, Site
from chemextract.claims.terms import MANY, Numbers, Term

Truth = bool | None  # None: it cannot be told
EVERY = range(MANY, MANY + 1)  # stands for "as many as there are"


def _answers(name: str, term: Term, bindings: Sequence[Binding], matcher: Matcher) -> list[Truth]:
    """Whether each occurrence of the variable is `term`."""
    answers: list[Truth] = []
    values = [binding.value for binding in bindings if binding.name == name]
    for value in values or [NOTHING if name in matcher.vocabulary.drawn_names else "not in the core"]:
        if isinstance(value, int) and isinstance(term, Numbers):
            answers.append(value in term.values)
        elif isinstance(value, Site) or value == "a bond":
            fit = matcher.best(term, value if isinstance(value, Site) else PLAIN_BOND)
            answers.append(None if fit and fit.doubts else bool(fit))
        else:
            answers.append(None)
    return answers


def _combined(answers: list[Truth], every: bool) -> Truth:
    return (not every) if (not every) in answers else None if None in answers else every


@dataclass(frozen=True)
class Count:
    """The number of `names` whose value is (or, if `negated`, is not) `term` lies in `wanted`."""

    names: tuple[str, ...]
    term: Term
    wanted: range
    negated: bool = False

    def holds(self, bindings: Sequence[Binding], matcher: Matcher) -> Truth:
        found = (answer for name in self.names for answer in _answers(name, self.term, bindings, matcher))
        answers = [None if answer is None else answer != self.negated for answer in found]
        if self.wanted == EVERY and len(self.names) == 1 and not self.negated and {True, False} <= set(answers):
            return None  # "when R is Cl", of a formula with several R
        wanted = range(len(answers), MANY) if self.wanted == EVERY else self.wanted
        possible = range(answers.count(True), len(answers) - answers.count(False) + 1)
        verdicts = {count in wanted for count in possible}
        return verdicts.pop() if len(verdicts) == 1 else None


@dataclass(frozen=True)
class Partition:
    """So many of `names` are `term`, and the others are `rest`."""

    names: tuple[str, ...]
    term: Term
    wanted: range
    rest: Term

    def holds(self, bindings: Sequence[Binding], matcher: Matcher) -> Truth:
        first, second = (
            [answer for name in self.names for answer in _answers(name, term, bindings, matcher)]
            for term in (self.term, self.rest)
        )
        able = [place for place, answer in enumerate(first) if answer is not False]
        choices = (chosen for count in self.wanted[: len(able) + 1] for chosen in combinations(able, count))
        ways = [
            _combined([first[k] if k in chosen else second[k] for k in range(len(first))], True) for chosen in choices
        ]
        return _combined(ways, False)


@dataclass(frozen=True)
class Total:
    """The sum of some counts is one of `values`."""

    names: tuple[str, ...]
    values: frozenset[int]

    def holds(self, bindings: Sequence[Binding], matcher: Matcher) -> Truth:
        counts = {binding.name: binding.value for binding in bindings if isinstance(binding.value, int)}
        return sum(counts[name] for name in self.names) in self.values if set(self.names) <= set(counts) else None


@dataclass(frozen=True)
class Sameness:
    """The variables all have one value, or do not."""

    names: tuple[str, ...]
    same: bool

    def holds(self, bindings: Sequence[Binding], matcher: Matcher) -> Truth:
        values = [binding for binding in bindings if binding.name in self.names]
        spelled = {matcher.subject.canonical(value) if isinstance(value, Site) else value for _, value, _ in values}
        return (len(spelled) == 1) == self.same if {name for name, _, _ in values} == set(self.names) else None


@dataclass(frozen=True)
class Combination:
    """`every` is True for "and", False for "or", and None for readings of the same words, which must agree."""

    parts: tuple["Condition", ...]
    every: bool | None
    negated: bool = False

    def holds(self, bindings: Sequence[Binding], matcher: Matcher) -> Truth:
        answers = [part.holds(bindings, matcher) for part in self.parts]
        agreed = answers[0] if len(set(answers)) == 1 else None
        answer = agreed if self.every is None else _combined(answers, self.every)
        return None if answer is None else answer != self.negated


@dataclass(frozen=True)
class Implication:
    premise: "Condition"
    conclusion: "Condition"

    def holds(self, bindings: Sequence[Binding], matcher: Matcher) -> Truth:
        premise, conclusion = self.premise.holds(bindings, matcher), self.conclusion.holds(bindings, matcher)
        return True if premise is False or conclusion else False if premise and conclusion is False else None


Condition = Count | Partition | Total | Sameness | Combination | Implication


def values_given(condition: Condition) -> list[tuple[str, Term]]:
    """Each variable that it says is something, with that value."""
    match condition:
        case Count(negated=False) if condition.wanted.stop > 1:
            return [(name, condition.term) for name in condition.names]
        case Partition():
            return [(name, term) for name in condition.names for term in (condition.term, condition.rest)]
        case Combination(negated=False):
            return [pair for part in condition.parts for pair in values_given(part)]
        case Implication():
            return values_given(condition.conclusion)
    return []
