"""Compiles a `Claim`, with the claim it depends on, into what the matcher runs."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import combinations

from rdkit import Chem

from chemextract.chem import Structure, expanded, read_cxsmiles
from chemextract.chem.structure import ATTACHMENT
from chemextract.claims.definitions import SCOPE_DOUBT, DefinitionReader, narrowed
from chemextract.claims.model import Claim
from chemextract.claims.patterns import Piece, Unsupported, query_for
from chemextract.claims.phrases import JOIN_VERB, Phrases
from chemextract.claims.provisos import Condition, Implication, names_of, read_proviso
from chemextract.claims.statements import BOND_NOTE, NAMED_COMPOUND
from chemextract.claims.terms import (
    MANY,
    Absent,
    AnyOf,
    Anything,
    Chain,
    Formula,
    Rule,
    Skeleton,
    Term,
    any_of,
    subterms,
    unknown,
    with_rule,
)
from chemextract.claims.tidy import DRAWING, tidy
from chemextract.claims.variants import TooManyVariants, Variant, variant_of, without_link, written_out
from chemextract.claims.vocabulary import Join, Vocabulary
from chemextract.claims.words import printed, same_noun

SEVERAL = re.compile(
    r"(\d+)(?: or more| to (\d+))? ((?:optional|independent|and|identical|or|different) )*(?:substitu\w+"
    r"|groups?|radicals?)(?: (?:in|on) the \w+ (?:moiety|ring))?,? "
)
DOUBLE_BOND = re.compile(r"(?:an? )?(?:additional |second |carbon-carbon )?(?:double )?bond")
EXCLUSION = re.compile(
    r"(?:the )?compounds?(?: of formula \S+)? (?:is|are) (?:not|other than):? (.+)|(?:excluding"
    r"|with the exception of|except for):? (.+)"
)


@dataclass
class Core:
    structure: Structure
    variants: list[tuple[Piece, Variant]]
    needed: list[Chem.Mol]  # drawn parts that every variant has, for quick rejection
    unsupported: str = ""  # why the variants may not be all there are


@dataclass
class Scope:
    """One claim, under one choice of the claims it depends on."""

    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    formulas: list[str] = field(default_factory=list)
    compounds: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    provisos: list[tuple[Condition, str]] = field(default_factory=list)
    double_bonds: list[frozenset[str]] = field(default_factory=list)  # pairs of variables that may form one
    forms: set[str] = field(default_factory=set)
    narrowing: list[str] = field(default_factory=list)  # doubts that stand in the way of "covered"
    doubts: list[str] = field(default_factory=list)  # doubts that stand in the way of any verdict
    parent: "Scope | None" = None  # must be met too, because this claim has its own formula
    defined_terms: dict[str, str] = field(default_factory=dict)
    loose_bonds: bool = False  # the text speaks of a single-or-double bond that the formula does not show
    unparsed: dict[str, list[str]] = field(default_factory=dict)  # by field of the claim itself

    @cached_property
    def cores(self) -> list[Core]:
        return [self._core(expanded(read_cxsmiles(formula))) for formula in self.formulas]

    def _core(self, structure: Structure) -> Core:
        base = variant_of(structure)
        varying = {index for index, atom in base.atoms.items() if atom.symbol == "*"}.union(
            *(atoms for atoms, _ in base.repeats)
        )
        varying.update(atom for floating in base.floating for atom in base.reach(floating.end))
        fixed = base.edited(frozenset(varying))
        needed = [query_for(fixed, list(part)) for part in {tuple(sorted(fixed.reach(atom))) for atom in fixed.atoms}]
        core = Core(structure, [], sorted(needed, key=lambda query: -query.GetNumAtoms()))
        try:
            for written in written_out(base, self.vocabulary.counts):
                for variant in self._with_optional_bonds(written, core):
                    core.variants.append((self.vocabulary.compiler(variant, in_core=True).core(), variant))
        except (Unsupported, TooManyVariants) as error:
            core.unsupported = str(error) or "the formula has too many forms to search"
        if ATTACHMENT in structure.labels().values():
            core.unsupported = "the formula has open ends, so it is only part of a molecule"
        for join in self.vocabulary.joins:
            places = [index for index, atom in base.atoms.items() if atom.label in join.names]
            drawn = {base.atoms[place].label for place in places}
            apart = not all(_in_one_piece(base, a, b) for a, b in combinations(places, 2))
            if apart or (drawn and drawn != join.names) or (len(join.names) > 2 and " or " not in join.words):
                core.unsupported = f'"{join.words}" joins parts of the formula in a way that cannot be followed'
        return core

    def _with_optional_bonds(self, variant: Variant, core: Core) -> list[Variant]:
        """Adds the variants in which a ring variable is a bond, or two variables form a double bond."""
        variants = [variant]
        for index, atom in variant.atoms.items():
            if atom.symbol == "*" and any(variant.in_ring(index, other) for other in variant.neighbours(index)):
                options = list(subterms(self.vocabulary.meaning(atom.label)))
                if any(isinstance(option, Absent) for option in options) and len(variant.neighbours(index)) == 2:
                    variants += [_chosen(without_link(other, index), atom.label, "a bond") for other in variants]
                if any(_spans_several_atoms(option) for option in options):
                    core.unsupported = f"{atom.label} may put several atoms into a ring"
        for pair in self.double_bonds:
            for other in list(variants):
                ends = [index for index, atom in other.atoms.items() if atom.label in pair]
                hosts = tuple(other.neighbours(end)[0] for end in ends)
                if len(hosts) == 2 and hosts in other.bonds:
                    doubled = other.edited(frozenset(ends), {(hosts[0], hosts[1]): other.bonds[hosts[0], hosts[1]] + 1})
                    variants.append(_chosen(_chosen(doubled, min(pair), "a double bond"), max(pair), "a double bond"))
        if self.loose_bonds:
            doubt = "one bond may be single or double, and which one was not seen; write it as `~` in `core`"
            variants += [replace(v, bonds=dict.fromkeys(v.bonds, 0), doubts=(*v.doubts, doubt)) for v in variants]
        return variants


def _chosen(variant: Variant, name: str, value: str) -> Variant:
    return replace(variant, choices=(*variant.choices, (name, value)))


def _in_one_piece(variant: Variant, a: int, b: int) -> bool:
    if len(variant.neighbours(a)) > 1 or len(variant.neighbours(b)) > 1:
        return False
    floating = {f.end: min(f.ring) for f in variant.floating}
    first, second = (floating.get(host := variant.neighbours(atom)[0], host) for atom in (a, b))
    return second in variant.reach(first, lambda x, y: variant.atoms[y].symbol == "*" and not variant.in_ring(x, y))


def _spans_several_atoms(term: Term) -> bool:
    if isinstance(term, Anything):
        return True
    if isinstance(term, Formula):
        return (
            not term.holes
            and len(re.findall(r"[CNS](?![a-z])|^O.|\)[a-z2-9]", re.sub(r"\([^)]*\)(?![a-z])", "", term.text))) > 1
        )
    return isinstance(term, Chain) and term.words.endswith("ene") and term.carbons.stop > 2


def compile_claim(claim: Claim, parent: Scope | None) -> Scope:
    """`parent` is the scope of one claim that it depends on."""
    old = parent or Scope()
    formulas = [claim.core, *claim.other_cores] if claim.core else []
    own_shape = bool(formulas or claim.compounds)
    scope = Scope(
        Vocabulary(dict(old.vocabulary.definitions), list(old.vocabulary.joins), dict(old.vocabulary.several)),
        formulas if own_shape else old.formulas,
        claim.compounds if own_shape else old.compounds,
        list(old.excluded),
        [] if own_shape else list(old.provisos),
        list(old.double_bonds),
        old.forms | set(claim.forms),
        [] if claim.compounds else list(old.narrowing),
        claim.doubts + ([] if own_shape else old.doubts),
        (parent if formulas else None) if own_shape else old.parent,
    )
    if not scope.formulas and not scope.compounds and not scope.doubts:
        scope.doubts.append("the claim has no formula that was found")
    scope.defined_terms = dict(old.defined_terms)
    scope.vocabulary.isotopes = "isotopes" in scope.forms
    labels = {label for formula in scope.formulas for label in read_cxsmiles(formula).labels().values() if label}
    joined = {name for join in claim.joins for name in Phrases().names(JOIN_VERB.split(tidy(join.text))[0])}
    names = labels | joined | set(claim.variables) | set(scope.vocabulary.definitions)
    _define(scope, claim, names)
    _join(scope, claim, names)
    _restrict(scope, claim, names)
    accounted = {words for found in scope.unparsed.values() for words in found}
    notes = {words for words in claim.unparsed if BOND_NOTE.search(words)}
    scope.loose_bonds = bool(notes) or (old.loose_bonds and not own_shape)
    for words in (words for words in claim.unparsed if words not in accounted | notes):
        scope.narrowing.append(f'"{words}" was not understood')
        mentioned = Phrases(names).name.findall(tidy(words))
        for name in () if parent and not own_shape and not words.startswith("or ") else mentioned or names:
            scope.vocabulary.definitions[name] = unknown(words)
    return scope


def _define(scope: Scope, claim: Claim, names: set[str]) -> None:
    vocabulary, own = scope.vocabulary, dict[str, Term]()
    for name, words in claim.variables.items():
        reader, text = DefinitionReader(names), tidy(words.text)
        if several := SEVERAL.match(text):
            most = int(several[2]) if several[2] else MANY if "or more" in several[0] else int(several[1])
            vocabulary.several[name] = range(0 if "optional" in several[0] else int(several[1]), most + 1)
        # A clause after a semicolon may be about the definitions before this one too.
        text, *general = re.split(
            r"; (?:and )?(?:wherein |where )(?=each|any|said|the|all|\S+ (?:is|may))",
            text[several.end() if several else 0 :],
        )
        own[name] = reader.read(text)
        for clause in general:
            named = set(Phrases(names).name.findall(re.split("substituted", clause)[0]))
            changed = {
                other: reader.modified(
                    own[other],
                    clause,
                    "" if named or other == name or re.match("each|any|all", clause) else SCOPE_DOUBT,
                )
                for other in named & set(own) or own
            }
            own |= {other: term for other, term in changed.items() if term}
            if not any(changed.values()):
                own |= dict.fromkeys(changed, reader.clouded(Anything(), clause))
        scope.unparsed[f"variables.{name}"] = reader.unparsed
    scope.defined_terms |= claim.defined_terms
    for name, term in own.items():
        for word, sentence in scope.defined_terms.items():
            rule = Rule(Anything(doubt=f'the description may let "{word}" bear substituents: "{sentence}"'))
            term = with_rule(term, rule, partial(_is_named, word))
        broad = vocabulary.definitions.get(name)
        vocabulary.definitions[name] = narrowed(_read_in_light_of(broad, term), term) if broad else term
    vocabulary.joins = [join for join in vocabulary.joins if not join.names & set(own)]
    scope.double_bonds = [pair for pair in scope.double_bonds if not pair & set(own)]


def _is_named(word: str, skeleton: Skeleton) -> bool:
    return same_noun(word, skeleton.noun)


def _read_in_light_of(broad: Term, narrow: Term) -> Term:
    """If a dependent claim lets "heterocycle" bear substituents, so did its parent's bare "heterocycle"."""
    parts = narrow.options if isinstance(narrow, AnyOf) else (narrow,)
    nouns = {part.noun for part in parts if isinstance(part, Skeleton) and not all(rule.in_name for rule in part.rules)}
    return with_rule(broad, Rule(Anything()), lambda part: part.noun in nouns and not part.rules) if nouns else broad


def _join(scope: Scope, claim: Claim, names: set[str]) -> None:
    vocabulary, inherited = scope.vocabulary, list(scope.vocabulary.joins)
    for place, words in enumerate(claim.joins):
        reader, text = DefinitionReader(names), tidy(words.text)
        subject = Phrases(names).subject.match(text)
        verb = JOIN_VERB.match(text, subject.end()) if subject else None
        if not subject or not verb:
            scope.doubts.append(f'"{words.text}" was not understood')
            scope.unparsed[f"joins.{place}"] = [words.text]
            continue
        pairs = [frozenset(Phrases().names(part)) for part in re.split(r",? or |(?<=\w), (?=\w+ and )", subject[0])]
        pairs = pairs if all(len(pair) == 2 for pair in pairs) else [frozenset(Phrases().names(subject[0]))]
        body = text[verb.end() :]
        if bond := DOUBLE_BOND.match(body):
            scope.double_bonds += pairs
            body = re.sub(r"^,? ?(or )?", "", body[bond.end() :])
        term = reader.read(body) if body else AnyOf(options=())
        for pair in pairs:
            broader = [join for join in inherited if join.names == pair]
            vocabulary.joins = [join for join in vocabulary.joins if join not in broader]
            vocabulary.joins.append(
                Join(pair, narrowed(any_of([join.term for join in broader]), term) if broader else term, printed(text))
            )
            for name in (
                pair - set(claim.variables) if claim.depends_on and not re.search("may|can|optional", verb[0]) else ()
            ):
                vocabulary.definitions.pop(name, None)  # a dependent claim that only joins them leaves no other value
        scope.unparsed[f"joins.{place}"] = reader.unparsed


def _restrict(scope: Scope, claim: Claim, names: set[str]) -> None:
    for place, words in enumerate(claim.provisos):
        reader, text = DefinitionReader(names), tidy(words.text)
        if exclusion := EXCLUSION.search(text):
            listed = exclusion[1] or exclusion[2]
            compounds = [drawing[1:-1] for drawing in DRAWING.findall(listed)] + NAMED_COMPOUND.findall(
                DRAWING.sub(" ", listed)
            )
            if compounds and not re.search(
                r"[a-z]{4}", re.sub("following|compounds?", "", NAMED_COMPOUND.sub("", DRAWING.sub("", listed)))
            ):
                scope.excluded += [compound.rstrip(",.") for compound in compounds]
                continue
        condition = read_proviso(text, reader)
        scope.unparsed[f"provisos.{place}"] = reader.unparsed if condition else [words.text]
        if condition is None:
            scope.narrowing.append(f'"{words.text}" was not understood')
            continue
        scope.provisos.append((condition, words.text))
        if isinstance(condition, Implication):  # "when X is C, R1 is ..." may be all that defines R1
            for name in names_of(condition.conclusion) - set(scope.vocabulary.definitions):
                if " not " not in text and not any(name in join.names for join in scope.vocabulary.joins):
                    scope.vocabulary.definitions[name] = Anything(words="the conditions on it")
