"""The molecule being matched, in a form that is quick to walk."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from rdkit import Chem

MOST_MATCHES = 20_000
ORDERS = {Chem.BondType.DOUBLE: 2, Chem.BondType.TRIPLE: 3}
MOST_RING_SYSTEMS = 5000  # at one atom; a fullerene has millions
MOST_RINGS = 8  # in a ring system that is tried as one group


class Site(NamedTuple):
    """A part of the molecule. With no atoms, it is a hydrogen or a plain bond."""

    atoms: frozenset[int]
    bonds: tuple[tuple[int, int], ...]  # to the rest, as (outer atom, inner atom); the way in comes first
    stubs: frozenset[int] = frozenset()  # members of `atoms` that only mark where the rest goes on
    open_ends: int = 0  # further ends, which hold hydrogen
    closing: frozenset[int] = frozenset()  # outer atoms with which it makes a ring


NOTHING = Site(frozenset(), ())
PLAIN_BOND = Site(frozenset(), ((-1, -1),) * 2)


class OutOfTime(Exception):
    """The search was too large to finish."""


class Subject:
    def __init__(self, mol: Chem.Mol) -> None:
        self.mol = mol
        kekule = Chem.Mol(mol)
        Chem.Kekulize(kekule)
        atoms = [mol.GetAtomWithIdx(index) for index in range(mol.GetNumAtoms())]
        self.symbols = [atom.GetSymbol() for atom in atoms]
        self.charges = [atom.GetFormalCharge() for atom in atoms]
        self.hydrogens = [atom.GetTotalNumHs() for atom in atoms]
        self.neighbours: list[dict[int, int]] = [{} for _ in atoms]  # with bond orders
        self.ring_bonds: set[tuple[int, int]] = set()
        self.aromatic_bonds: set[tuple[int, int]] = set()
        for index in range(mol.GetNumBonds()):
            bond = kekule.GetBondWithIdx(index)
            a, b = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
            self.neighbours[a][b] = self.neighbours[b][a] = ORDERS.get(bond.GetBondType(), 1)
            if bond.IsInRing():
                self.ring_bonds |= {(a, b), (b, a)}
                self.aromatic_bonds |= {(a, b), (b, a)} if bond.GetIsAromatic() else set()
        self.pi = [sum(around.values()) - len(around) for around in self.neighbours]
        self.ring_atoms = {a for a, _ in self.ring_bonds}
        self._heavy_hydrogens = self.symbols.count("H")
        self.whole = Site(frozenset(range(len(atoms))), ())
        self._beyond: dict[tuple[int, int], Site] = {}
        self._matches: dict[int, tuple[Chem.Mol, tuple[tuple[int, ...], ...]]] = {}

    def matches(self, query: Chem.Mol) -> tuple[tuple[int, ...], ...]:
        if id(query) not in self._matches:
            self._matches[id(query)] = (
                query,
                self.mol.GetSubstructMatches(query, uniquify=False, maxMatches=MOST_MATCHES),
            )
        if len(self._matches[id(query)][1]) == MOST_MATCHES:
            raise OutOfTime
        return self._matches[id(query)][1]

    def order(self, site: Site) -> int:
        outer, inner = site.bonds[0]
        return self.neighbours[outer][inner]

    def branches(self, skeleton: frozenset[int], site: Site) -> list[Site]:
        """What is left of `site` without `skeleton`, one connected part at a time."""
        free, found = set(site.atoms - skeleton - site.stubs), []
        for atom in sorted(skeleton & site.atoms):
            for first in self.neighbours[atom]:
                if first in site.stubs:
                    found.append(Site(frozenset((first,)), ((atom, first),), frozenset((first,))))
                elif first in free and (atom, first) not in self.ring_bonds and len(site.bonds) < 2 and not site.stubs:
                    found.append(self.beyond(atom, first, site))
                elif first in free:
                    found.append(self._grown(first, free, skeleton, site))
        return found

    def beyond(self, outer: int, inner: int, site: Site) -> Site:
        """The part of `site` past a bond that is in no ring."""
        if inner in site.stubs:
            return Site(frozenset((inner,)), ((outer, inner),), frozenset((inner,)))
        whole = len(site.bonds) < 2 and not site.stubs
        if whole and (outer, inner) in self._beyond:
            return self._beyond[outer, inner]
        part = self._grown(inner, set(site.atoms - site.stubs - {outer}), frozenset((outer,)), site)
        if whole and not any(root in part.atoms for _, root in site.bonds):  # then the site's own edge cut nothing off
            self._beyond[outer, inner] = part
        return part

    def cuttable(self, site: Site) -> Iterator[tuple[int, int]]:
        """The bonds within it that are in no ring, or lead to a stub."""
        for a in site.atoms - site.stubs:
            for b in self.neighbours[a]:
                if b in site.stubs or (b in site.atoms and (a, b) not in self.ring_bonds):
                    yield a, b

    def _grown(self, first: int, free: set[int], skeleton: frozenset[int], site: Site) -> Site:
        free.remove(first)
        part, bonds, stubs = [first], [], set()
        for atom in part:
            for other in self.neighbours[atom]:
                if other in free:
                    free.remove(other)
                    part.append(other)
                elif other in skeleton:
                    bonds.append((other, atom))
                elif other in site.stubs:
                    stubs.add(other)
        return Site(frozenset(part) | stubs, tuple(bonds), frozenset(stubs))

    @cached_property
    def rings(self) -> list[frozenset[int]]:
        return [frozenset(ring) for ring in self.mol.GetRingInfo().AtomRings()]

    def ring_systems(self, needed: frozenset[int], allowed: frozenset[int]) -> Iterator[list[frozenset[int]]]:
        """Each connected set of rings within `allowed` that holds every `needed` atom."""
        rings = [ring for ring in self.rings if ring <= allowed]
        systems = [frozenset((ring,)) for ring in rings if min(needed) in ring]
        seen = set(systems)
        for system in systems:
            if len(seen) > MOST_RING_SYSTEMS:
                raise OutOfTime
            atoms = frozenset().union(*system)
            if needed <= atoms:
                yield list(system)
            if len(system) < MOST_RINGS:
                fresh = [larger for ring in rings if ring & atoms and (larger := system | {ring}) not in seen]
                seen.update(fresh)
                systems += fresh

    def outgrows(self, atoms: frozenset[int], size: int) -> bool:
        """Whether there are more than `size` of them, leaving deuterium aside."""
        return len(atoms) > size + self._heavy_hydrogens

    def with_closing(self, site: Site) -> Site:
        atoms = site.atoms | site.closing
        return Site(atoms, tuple((b, a) for a in sorted(site.closing) for b in self.neighbours[a] if b not in atoms))

    def ring_degree(self, atom: int) -> int:
        return sum((atom, other) in self.ring_bonds for other in self.neighbours[atom])

    def canonical(self, site: Site) -> str:
        return str(Chem.MolToSmiles(Chem.MolFromSmiles(self.spelled(site), sanitize=False))) if site.atoms else "H"

    def in_ring_within(self, atom: int, site: Site) -> bool:
        return any(atom in ring and ring <= site.atoms for ring in self.rings)

    def is_aromatic(self, ring: frozenset[int]) -> bool:
        return all((a, b) in self.aromatic_bonds for a in ring for b in self.neighbours[a] if b in ring)

    def path(self, start: int, end: int, within: frozenset[int]) -> frozenset[int]:
        """The shortest, ends included."""
        trails = {start: frozenset((start,))}
        queue = [start]
        for atom in queue:
            fresh = [other for other in self.neighbours[atom] if other in within and other not in trails]
            trails |= {other: trails[atom] | {other} for other in fresh}
            queue += fresh
        return trails[end]

    def spelled(self, site: Site) -> str:
        """SMILES of the site, with a `*` at each end."""
        if not site.atoms:
            return "H"
        outer = {atom for atom, _ in site.bonds}
        atoms = site.atoms | outer
        bonds = [
            self.mol.GetBondBetweenAtoms(a, b).GetIdx() for a in site.atoms for b in self.neighbours[a] if b in atoms
        ]
        symbols = [
            "*" if atom.GetIdx() in outer else atom.GetSmarts(isomericSmiles=False) for atom in self.mol.GetAtoms()
        ]
        root = site.bonds[0][0] if site.bonds else -1
        return str(
            Chem.MolFragmentToSmiles(
                self.mol, sorted(atoms), sorted(set(bonds)), symbols, rootedAtAtom=root, isomericSmiles=False
            )
        )
