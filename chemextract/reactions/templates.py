"""The chemistry of generic structures: filling in their variables, and finding the values in a drawn example."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from rdkit import Chem, rdBase

from chemextract.chem import Structure, read_cxsmiles, write_cxsmiles
from chemextract.chem.expansion import substituted
from chemextract.chem.labels import Group, read_label
from chemextract.chem.structure import ATTACHMENT
from chemextract.errors import NotationError

MOST_MATCHES = 64
LOCANTS = {"o": "2", "m": "3", "p": "4"}
NAMED_GROUPS = {
    "methyl": "Me", "ethyl": "Et", "propyl": "Pr", "n-propyl": "Pr", "isopropyl": "iPr", "butyl": "Bu", "n-butyl": "Bu",
    "tert-butyl": "tBu", "phenyl": "Ph", "benzyl": "Bn", "vinyl": "CH=CH2", "cyclohexyl": "cHex", "cy": "cHex",
    "cyclopropyl": "cPr", "p-tolyl": "Tol", "propargyl": "CH2C≡CH",
}  # fmt: skip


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
def _structure(cxsmiles: str) -> Structure:
    return read_cxsmiles(cxsmiles)


def variables(cxsmiles: str | None) -> set[str]:
    labels = _structure(cxsmiles).labels().values() if cxsmiles and "*" in cxsmiles else ()
    return set(labels) - {"", ATTACHMENT}


def filled(cxsmiles: str, values: Mapping[str, Value]) -> str | None:
    """With the variables that `values` names replaced; None if a value cannot stand there."""
    structure = _structure(cxsmiles)
    try:
        while floating := next((f for f in _floating(structure) if f.name in values), None):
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
        text = NAMED_GROUPS.get(value.lower(), value).strip("-")
        group = read_label(text, tuple((len(text) if k else 0, order) for k, order in enumerate(orders or [1])))
    else:
        group = value if isinstance(value, Group) else None
    if group is None or len(group.ends) != max(len(orders), 1):
        raise NotationError("the value does not fit")
    return group if orders else Group(group.mol, ())


def _floating(structure: Structure) -> Iterator[_Floating]:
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
    structure = _structure(cxsmiles)
    for floating in (f for f in _floating(structure) if f.name == name):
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
        value = _located(value)
    if not isinstance(value, Placed):
        raise NotationError("the value has no place")
    for place, group in value.groups:
        first = mol.GetNumAtoms()
        mol.InsertMol(group.mol)
        mol.AddBond(floating.ring[place], first + group.ends[0], Chem.BondType.SINGLE)
    return Structure(mol.GetMol(), structure.positions, structure.repeats).without(floating.atoms).checked()


def _located(text: str) -> Placed:
    """4-Me, 3,5-(CF3)2 or 2-F-4-Cl."""
    groups = []
    for places, name in re.findall(r"([2-6omp](?:,[2-6])*)-(.+?)(?:[,-]\s?(?=[2-6]-)|$)", text):
        numbers = LOCANTS.get(places, places).split(",")
        name = re.sub(rf"^di-?|^tri-?|{len(numbers)}$", "", name).strip("()") if len(numbers) > 1 else name
        if (group := read_label(name)) is None:
            raise NotationError("the group is not understood")
        groups += [(int(number) - 1, group) for number in numbers]
    if not groups and text != "H":
        raise NotationError("the group has no position")
    return Placed(tuple(groups))


def values_in(template: str, example: str) -> dict[str, Value] | None:
    """What each variable of `template` is in `example`; None if that is no example of it."""
    structure = _structure(template)
    floating = list(_floating(structure))
    gone = {atom for f in floating for atom in f.atoms}
    if len(floating) != len(structure.positions) or any(not repeat.atoms <= gone for repeat in structure.repeats):
        return None
    kept = [k for k in range(structure.mol.GetNumAtoms()) if k not in gone]
    core = structure.without(gone)
    rings = {f.name: [kept.index(k) for k in f.ring] for f in floating}
    with rdBase.BlockLogs():
        target = Chem.MolFromSmiles(example)
    if target is None:
        return None
    target = Chem.AddHs(target)
    for match in target.GetSubstructMatches(_query(core), uniquify=False, maxMatches=MOST_MATCHES):
        if (values := _values(core, rings, target, match)) is not None:
            return values
    return None


def _query(core: Structure) -> Chem.Mol:
    mol = Chem.RWMol(core.mol)
    with rdBase.BlockLogs():
        Chem.SanitizeMol(mol, catchErrors=True)
    loose = {k for ring in mol.GetRingInfo().AtomRings() if set(ring) & core.labels().keys() for k in ring}
    for bond in mol.GetBonds():  # a ring that holds a variable may turn out aromatic
        if {bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()} <= loose:
            mol.ReplaceBond(bond.GetIdx(), Chem.BondFromSmarts("=,:" if bond.GetBondTypeAsDouble() == 2 else "-,:"))
    for index in core.labels():
        mol.ReplaceAtom(index, Chem.AtomFromSmarts("*"))
    return mol


def _values(
    core: Structure, rings: dict[str, list[int]], target: Chem.Mol, match: tuple[int, ...]
) -> dict[str, Value] | None:
    labels, values, explained = core.labels(), dict[str, Value](), set(match)
    for index, name in labels.items():
        branch = _branch(target, match[index], set(match))
        around = sorted(atom.GetIdx() for atom in core.mol.GetAtomWithIdx(index).GetNeighbors())
        group = _cut_out(target, branch, match[index], [match[k] for k in around])
        earlier = values.get(name)
        aryl = not name.startswith("Ar") or target.GetAtomWithIdx(match[index]).GetIsAromatic()
        if group is None or not aryl or (isinstance(earlier, Group) and _text(earlier) != _text(group)):
            return None
        values[name], explained = group, explained | branch
    for name, ring in rings.items():
        groups = []
        for place, index in enumerate(match[k] for k in ring):
            for head in (o.GetIdx() for o in target.GetAtomWithIdx(index).GetNeighbors() if o.GetAtomicNum() != 1):
                if head not in explained:
                    branch = _branch(target, head, set(match))
                    if (group := _cut_out(target, branch, head, [index])) is None:
                        return None
                    groups.append((place, group))
                    explained |= branch
        values[name] = Placed(tuple(groups))
    rest = (atom for atom in target.GetAtoms() if atom.GetIdx() not in explained)
    return values if all(atom.GetAtomicNum() == 1 for atom in rest) else None


def _branch(mol: Chem.Mol, head: int, core: set[int]) -> set[int]:
    found = [head]
    for index in found:
        found += {atom.GetIdx() for atom in mol.GetAtomWithIdx(index).GetNeighbors()} - core - set(found)
    return set(found)


def _cut_out(mol: Chem.Mol, branch: set[int], head: int, anchors: list[int]) -> Group | None:
    """None if the branch is joined to the rest by more than its bonds from `head` to `anchors`."""
    bonds = [bond for k in branch for bond in mol.GetAtomWithIdx(k).GetBonds() if bond.GetOtherAtomIdx(k) not in branch]
    if len(bonds) != len(anchors) or not anchors:
        return None
    if mol.GetAtomWithIdx(head).GetAtomicNum() == 1:
        return read_label("H")
    whole = Chem.Mol(mol)
    Chem.Kekulize(whole, clearAromaticFlags=True)
    pieces = Chem.FragmentOnBonds(whole, [bond.GetIdx() for bond in bonds], dummyLabels=[(99, 99)] * len(bonds))
    owners: list[int] = []
    piece = Chem.GetMolFrags(pieces, asMols=True, sanitizeFrags=False, frags=owners)[owners[head]]
    # Written from a cut end and read again, the head's first bond is the one that `substituted` puts first.
    text = Chem.MolToSmiles(piece, rootedAtAtom=piece.GetNumAtoms() - 1)
    with rdBase.BlockLogs():
        read = Chem.MolFromSmiles(text)
    if read is None:
        return None
    group = Chem.RWMol(read)
    Chem.Kekulize(group, clearAromaticFlags=True)
    for index in sorted((atom.GetIdx() for atom in group.GetAtoms() if atom.GetIsotope() == 99), reverse=True):
        group.RemoveAtom(index)
    return Group(group.GetMol(), (0,) * len(anchors))


def _text(group: Group) -> str:
    return str(Chem.MolToSmiles(group.mol, rootedAtAtom=0))
