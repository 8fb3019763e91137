"""Compiles a `Claim`, with the claim it depends on, into what the matcher runs."""

from dataclasses import dataclass, field
from functools import cached_property

from chemextract.chem import expanded, read_cxsmiles
from chemextract.claims.conditions import Condition
from chemextract.claims.cores import Core, compile_core
from chemextract.claims.meanings import Meanings
from chemextract.claims.model import Claim
from chemextract.claims.phrases import Phrases
from chemextract.claims.reading import BOND_NOTE
from chemextract.claims.restrictions import Restrictions
from chemextract.claims.terms import unknown
from chemextract.claims.tidy import tidy
from chemextract.claims.vocabulary import Vocabulary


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
    names = labels | {repeat.count for structure in structures for repeat in structure.repeats if repeat.count}
    names |= _named_in_statements(claim) | set(claim.variables) | set(scope.vocabulary.definitions)
    meanings, restrictions = Meanings(claim, scope.vocabulary, names), Restrictions(claim, scope.vocabulary, names)
    meanings.read(scope.defined_terms)
    restrictions.read()
    scope.doubts += meanings.doubts
    scope.provisos += restrictions.conditions
    scope.excluded += restrictions.excluded
    scope.narrowing += [f'"{words}" was not understood' for words in restrictions.not_understood]
    scope.unparsed = meanings.unparsed | restrictions.unparsed
    _allow_for_unparsed(scope, claim, names, only_narrows=bool(parent and not own_shape))
    scope.loose_bonds = scope.loose_bonds or (old.loose_bonds and not own_shape)
    return scope


def _named_in_statements(claim: Claim) -> set[str]:
    """Variables that only a join or a proviso may define."""
    subjects = (
        found[0] for words in claim.joins + claim.provisos for found in Phrases().subject.finditer(tidy(words.text))
    )
    return {name for subject in subjects for name in Phrases().names(subject) if name[0] in "RXYZ"}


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
