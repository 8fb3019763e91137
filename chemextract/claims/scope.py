"""Compiles a `Claim`, with the claim it depends on, into what the matcher runs."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from chemextract.chem import expanded, read_cxsmiles
from chemextract.claims.clauses import SCOPE_DOUBT, Clause
from chemextract.claims.conditions import EVERY, Condition, Count, values_given
from chemextract.claims.cores import Core, compile_core
from chemextract.claims.defined_terms import as_described
from chemextract.claims.definitions import WIDENING, DefinitionReader
from chemextract.claims.model import Claim
from chemextract.claims.phrases import JOIN_VERB, Phrases
from chemextract.claims.preamble import listed_names
from chemextract.claims.provisos import read_proviso
from chemextract.claims.reading import BOND_NOTE
from chemextract.claims.terms import (
    MANY,
    AnyOf,
    Anything,
    Numbers,
    Reference,
    Rule,
    Skeleton,
    Term,
    Without,
    alternatives,
    any_of,
    bearing,
    doubted,
    narrowed,
    rewritten,
    unknown,
)
from chemextract.claims.tidy import DRAWING, printed, tidy
from chemextract.claims.vocabulary import Join, Vocabulary

SEVERAL = re.compile(
    r"(?:from )?(\d{1,2})(?: or more|(?: to | or |-)(\d{1,2}))? ((?:optional|independent|and|identical|or|different) )*(?:substitu\w+"
    r"|groups?|radicals?)(?: (?:in|on) the \w+ (?:moiety|ring))?,? "
)
DOUBLE_BOND = re.compile(r"(?:an? )?(?:additional |second |carbon-carbon )?(?:double )?bond")
EXCLUSION = re.compile(
    r"(?:(?:provided|wherein|with|the|further|proviso|that|and|but|said)\b,? )*(?:compounds?(?: of [Ff]ormula \S+)? (?:is|are) (?:not|other than)"
    r"|(?:following )?compounds are excluded|excluding|exception of|except for):? (?!(?:the |those )?compounds? (?:where|in which))(.+)"
)


@dataclass
class Scope:
    """One claim, under one choice of the claims it depends on."""

    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    formulas: list[str] = field(default_factory=list)
    compounds: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    provisos: list[tuple[Condition, str]] = field(default_factory=list)
    forms: set[str] = field(default_factory=set)
    narrowing: list[str] = field(default_factory=list)  # doubts that stand in the way of "covered"
    doubts: list[str] = field(default_factory=list)  # doubts that stand in the way of any verdict
    parent: "Scope | None" = None  # must be met too, because this claim has its own formula or compounds
    defined_terms: dict[str, str] = field(default_factory=dict)
    loose_bonds: bool = False  # the text speaks of a single-or-double bond that the formula does not show
    from_page: bool = False  # a drawing must give its double bonds some geometry, whether or not that is meant
    unparsed: dict[str, list[str]] = field(default_factory=dict)  # by field of the claim itself

    @cached_property
    def cores(self) -> list[Core]:
        structures = (expanded(read_cxsmiles(formula)) for formula in self.formulas)
        return [compile_core(structure, self.vocabulary, self.loose_bonds) for structure in structures]

    def compile_formulas(self) -> None:
        """Done once, before any search is timed."""
        for scope in (self, self.parent):
            _ = scope and scope.cores


def compile_claim(claim: Claim, parent: Scope | None) -> Scope:
    """`parent` is the scope of one claim that it depends on."""
    old = parent or Scope()
    formulas = [claim.core, *claim.other_cores] if claim.core else []
    own_shape = bool(formulas or claim.compounds)
    scope = Scope(
        old.vocabulary.inherited(),
        formulas if own_shape else old.formulas,
        claim.compounds if own_shape else old.compounds,
        list(old.excluded),
        [] if own_shape else list(old.provisos),
        old.forms | set(claim.forms),
        [] if claim.compounds else list(old.narrowing),
        claim.doubts + ([] if own_shape else old.doubts),
        parent if own_shape else old.parent,
        old.defined_terms | claim.defined_terms,
        from_page=bool(claim.pages) if own_shape else old.from_page,
    )
    if not scope.formulas and not scope.compounds and not scope.doubts:
        scope.doubts.append("the claim has no formula that was found")
    structures = [read_cxsmiles(formula) for formula in scope.formulas]
    labels = {label for structure in structures for label in structure.labels().values() if label}
    scope.vocabulary.isotopes, scope.vocabulary.drawn_names = "isotopes" in scope.forms, frozenset(labels)
    stated = [tidy(words.text) for words in claim.joins + claim.provisos]
    subjects = {
        name for text in stated for found in Phrases().subject.finditer(text) for name in Phrases().names(found[0])
    }
    counts = {repeat.count for structure in structures for repeat in structure.repeats}
    names = (
        labels
        | counts
        | {name for name in subjects if name[0] in "RXYZ"}
        | set(claim.variables)
        | set(scope.vocabulary.definitions)
    )
    _define(scope, claim, names - {""})
    _restrict(scope, claim, names - {""})
    _allow_for_unparsed(scope, claim, names - {""}, only_narrows=bool(parent and not own_shape))
    scope.loose_bonds = scope.loose_bonds or (old.loose_bonds and not own_shape)
    return scope


def _allow_for_unparsed(scope: Scope, claim: Claim, names: set[str], only_narrows: bool) -> None:
    """Words that stand in a definition, a join or a proviso have just been read again, and so are allowed for."""
    read = [words.text for words in [*claim.variables.values(), *claim.joins, *claim.provisos]]
    read += [words for found in scope.unparsed.values() for words in found]
    for words in claim.unparsed:
        if BOND_NOTE.search(words):
            scope.loose_bonds = True
        elif words.startswith("or ") and words not in read or not any(words in text for text in read):
            scope.narrowing.append(f'"{words}" was not understood')
            mentioned = Phrases(names).name.findall(tidy(words))
            for name in () if only_narrows and not words.startswith("or ") else mentioned or names:
                scope.vocabulary.definitions[name] = unknown(words)


def _define(scope: Scope, claim: Claim, names: set[str]) -> None:
    vocabulary, own, clauses = scope.vocabulary, dict[str, Term](), list[tuple[str, Clause, bool]]()
    readings: dict[str, tuple[Term, DefinitionReader]] = {}
    for name, words in claim.variables.items():
        text = tidy(words.text)
        if several := SEVERAL.match(text):
            most = int(several[2]) if several[2] else MANY if "or more" in several[0] else int(several[1])
            vocabulary.several[name] = range(0 if "optional" in several[0] else int(several[1]), most + 1)
        if text not in readings or readings[text][1].clauses:  # "R1 to R9 are ..." is read once
            reader = DefinitionReader(names, name)
            readings[text] = reader.read(text[several.end() if several else 0 :]), reader
        own[name], reader = readings[text]
        scope.unparsed[f"variables.{name}"] = list(reader.unparsed)
        clauses += [(name, clause, applied) for clause, applied in reader.clauses]
    joins = _read_joins(scope, claim, names, own, clauses)
    _apply_elsewhere(scope, claim, own, clauses)
    own = {name: as_described(term, scope.defined_terms) for name, term in own.items()}
    vocabulary.joins = [join for join in vocabulary.joins if not join.names & set(claim.variables)]
    vocabulary.double_bonds = [pair for pair in vocabulary.double_bonds if not pair & set(claim.variables)]
    for name in claim.variables:
        broad = vocabulary.definitions.get(name)
        vocabulary.definitions[name] = narrowed(_read_in_light_of(broad, own[name]), own[name]) if broad else own[name]
    _add_joins(scope, claim, [(key, pairs, verb, text, bond, own[key]) for key, pairs, verb, text, bond in joins])


def _apply_elsewhere(scope: Scope, claim: Claim, own: dict[str, Term], clauses: list[tuple[str, Clause, bool]]) -> None:
    """A clause may be about other definitions than the one that it follows."""
    texts = {name: words.text for name, words in claim.variables.items()}
    last = list(texts.values())[-1:]
    seen: set[str] = set()
    for home, clause, applied in clauses:
        if f"{texts.get(home, home)} {clause.words}" in seen:
            continue
        seen.add(f"{texts.get(home, home)} {clause.words}")
        fellows = {name for name in own if texts.get(name, name) == texts.get(home, home)}
        is_last, wider = [texts.get(home)] == last or home not in texts, clause.misses_some_of(own[home])
        if clause.subject.owners:
            others, doubt = clause.subject.owners & set(own), ""
        elif not applied or (is_last and clause.general and (wider or clause.universal)):
            others, doubt = frozenset(own), ""
        elif clause.general and (is_last or wider) or (is_last and wider):
            others, doubt = frozenset(own), SCOPE_DOUBT
        else:
            continue
        changed = {name: term for name in others - fellows if (term := clause.applied(own[name], doubt))}
        own |= changed
        if not changed and not applied and not (clause.subject.owners & fellows - {home}):
            scope.unparsed[home if home not in texts else f"variables.{home}"].append(clause.words)
            for name in (clause.subject.owners & set(own)) or fellows:
                own[name] = (
                    AnyOf(options=(own[name], unknown(clause.words))) if clause.permits else unknown(clause.words)
                )


def _read_in_light_of(broad: Term, narrow: Term) -> Term:
    """If a dependent claim lets "heterocycle" bear substituents, so did its parent's bare "heterocycle"."""
    groups = (part for part in alternatives(narrow) if isinstance(part, Skeleton))
    nouns = {part.noun for part in groups if not all(rule.in_name for rule in part.rules)}

    def opened(group: Skeleton | Reference) -> Term | None:
        return bearing(group, Rule(Anything())) if getattr(group, "noun", None) in nouns and not group.rules else None

    return rewritten(broad, opened) if nouns else broad


_ReadJoin = tuple[str, list[frozenset[str]], str, str, bool]  # its key, pairs, verb, words, and whether it is a bond


def _read_joins(
    scope: Scope, claim: Claim, names: set[str], own: dict[str, Term], clauses: list[tuple[str, Clause, bool]]
) -> list[_ReadJoin]:
    """What each join forms is put into `own`, so that later clauses can reach it."""
    found: list[_ReadJoin] = []
    for place, words in enumerate(claim.joins):
        key, text = f"joins.{place}", tidy(words.text)
        subject = Phrases(names).subject.match(text)
        verb = JOIN_VERB.match(text, subject.end()) if subject else None
        if not subject or not verb:
            scope.doubts.append(f'"{words.text}" was not understood')
            scope.unparsed[key] = [words.text]
            continue
        pairs = [
            frozenset(Phrases().names(part))
            for part in re.split(r",? (?:and/)?or |, (?:and )?(?=\w+ and )", subject[0])
        ]
        pairs = pairs if all(len(pair) == 2 for pair in pairs) else [frozenset(Phrases().names(subject[0]))]
        body, reader = text[verb.end() :], DefinitionReader(names, key)
        if bond := DOUBLE_BOND.match(body):
            body = re.sub(r"^,? ?(or )?", "", body[bond.end() :])
        own[key] = reader.read(body) if body else AnyOf(options=())
        scope.unparsed[key] = reader.unparsed
        clauses += [(key, clause, applied) for clause, applied in reader.clauses]
        found.append((key, pairs, text[: verb.end()], printed(text), bool(bond)))
    return found


def _add_joins(scope: Scope, claim: Claim, joins: list[tuple[str, list[frozenset[str]], str, str, bool, Term]]) -> None:
    vocabulary, inherited = scope.vocabulary, list(scope.vocabulary.joins)
    for _, pairs, verb, words, bond, term in joins:
        vocabulary.double_bonds += pairs * bond
        same, adjacent = (
            bool(re.search(pattern, verb))
            for pattern in (
                "same|geminal|single|common",
                r"(?<!non-)adjacent(?! (?:carbon |nitrogen )?atoms?,? (?:to )?form)|vicinal|neighbo",
            )
        )
        adjacent = adjacent and not re.search(r"with (?:the |an? )?adjacent", verb)
        spans = frozenset([1] * same + [2] * adjacent)
        if re.search(r"\((?:when|if) \S+ is\b", verb):
            term = doubted(term, f'the condition in "{words}" was not checked')
        for pair in pairs:
            broader = [join for join in inherited if join.names == pair]
            vocabulary.joins = [join for join in vocabulary.joins if join not in broader]
            formed = narrowed(any_of([join.term for join in broader]), term) if broader else term
            vocabulary.joins.append(Join(pair, formed, words, spans))
            if claim.depends_on and not re.search("may|can|optional", verb):
                for name in pair - set(claim.variables):
                    vocabulary.definitions.pop(
                        name, None
                    )  # a dependent claim that only joins them leaves no other value


def _restrict(scope: Scope, claim: Claim, names: set[str]) -> None:
    definitions, given = scope.vocabulary.definitions, dict[str, list[Term]]()
    for place, words in enumerate(claim.provisos):
        reader, text = DefinitionReader(names), tidy(words.text)
        if (exclusion := EXCLUSION.fullmatch(text)) and (compounds := _compounds_in(exclusion[1])):
            scope.excluded += compounds
            continue
        condition = read_proviso(text, reader)
        scope.unparsed[f"provisos.{place}"] = reader.unparsed if condition else [words.text]
        if condition is None:
            scope.narrowing.append(f'"{words.text}" was not understood')
            if not claim.depends_on and (WIDENING.search(text) or not re.match("provi|with the|exc", text)):
                for name in set(Phrases(names).name.findall(text)) & set(definitions):  # "R1 may also be ..."
                    given.setdefault(name, []).append(unknown(words.text))
        elif (
            _bars_a_value(condition)
            and isinstance(condition, Count)
            and condition.names[0] in set(definitions) - scope.vocabulary.drawn_names
        ):
            broad = definitions[condition.names[0]]
            definitions[condition.names[0]] = Without(
                inner=broad, barred=condition.term, words=f"{broad.words}, {words.text}"
            )
        else:
            scope.provisos.append((condition, words.text))
            for name, term in values_given(condition):
                given.setdefault(name, []).append(term)
    for name, terms in given.items():  # "when X is C, R1 is ..." may be all that defines R1
        if name not in definitions:
            numbers = [term.values for term in terms if isinstance(term, Numbers)]
            complete = name in scope.vocabulary.drawn_names or not scope.formulas
            definitions[name] = (
                Numbers(values=frozenset().union(*numbers))
                if numbers
                else doubted(
                    any_of(terms, "the conditions on it"), "" if complete else f"{name} is defined by conditions"
                )
            )
        elif not claim.depends_on and not isinstance(definitions[name], Numbers):
            more = doubted(any_of(terms), f"only a proviso allows this value of {name}")
            definitions[name] = AnyOf(options=(definitions[name], more), words=definitions[name].words)


def _bars_a_value(condition: Condition) -> bool:
    return (
        isinstance(condition, Count)
        and len(condition.names) == 1
        and condition.negated
        and condition.wanted == EVERY
        and not isinstance(condition.term, Numbers)
    )


def _compounds_in(text: str) -> list[str]:
    drawn = [drawing[1:-1] if " ??" not in drawing else f"? {drawing[1:-1]}" for drawing in DRAWING.findall(text)]
    names = listed_names(DRAWING.sub(" ; ", text))
    return (
        drawn + names if all(re.search(r"\d|yl|ine\b|ol\b", name) and len(name.split()) < 4 for name in names) else []
    )
