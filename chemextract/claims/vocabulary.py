"""The meaning of every name in a claim, and its formulas compiled on demand."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from rdkit import Chem, rdBase

from chemextract.chem import expanded, read_cxsmiles
from chemextract.chem.labels import read_label
from chemextract.chem.structure import ATTACHMENT, BOND_TYPES, Structure, labelled_atom
from chemextract.claims.chain_tests import units_of
from chemextract.claims.composition import composed
from chemextract.claims.patterns import Compiler, Exit, Unsupported
from chemextract.claims.terms import (
    MANY,
    SUBSTITUENT,
    AllOf,
    AnyOf,
    Anything,
    Chain,
    Formula,
    Fused,
    Numbers,
    Placed,
    Reference,
    Rule,
    Term,
    alternatives,
    any_of,
    doubted,
    subterms,
    with_rules,
)
from chemextract.claims.variants import TooManyVariants, Variant, variant_of, written_out

USUAL_SUBSTITUENTS = ("halo hydroxy cyano nitro amino <1-4>alkoxy", "<1-4>alkyl <1-4>haloalkyl <1-4>haloalkoxy")
SPACER = "Hg"  # in the text of a formula: a plain bond, written as an atom that takes exactly two
UNNAMED = "#"
GUESSED_COUNTS = list(range(13))
LARGEST_COUNT = 40  # a chain is written out up to this many units
NEVER = Numbers(values=frozenset())  # matches no group


@dataclass(frozen=True)
class Join:
    """Variables that may together form something."""

    names: frozenset[str]  # one name means two of that variable
    term: Term
    words: str = ""
    spans: frozenset[int] = frozenset()  # 1 if both must be on one atom, 2 if on adjacent atoms


@dataclass
class Vocabulary:
    definitions: dict[str, Term] = field(default_factory=dict)
    joins: list[Join] = field(default_factory=list)
    several: dict[str, range] = field(default_factory=dict)  # variables drawn once that stand for several groups
    perhaps_several: set[str] = field(default_factory=set)  # drawn once, but with words that suggest more
    double_bonds: list[frozenset[str]] = field(default_factory=list)  # pairs of variables that may form one
    drawn_names: frozenset[str] = frozenset()  # the variables of the formula itself
    isotopes: bool = False
    longest_searched: int = MANY  # some count may be larger than this, and was not written out further
    _compiled: dict[tuple[Formula, tuple[int, ...], int], list[tuple[Term, tuple[str, ...]]]] = field(
        default_factory=dict
    )
    _names: dict[Term, frozenset[str]] = field(default_factory=dict)
    _bridges: dict[Term, list[Term]] = field(default_factory=dict)
    _derived: dict[Term, Term] = field(default_factory=dict)

    def inherited(self) -> "Vocabulary":
        """A copy, for a dependent claim to narrow."""
        return Vocabulary(
            dict(self.definitions),
            list(self.joins),
            dict(self.several),
            set(self.perhaps_several),
            list(self.double_bonds),
        )

    def resolved(self, reference: Reference) -> Term:
        if reference not in self._derived:
            self._derived[reference] = with_rules(self.meaning(reference.name), reference.rules)
        return self._derived[reference]

    def units(self, chain: Chain) -> Term:
        if chain not in self._derived:
            self._derived[chain] = units_of(replace(chain, inserts=chain.inserts and self.counted(chain.inserts)))
        return self._derived[chain]

    def counted(self, rule: Rule) -> Rule:
        """With the bounds that its `times` variable has in this claim."""
        if not rule.times:
            return rule
        values, doubt = self.counts(rule.times)
        least, most = min(values, default=MANY) * rule.least, max(values, default=0)
        skipped = frozenset(range(1, most)) - set(values)
        return replace(rule, term=doubted(rule.term, doubt), least=least, most=most, times="", skipped=skipped)

    def options(self, name: str) -> list[Term]:
        """The groups that the narrowest definition of a variable lists, with other variables looked up."""
        found, seen = list(alternatives(self._narrowest(name))), {name}
        for option in found:
            if isinstance(option, Reference) and option.name not in seen:
                seen.add(option.name)
                found += alternatives(self._narrowest(option.name))
        return found

    def _narrowest(self, name: str) -> Term:
        term = self.meaning(name)
        return term.parts[-1] if isinstance(term, AllOf) else term

    def surely_allows(self, name: str, option: Term) -> bool:
        """Whether each claim that defines the variable lists these very words, with no doubt or exception."""
        term = self.meaning(name)
        lists = term.parts if isinstance(term, AllOf) and not term.doubt else (term,)
        return all(_lists(part, option.words) for part in lists)

    def name_for(self, term: Term) -> str:
        """Makes it a variable, with a name that no claim has."""
        self.definitions[name := f"{UNNAMED}{id(term)}"] = term
        return name

    def meaning(self, name: str) -> Term:
        if name in self.definitions:
            return self.definitions[name]
        if any(name in join.names for join in self.joins):
            return NEVER
        if name == SUBSTITUENT:
            return _usual_substituent()
        return Anything(words=name, doubt=f"no definition of {name} was found")

    def counts(self, name: str) -> tuple[list[int], str]:
        if literal := re.fullmatch(r"(\d+)(?:-(\d+))?", name):
            values = frozenset(range(int(literal[1]), int(literal[2] or literal[1]) + 1))
        else:
            term = self.meaning(name)
            parts = term.parts if isinstance(term, AllOf) else (term,)
            known = [part.values for part in parts if isinstance(part, Numbers)]
            if len(known) < len(parts):
                self.longest_searched = min(self.longest_searched, GUESSED_COUNTS[-1])
                return sorted(
                    frozenset(GUESSED_COUNTS).intersection(*known)
                ), f"the values of {name or 'a repeat'} were not understood"
            values = frozenset.intersection(*known)
        if max(values, default=0) > LARGEST_COUNT:
            self.longest_searched = min(self.longest_searched, LARGEST_COUNT)
        return sorted(value for value in values if value <= LARGEST_COUNT), ""

    def names_in(self, term: Term) -> frozenset[str]:
        if term not in self._names:
            self._names[term] = frozenset(part.name for part in subterms(term) if isinstance(part, Reference))
        return self._names[term]

    def bridges_in(self, term: Term) -> list[Term]:
        if term not in self._bridges:
            self._bridges[term] = [
                part
                for part in alternatives(term)
                if isinstance(part, Fused)
                or (isinstance(part, Formula) and re.fullmatch("O.*C.*O", part.text) and not structures_of(part, (1,)))
            ]
        return self._bridges[term]

    def compiler(self, variant: Variant, **options: Any) -> Compiler:
        return replace(
            Compiler(
                variant,
                lambda name: Reference(name=name),
                self.counts,
                lambda name: self.several.get(name, range(1, 2)),
                self.perhaps_several,
            ),
            **options,
        )

    def compiled(self, formula: Formula, orders: tuple[int, ...], open_ends: int) -> list[tuple[Term, tuple[str, ...]]]:
        """The formula's trees for a site with bonds of these orders, each with its doubts."""
        key = (formula, orders, open_ends)
        if key not in self._compiled:
            try:
                self._compiled[key] = self._compile(formula, orders, open_ends)
            except (Unsupported, TooManyVariants):
                self._compiled[key] = [(Anything(), (f'"{formula.words}" has a shape that cannot be matched',))]
        return self._compiled[key]

    def _compile(self, formula: Formula, orders: tuple[int, ...], open_ends: int) -> list[tuple[Term, tuple[str, ...]]]:
        trees: list[tuple[Term, tuple[str, ...]]] = []
        every = orders + (1,) * open_ends
        rules = tuple(map(self.counted, formula.rules))
        found = structures_of(formula, every)
        if formula.drawn and not found and len(every) > 1:  # "pyridin-2-yl", for a ring that is drawn with more bonds
            found, rules = structures_of(formula, (1,)), (*rules, *[Rule(Exit(), 1, 1)] * (len(orders) - 1))
        for structure, ends in found:
            for variant in written_out(variant_of(structure), self.counts):
                if len(variant.neighbours(ends[0])) != 1:
                    raise Unsupported
                (first,) = variant.neighbours(ends[0])
                if variant.bonds[ends[0], first] in (0, orders[0]):
                    compiler = self.compiler(
                        variant,
                        meaning=lambda name: formula.holes.get(name) or Reference(name=name),
                        extra_rules=rules,
                        hydrogen_ends=frozenset(ends[len(orders) :]),
                    )
                    trees.append((compiler.node(first, ends[0]), variant.doubts))
        return trees


@cache
def _usual_substituent() -> Term:
    """What a bare "substituted" surely allows. A carbon substituent on a chain would only lengthen it."""
    anywhere, on_rings = ([term for name in names.split() if (term := composed(name))] for names in USUAL_SUBSTITUENTS)
    other = Anything(doubt="the claim does not say what may be a substituent")
    return AnyOf(options=(*anywhere, Placed(inner=any_of(on_rings), on_ring=True), other), words="a usual substituent")


def _lists(term: Term, words: str) -> bool:
    return not term.doubt and (
        any(_lists(option, words) for option in term.options) if isinstance(term, AnyOf) else term.words == words
    )


def structures_of(formula: Formula, orders: tuple[int, ...]) -> list[tuple[Structure, list[int]]]:
    """Each way to read it with free bonds of these orders, with the atoms that mark their ends."""
    return _drawn(formula, len(orders)) if formula.drawn else _condensed(formula, orders)


def _drawn(formula: Formula, wanted: int) -> list[tuple[Structure, list[int]]]:
    structure = expanded(read_cxsmiles(formula.text))
    ends = [index for index, label in structure.labels().items() if label == ATTACHMENT]
    return [(structure, ends[turn:] + ends[:turn]) for turn in range(wanted)] if len(ends) == wanted else []


def _condensed(formula: Formula, orders: tuple[int, ...]) -> list[tuple[Structure, list[int]]]:
    """Read both ways round if it has two ends."""
    if formula.order not in (None, *orders):
        return []
    length, found = len(formula.text), []
    for places in ((0, length), (length, 0)) if len(orders) == 2 else ((length * formula.from_right,) * len(orders),):
        group = read_label(formula.text, tuple(zip(places, orders, strict=True)))
        if group is None:
            continue
        mol, ends = Chem.RWMol(group.mol), []
        for atom, order in zip(group.ends, orders, strict=True):
            ends.append(mol.AddAtom(labelled_atom(ATTACHMENT)))
            mol.AddBond(atom, ends[-1], BOND_TYPES[order])
        with rdBase.BlockLogs():
            valid = not Chem.SanitizeMol(mol, Chem.SANITIZE_PROPERTIES | Chem.SANITIZE_CLEANUP, catchErrors=True)
        if valid and (not group.hydrogens or group.hydrogens == mol.GetAtomWithIdx(0).GetTotalNumHs()):
            found.append(_without_spacer(Structure(mol, repeats=group.repeats), ends))
    return found


def _without_spacer(structure: Structure, ends: list[int]) -> tuple[Structure, list[int]]:
    spacer = next((atom for atom in structure.mol.GetAtoms() if atom.GetSymbol() == SPACER), None)
    if spacer is None or spacer.GetDegree() != 2:
        return structure, ends
    mol = Chem.RWMol(structure.mol)
    mol.AddBond(*(atom.GetIdx() for atom in spacer.GetNeighbors()), Chem.BondType.SINGLE)
    return replace(structure, mol=mol).without([spacer.GetIdx()]), [end - 1 for end in ends]
