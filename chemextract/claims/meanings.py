"""Reads a claim's definitions and joins into a vocabulary that already holds those of the claim it depends on."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from chemextract.claims.clauses import SCOPE_DOUBT, Clause
from chemextract.claims.defined_terms import as_described
from chemextract.claims.definitions import DefinitionReader
from chemextract.claims.model import Claim
from chemextract.claims.phrases import JOIN_VERB, Phrases
from chemextract.claims.terms import (
    SUBSTITUENT,
    Absent,
    AnyOf,
    Anything,
    Reference,
    Rule,
    Skeleton,
    Term,
    alternatives,
    any_of,
    bearing,
    doubted,
    is_unlisted,
    narrowed,
    rewritten,
    subterms,
    unknown,
)
from chemextract.claims.tidy import printed, tidy
from chemextract.claims.tokens import numbers_in
from chemextract.claims.vocabulary import Join, Vocabulary

SEVERAL = re.compile(
    r"(?P<none>(?:hydrogen|H|absent),? or (?:is |represents )?)?(?:from )?"
    r"(?P<numbers>up to \d+|\d+ or more|\d+(?:(?:,? (?:to|or) |, |-)\d+){0,9}) "
    r"(?:(?P<optional>optional )|independent |and |identical |or |different ){0,5}"
    r"(?:(?:substitu\w+|groups?|radicals?)(?: (?:in|on) the \w+ (?:moiety|ring))?,? |(?=halo|fluor|chlor|methyl))"
)
DOUBLE_BOND = re.compile(r"(?:an? )?(?:additional |second |carbon-carbon )?(?:double )?bond")
ON_ONE_ATOM = re.compile(r"same|geminal|single|common")
ON_ADJACENT_ATOMS = re.compile(r"(?<!non-)(?<!with )(?<!with the )(?<!with an )adjacent|vicinal|neighbo")


@dataclass
class _Part:
    """A definition or a join, while clauses may still change it."""

    text: str
    term: Term
    reader: DefinitionReader


@dataclass
class Meanings:
    claim: Claim
    vocabulary: Vocabulary
    names: Collection[str]
    unparsed: dict[str, list[str]] = field(default_factory=dict)  # by field of the claim
    doubts: list[str] = field(default_factory=list)
    _parts: dict[str, _Part] = field(default_factory=dict)  # by variable, or by the field of a join

    def read(self, defined_terms: dict[str, str]) -> None:
        claim, vocabulary = self.claim, self.vocabulary
        self._read_definitions()
        joins = [join for place in range(len(claim.joins)) if (join := self._read_join(place))]
        self._apply_clauses()
        terms = {key: as_described(part.term, defined_terms) for key, part in self._parts.items()}
        vocabulary.joins = [join for join in vocabulary.joins if not join.names & set(claim.variables)]
        vocabulary.double_bonds = [pair for pair in vocabulary.double_bonds if not pair & set(claim.variables)]
        for name in claim.variables:
            broad = vocabulary.definitions.get(name)
            vocabulary.definitions[name] = self._within(broad, terms[name]) if broad else terms[name]
        inherited = list(vocabulary.joins)
        for key, pairs, opening in joins:
            self._add_join(self._parts[key].text, pairs, opening, terms[key], inherited)

    def _read_definitions(self) -> None:
        read: dict[str, _Part] = {}
        for name, words in self.claim.variables.items():
            text = tidy(words.text)
            if several := SEVERAL.match(text):
                counts = numbers_in(several["numbers"]) | ({0} if several["none"] or several["optional"] else set())
                self.vocabulary.several[name] = range(min(counts), max(counts) + 1)
            if text not in read or read[text].reader.clauses:  # "R1 to R9 are ..." is read once
                reader = DefinitionReader(self.names, name)
                read[text] = _Part(text, reader.read(text[several.end() if several else 0 :]), reader)
            self._parts[name] = replace(read[text])
            if text.startswith("each ") or any(
                re.search(r"\b\d+ |more", words) for words in read[text].reader.unparsed
            ):
                self.vocabulary.perhaps_several.add(name)
            self.unparsed[f"variables.{name}"] = list(read[text].reader.unparsed)

    def _read_join(self, place: int) -> tuple[str, list[frozenset[str]], str] | None:
        """Its field, its pairs of variables, and its words up to what they form."""
        key, words = f"joins.{place}", self.claim.joins[place].text
        text = tidy(words)
        subject = Phrases(self.names).subject.match(text)
        verb = JOIN_VERB.match(text, subject.end()) if subject else None
        if not subject or not verb:
            self.doubts.append(f'"{words}" was not understood')
            self.unparsed[key] = [words]
            return None
        subjects = re.split(r",? (?:and/)?or |, (?:and )?(?=\w+ and )", subject[0])
        pairs = [frozenset(Phrases().names(part)) for part in subjects]
        pairs = pairs if all(len(pair) == 2 for pair in pairs) else [frozenset(Phrases().names(subject[0]))]
        body, reader = text[verb.end() :], DefinitionReader(self.names, key)
        if bond := DOUBLE_BOND.match(body):
            body = re.sub(r"^,? ?(or )?", "", body[bond.end() :])
        self._parts[key] = _Part(text, reader.read(body) if body else AnyOf(options=()), reader)
        self.unparsed[key] = reader.unparsed
        return key, pairs, text[: verb.end()]

    def _add_join(
        self, text: str, pairs: list[frozenset[str]], opening: str, term: Term, inherited: list[Join]
    ) -> None:
        vocabulary = self.vocabulary
        is_bond = DOUBLE_BOND.match(text, len(opening)) or any(isinstance(part, Absent) for part in alternatives(term))
        vocabulary.double_bonds += pairs if is_bond else []
        spans = frozenset([1] * bool(ON_ONE_ATOM.search(opening)) + [2] * bool(ON_ADJACENT_ATOMS.search(opening)))
        if re.search(r"\((?:when|if) \S+ is\b", opening):
            term = doubted(term, f'the condition in "{printed(text)}" was not checked')
        for pair in pairs:
            broader = [join for join in inherited if join.names == pair]
            vocabulary.joins = [join for join in vocabulary.joins if join not in broader]
            formed = self._within(any_of([join.term for join in broader]), term) if broader else term
            vocabulary.joins.append(Join(pair, formed, printed(text), spans))
            if self.claim.depends_on and not re.search("may|can|optional", opening):
                # A dependent claim that only joins them leaves no other value.
                for name in pair - set(self.claim.variables):
                    vocabulary.definitions.pop(name, None)

    def _apply_clauses(self) -> None:
        """A clause may be about other definitions than the one that it follows."""
        texts = [self._parts[name].text for name in self.claim.variables]
        done: set[tuple[str, str]] = set()
        for home, part in list(self._parts.items()):
            for clause, applied in part.reader.clauses:
                if (part.text, clause.words) not in done:
                    done.add((part.text, clause.words))
                    self._apply_elsewhere(home, clause, applied, part.text not in texts[:-1] or part.text in texts[-1:])

    def _apply_elsewhere(self, home: str, clause: Clause, applied: bool, is_last: bool) -> None:
        parts, owners = self._parts, clause.subject.owners
        fellows = {key for key, part in parts.items() if part.text == parts[home].text}
        wider = clause.misses_some_of(parts[home].term)
        if owners or not applied or (is_last and clause.general and (wider or clause.universal)):
            doubt = ""
        elif is_last + clause.general + wider > 1:
            doubt = SCOPE_DOUBT
        else:
            return
        for key in ((owners & set(parts)) if owners else set(parts)) - fellows:
            if changed := clause.applied(parts[key].term, doubt):
                parts[key].term, applied = changed, True
        if not applied and not owners & fellows - {home}:
            self.unparsed[f"variables.{home}" if home in self.claim.variables else home].append(clause.words)
            for part in (parts[key] for key in (owners & set(parts)) or fellows):
                part.term = any_of([part.term] * clause.permits + [unknown(clause.words)], part.term.words)

    def _within(self, broad: Term, narrow: Term) -> Term:
        """A dependent claim that names substituents shows that its parent's bare group, or bare "substituted", allows
        them.
        """
        groups = [part for part in alternatives(narrow) if isinstance(part, Skeleton)]
        nouns = {part.noun for part in groups if not all(rule.in_name for rule in part.rules)}
        explicit = SUBSTITUENT not in self.vocabulary.definitions and not any(
            isinstance(part, Reference) and part.name == SUBSTITUENT for part in subterms(narrow)
        )

        def opened(group: Skeleton | Reference) -> Term | None:
            if explicit and any(is_unlisted(rule.term) for rule in group.rules):
                rules = (replace(rule, term=Anything()) if is_unlisted(rule.term) else rule for rule in group.rules)
                return replace(group, rules=tuple(rules))
            is_bare = getattr(group, "noun", None) in nouns and not group.rules
            return bearing(group, Rule(Anything())) if is_bare else None

        return narrowed(rewritten(broad, opened), narrow)
