"""The chemistry of generic structures: filling in their variables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from rdkit import Chem, rdBase

from chemextract.chem import Structure, read_cxsmiles, write_cxsmiles
from chemextract.chem.expansion import substituted
from chemextract.chem.labels import Group
from chemextract.chem.structure import ATTACHMENT
from chemextract.errors import NotationError
from chemextract.reactions.substituents import attach, located_groups, read_substituent


@dataclass(frozen=True)
class Placed:
    """What a variable that may sit anywhere on a ring turned out to be: groups, each so many atoms round the ring."""

    groups: tuple[tuple[int, Group], ...] = ()


Value = str | Group | Placed  # text is as printed


@dataclass
class _Floating:
    name: str
    atoms: set[int]  # the bond's end and the variable
    ring: list[int] = field(default_factory=list)  # in order, from the atom that numbering starts at


@lru_cache(maxsize=1024)
def structure_from(cxsmiles: str) -> Structure:
    return read_cxsmiles(cxsmiles)


def variables(cxsmiles: str | None) -> set[str]:
    labels = structure_from(cxsmiles).labels().values() if cxsmiles and "*" in cxsmiles else ()
    return set(labels) - {"", ATTACHMENT}


def filled(cxsmiles: str, values: Mapping[str, Value]) -> str | None:
    """With the variables that `values` names replaced; None if a value cannot stand there."""
    structure = structure_from(cxsmiles)
    try:
        while floating := next((f for f in floating_variables(structure) if f.name in values), None):
            structure = _with_placed(structure, floating, values[floating.name])
        groups = {
            index: _group(values[name], structure.mol.GetAtomWithIdx(index))
            for index, name in structure.labels().items()
            if name in values
        }
        return write_cxsmiles(_without_lone_hydrogens(substituted(structure, groups)).checked()).text
    except NotationError:
        return None


def _without_lone_hydrogens(structure: Structure) -> Structure:
    with rdBase.BlockLogs():
        return read_cxsmiles(write_cxsmiles(structure).text) if "H" in Chem.MolToSmiles(structure.mol) else structure


def _group(value: Value, atom: Chem.Atom) -> Group:
    orders = [int(bond.GetBondTypeAsDouble()) for bond in atom.GetBonds()]
    if isinstance(value, str):
        group = read_substituent(value, orders or [1])
    else:
        group = value if isinstance(value, Group) else None
    if group is None or len(group.ends) != max(len(orders), 1):
        raise NotationError("the value does not fit")
    return group if orders else Group(group.mol, ())


def floating_variables(structure: Structure) -> Iterator[_Floating]:
    mol, labels = structure.mol, structure.labels()
    rings = [list(ring) for ring in Chem.GetSymmSSSR(Chem.Mol(mol))]
    for end, places in structure.positions.items():
        (variable,) = (atom.GetIdx() for atom in mol.GetAtomWithIdx(end).GetNeighbors())
        ring = max(rings, key=lambda ring: len(places & set(ring)), default=[])
        if ring and variable in labels and mol.GetAtomWithIdx(variable).GetDegree() == 1:
            yield _Floating(labels[variable], {end, variable}, _numbered(mol, ring))


def _numbered(mol: Chem.Mol, ring: list[int]) -> list[int]:
    """Starts at the ring's most distinctive atom and goes towards the next, so that it is the same ring numbering
    before and after a reaction that leaves those atoms in place.
    """

    def rank(index: int) -> tuple[int, ...]:
        atom = mol.GetAtomWithIdx(index)
        outside = [other.GetAtomicNum() for other in atom.GetNeighbors() if other.GetIdx() not in ring]
        return atom.GetAtomicNum(), len(outside), max(outside, default=0)

    turns = [way[k:] + way[:k] for way in (ring, ring[::-1]) for k in range(len(ring))]
    return max(turns, key=lambda order: ([rank(k)[:2] for k in order], [rank(k) for k in order]))


def ring_pattern(cxsmiles: str, name: str) -> object:
    """Equal for two structures only if a place on the ring of the floating variable `name` means the same in both."""
    structure = structure_from(cxsmiles)
    for floating in (f for f in floating_variables(structure) if f.name == name):
        atoms = [structure.mol.GetAtomWithIdx(k) for k in floating.ring]
        outside = [sorted(o.GetAtomicNum() for o in a.GetNeighbors() if o.GetIdx() not in floating.ring) for a in atoms]
        ambiguous = sum(map(bool, outside)) > 1
        return [
            (atom.GetAtomicNum(), near if ambiguous else bool(near)) for atom, near in zip(atoms, outside, strict=True)
        ]
    return None


def _with_placed(structure: Structure, floating: _Floating, value: Value) -> Structure:
    mol = Chem.RWMol(structure.mol)
    if isinstance(value, str):
        branched = sum(mol.GetAtomWithIdx(k).GetDegree() > 2 for k in floating.ring)
        benzene = len(floating.ring) == 6 and all(mol.GetAtomWithIdx(k).GetAtomicNum() == 6 for k in floating.ring)
        if value != "H" and not (benzene and branched == 1):
            raise NotationError("the ring's numbering is not known")
        value = Placed(located_groups(value))
    if not isinstance(value, Placed):
        raise NotationError("the value has no place")
    attach(mol, floating.ring, value.groups)
    return Structure(mol.GetMol(), structure.positions, structure.repeats).without(floating.atoms).checked()
