"""Replaces abbreviations by the atoms they stand for."""

from rdkit import Chem

from chemextract.chem.labels import Group, is_variable, read_label
from chemextract.chem.structure import ATTACHMENT, LABEL, Repeat, Structure


def expanded(structure: Structure) -> Structure:
    """Variables, attachment points and labels that are not understood stay as they are. Atoms keep their numbers."""
    return substituted(structure, {index: group for index, group in _groups(structure).items() if group})


def substituted(structure: Structure, groups: dict[int, Group]) -> Structure:
    """With each group in place of a `*` atom. A group's ends follow the order of that atom's neighbours."""
    if not groups:
        return structure
    mol, repeats = Chem.RWMol(structure.mol), list(structure.repeats)
    mol.RemoveAllConformers()
    for index, group in groups.items():
        placed = _substitute(mol, index, group)
        repeats = [Repeat(r.atoms | frozenset(placed), r.count) if index in r.atoms else r for r in repeats]
        repeats += [Repeat(frozenset(placed[atom] for atom in r.atoms), r.count) for r in group.repeats]
    return Structure(mol.GetMol(), structure.positions, tuple(repeats), structure.arcs, structure.axes).checked()


def unknown_labels(structure: Structure) -> list[str]:
    """Labels that are no variable and that the grammar cannot expand."""
    labels = structure.labels()
    return sorted({labels[index] for index, group in _groups(structure).items() if group is None})


def _groups(structure: Structure) -> dict[int, Group | None]:
    groups, rings = {}, structure.abstract_rings()
    for index, label in structure.labels().items():
        if label and label != ATTACHMENT and index not in rings and not is_variable(label):
            bonds = sorted(structure.mol.GetAtomWithIdx(index).GetBonds(), key=lambda bond: bond.GetOtherAtomIdx(index))
            stubs = tuple((len(label) if k else 0, int(bond.GetBondTypeAsDouble())) for k, bond in enumerate(bonds))
            groups[index] = read_label(label, stubs)
    return groups


def _substitute(mol: Chem.RWMol, index: int, group: Group) -> list[int]:
    """Puts the group's first end where atom `index` was, so that its neighbours keep their handedness."""
    neighbours = sorted(atom.GetIdx() for atom in mol.GetAtomWithIdx(index).GetNeighbors())
    head = group.ends[0] if group.ends else 0
    mol.GetAtomWithIdx(index).ClearProp(LABEL)
    mol.ReplaceAtom(index, group.mol.GetAtomWithIdx(head))
    placed = [index if atom.GetIdx() == head else mol.AddAtom(atom) for atom in group.mol.GetAtoms()]
    for bond in group.mol.GetBonds():
        count = mol.AddBond(placed[bond.GetBeginAtomIdx()], placed[bond.GetEndAtomIdx()], bond.GetBondType())
        mol.GetBondWithIdx(count - 1).SetBondDir(bond.GetBondDir())
    for neighbour, end in zip(neighbours, group.ends, strict=True):
        if end != head:
            _move_bond(mol, neighbour, index, placed[end])
    return placed


def _move_bond(mol: Chem.RWMol, atom: int, old: int, new: int) -> None:
    # The new bond comes last among the atom's bonds, and RDKit's handedness depends on that order.
    centre, bond = mol.GetAtomWithIdx(atom), mol.GetBondBetweenAtoms(atom, old)
    overtaken, kind = sum(other.GetIdx() > bond.GetIdx() for other in centre.GetBonds()), bond.GetBondType()
    doubles = [(b, b.GetStereo(), list(b.GetStereoAtoms())) for b in centre.GetBonds() if old in b.GetStereoAtoms()]
    direction = bond.GetBondDir()
    ends = (atom, new) if bond.GetBeginAtomIdx() == atom else (new, atom)
    mol.RemoveBond(atom, old)
    mol.GetBondWithIdx(mol.AddBond(*ends, kind) - 1).SetBondDir(direction)
    for double, stereo, references in doubles:
        double.SetStereoAtoms(*(new if reference == old else reference for reference in references))
        double.SetStereo(stereo)
    if overtaken % 2:
        centre.InvertChirality()
