"""Reads a claim's provisos: as conditions on a match, as excluded compounds, or as changes to its definitions."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from chemextract.claims.conditions import EVERY, Combination, Condition, Count, Implication, values_given
from chemextract.claims.definitions import WIDENING, DefinitionReader
from chemextract.claims.model import Claim
from chemextract.claims.phrases import Phrases
from chemextract.claims.preamble import listed_names
from chemextract.claims.provisos import read_proviso
from chemextract.claims.terms import Absent, AllOf, AnyOf, Numbers, Term, Without, any_of, doubted, narrowed, unknown
from chemextract.claims.tidy import DRAWING, tidy
from chemextract.claims.vocabulary import Vocabulary

EXCLUSION = re.compile(
    r"(?:(?:provided|wherein|with|the|further|proviso|that|and|but|said)\b,? )*"
    r"(?:compounds?(?: of [Ff]ormula \S+)? (?:is|are) (?:not|other than)|(?:following )?compounds are excluded"
    r"|excluding|exception of|except for):? (?!(?:the |those )?compounds? (?:where|in which))(.+)"
)


@dataclass
class Restrictions:
    claim: Claim
    vocabulary: Vocabulary
    names: Collection[str]
    conditions: list[tuple[Condition, str]] = field(default_factory=list)  # each with its words
    excluded: list[str] = field(default_factory=list)
    not_understood: list[str] = field(default_factory=list)
    unparsed: dict[str, list[str]] = field(default_factory=dict)  # by field of the claim
    _given: dict[str, list[Term]] = field(default_factory=dict)  # the values that provisos give to each variable
    _absences: dict[str, list[tuple[Condition, str]]] = field(default_factory=dict)  # when each may be absent

    def read(self) -> None:
        for place, words in enumerate(self.claim.provisos):
            self.unparsed[f"provisos.{place}"] = self._read(words.text)
        as_defined = dict(self.vocabulary.definitions)
        for name, terms in self._given.items():
            self._define(name, terms)
        for name, cases in self._absences.items():
            usual = self.vocabulary.definitions[name]
            self.vocabulary.definitions[name] = AnyOf(options=(usual, Absent(words="absent")), words=usual.words)
            present = Count((name,), Absent(), EVERY, negated=True)
            allowed = Count((name,), as_defined[name], EVERY)
            self.conditions.append(
                (Combination((present, allowed, *(premise for premise, _ in cases)), False), cases[0][1])
            )

    def _read(self, words: str) -> list[str]:
        """Gives what was not understood."""
        reader, text, definitions = DefinitionReader(self.names), tidy(words), self.vocabulary.definitions
        if (exclusion := EXCLUSION.fullmatch(text)) and (compounds := _compounds_in(exclusion[1])):
            self.excluded += compounds
            return []
        condition = read_proviso(text, reader)
        if condition is None:
            if self.claim.depends_on and self._narrow_a_class(text):
                return []
            self.not_understood.append(words)
            if WIDENING.search(text) or re.match("when|if", text):  # "when X is N, R1 may also be ..."
                for name in set(Phrases(self.names).name.findall(text)) & set(definitions):
                    self._given.setdefault(name, []).append(unknown(words))
            return [words]
        undrawn = set(definitions) - self.vocabulary.drawn_names
        if isinstance(condition, Count) and _bars_a_value(condition) and (name := condition.names[0]) in undrawn:
            broad = definitions[name]
            definitions[name] = Without(inner=broad, barred=condition.term, words=f"{broad.words}, {words}")
        else:
            self.conditions.append((condition, words))
            self._allow_absence(condition, words)
            for name, term in values_given(condition):
                self._given.setdefault(name, []).append(term)
        return reader.unparsed

    def _allow_absence(self, condition: Condition, words: str) -> None:
        """ "When X is N, R1 is absent" lets R1 be absent then, and only then, whatever its definition says."""
        if isinstance(condition, Implication) and isinstance(rule := condition.conclusion, Count):
            for name in rule.names if isinstance(rule.term, Absent) and not rule.negated else ():
                if name in self.vocabulary.drawn_names and name in self.vocabulary.definitions:
                    self._absences.setdefault(name, []).append((condition.premise, words))

    def _narrow_a_class(self, text: str) -> bool:
        """ "The compound of claim 1, wherein the heteroaryl is pyridyl", if only one variable or join has one."""
        reader, vocabulary = DefinitionReader(self.names, "the claim"), self.vocabulary
        reader.read(f"absent, wherein {text}")
        if reader.unparsed or len(reader.clauses) != 1 or (clause := reader.clauses[0][0]).permits:
            return False
        doubt = f'whether "{clause.words}" leaves the other values open is ambiguous'

        def narrower(broad: Term) -> Term | None:
            listed = broad.parts[-1] if isinstance(broad, AllOf) else broad
            options = listed.options if isinstance(listed, AnyOf) else (listed,)
            changed = [clause.applied(option) for option in options]
            kept = [new or doubted(old, doubt) for old, new in zip(options, changed, strict=True)]
            return narrowed(broad, any_of(kept, clause.words)) if any(changed) else None

        owners = clause.subject.owners
        named = {name: narrower(term) for name, term in vocabulary.definitions.items() if name in owners or not owners}
        joins = [narrower(join.term) if not owners or owners & join.names else None for join in vocabulary.joins]
        if sum(map(bool, [*named.values(), *joins])) != 1:
            return False
        vocabulary.definitions |= {name: term for name, term in named.items() if term}
        vocabulary.joins = [
            replace(old, term=new or old.term) for old, new in zip(vocabulary.joins, joins, strict=True)
        ]
        return True

    def _define(self, name: str, terms: list[Term]) -> None:
        """ "When X is C, R1 is ..." may be all that defines R1, or may add to its definition."""
        definitions, numbers = self.vocabulary.definitions, [term.values for term in terms if isinstance(term, Numbers)]
        if name not in definitions and numbers:
            definitions[name] = Numbers(values=frozenset().union(*numbers))
        elif name not in definitions:
            definitions[name] = any_of(terms, "the conditions on it")
        elif not self.claim.depends_on and not isinstance(definitions[name], Numbers):
            more = doubted(any_of(terms), f"only a proviso allows this value of {name}")
            definitions[name] = AnyOf(options=(definitions[name], more), words=definitions[name].words)


def _bars_a_value(count: Count) -> bool:
    return len(count.names) == 1 and count.negated and count.wanted == EVERY and not isinstance(count.term, Numbers)


def _compounds_in(text: str) -> list[str]:
    drawn = [drawing[1:-1] if " ??" not in drawing else f"? {drawing[1:-1]}" for drawing in DRAWING.findall(text)]
    names = listed_names(DRAWING.sub(" ; ", text))
    are_names = all(re.search(r"\d|yl|ine\b|ol\b", name) and len(name.split()) < 4 for name in names)
    return drawn + names if are_names else []
