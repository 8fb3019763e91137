"""Compiles a variant into a tree of fixed pieces joined by variables."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache

from rdkit import Chem
from rdkit.Chem import rdqueries

from chemextract.chem.structure import ATTACHMENT
from chemextract.claims.terms import MANY, Hydrogen, Rule, Term, doubted
from chemextract.claims.variants import Counts, Variant


class Unsupported(Exception):
    """The formula has a shape that the matcher cannot follow."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Exit(Term):
    """Where a two-ended group leads on to the rest of the molecule."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Link(Term):
    """A variable, and whatever is drawn beyond it."""

    name: str
    term: Term
    children: tuple[Term, ...] = ()
    in_core: bool = False  # then its value is recorded


@dataclass(frozen=True, eq=False, kw_only=True)
class Piece(Term):
    """Drawn atoms, numbered from the one that bonds to the parent."""

    query: Chem.Mol
    root: str  # the element of its first atom, or `*`
    origins: tuple[int, ...]  # each atom's number in the formula
    charges: tuple[int, ...]
    pi: tuple[range, ...]  # double bonds at each atom, a triple counting two; those to variables are left out
    ring_variables: tuple[tuple[int, Link], ...]
    rules: tuple[Rule, ...]
    in_core: bool = False


@dataclass
class Compiler:
    variant: Variant
    meaning: Callable[[str], Term]
    counts: Counts
    floating_counts: Callable[[str], range]  # for a floating variable drawn with no count
    perhaps_several: Collection[str]
    in_core: bool = False
    extra_rules: tuple[Rule, ...] = ()  # substituents that any piece may bear
    hydrogen_ends: frozenset[int] = frozenset()

    def core(self) -> Piece:
        floating = {atom for f in self.variant.floating for atom in self.variant.reach(f.end)}
        drawn = [atom for atom in self.variant.atoms if not self._is_link(atom) and atom not in floating]
        if not drawn:
            raise Unsupported("the formula has no drawn atom to start from")
        start = max(drawn, key=lambda atom: len(self._piece_atoms(atom)))
        if set(drawn) - set(self.variant.reach(start)):
            raise Unsupported("the formula is in several parts")
        return self._piece(start, None)

    def node(self, atom: int, parent: int) -> Term:
        """What starts at `atom`, seen from `parent`."""
        label = self.variant.atoms[atom].label
        if atom in self.hydrogen_ends:
            return Hydrogen()
        if label == ATTACHMENT:
            return Exit()
        if not self._is_link(atom):
            return self._piece(atom, parent)
        if any(atom in floating.ring for floating in self.variant.floating):
            raise Unsupported(f"a substituent floats on {label}")
        beyond = [other for other in self.variant.neighbours(atom) if other != parent]
        beyond.sort(key=lambda other: (len(self.variant.neighbours(other)) == 1, self.variant.atoms[other].label))
        children = tuple(self.node(other, atom) for other in beyond)
        return Link(name=label, term=self.meaning(label), children=children, in_core=self.in_core)

    def _is_link(self, atom: int) -> bool:
        variant = self.variant
        return variant.atoms[atom].symbol == "*" and not any(
            variant.in_ring(atom, other) for other in variant.neighbours(atom)
        )

    def _piece_atoms(self, start: int) -> list[int]:
        return self.variant.reach(start, lambda _, other: self._is_link(other))

    def _piece(self, start: int, parent: int | None) -> Piece:
        variant, members = self.variant, self._piece_atoms(start)
        rules, pi, ring_variables = list(self.extra_rules), [], []
        for place, atom in enumerate(members):
            orders = []
            for other in variant.neighbours(atom):
                child = None if other in members or other == parent else self.node(other, atom)
                if child:
                    rules.append(Rule(child, 1, 1, frozenset((place,)), variant.bonds[atom, other] or 1))
                if not isinstance(child, Link):
                    orders.append(variant.bonds[atom, other])
            least = sum(order - 1 for order in orders if order)
            pi.append(range(least, least + 1 + (0 in orders)))
            if (label := variant.atoms[atom].label) and variant.atoms[atom].symbol == "*":
                ring_variables.append((place, Link(name=label, term=self.meaning(label), in_core=self.in_core)))
        for floating in variant.floating:
            if floating.ring & set(members):
                (first,) = variant.neighbours(floating.end)
                values = (
                    self.counts(floating.count)[0]
                    if floating.count is not None
                    else self.floating_counts(variant.atoms[first].label)
                )
                places = frozenset(place for place, atom in enumerate(members) if atom in floating.ring)
                rules.append(
                    Rule(
                        self.node(first, floating.end),
                        min(values, default=MANY),
                        max(values, default=0),
                        places,
                        count=floating.count or "",
                        skipped=frozenset(range(min(values, default=0), max(values, default=0))) - set(values),
                    )
                )
                if floating.count is None and (label := variant.atoms[first].label) in self.perhaps_several:
                    more = doubted(self.meaning(label), f"whether {label} may occur more than once is open")
                    rules.append(Rule(more, atoms=places))
        charges = tuple(variant.atoms[atom].charge for atom in members)
        return Piece(
            query=query_for(variant, members),
            root=variant.atoms[start].symbol.replace("D", "H"),
            origins=tuple(members),
            charges=charges,
            pi=tuple(pi),
            ring_variables=tuple(ring_variables),
            rules=tuple(rules),
            in_core=self.in_core,
        )


def has_drawn_atoms(tree: Term) -> bool:
    return isinstance(tree, Piece) or (isinstance(tree, Link) and any(map(has_drawn_atoms, tree.children)))


def query_for(variant: Variant, members: list[int]) -> Chem.Mol:
    """Elements and connections only. Bond orders are checked atom by atom, which no Kekulé form can upset."""
    bonds = tuple(
        (i, j) for i, a in enumerate(members) for j, b in enumerate(members) if i < j and (a, b) in variant.bonds
    )
    return _query(tuple(variant.atoms[atom].symbol for atom in members), bonds)


@cache
def _query(symbols: tuple[str, ...], bonds: tuple[tuple[int, int], ...]) -> Chem.Mol:
    query, any_bond = Chem.RWMol(), Chem.BondFromSmarts("~")
    for symbol in symbols:
        if symbol in "*D":
            query.AddAtom(Chem.AtomFromSmarts("*" if symbol == "*" else "[2#1]"))
        else:
            query.AddAtom(rdqueries.AtomNumEqualsQueryAtom(Chem.GetPeriodicTable().GetAtomicNumber(symbol)))
    for a, b in bonds:
        query.ReplaceBond(query.AddBond(a, b) - 1, any_bond)
    return query.GetMol()
