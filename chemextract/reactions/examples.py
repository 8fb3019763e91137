"""Finds the values of a generic structure's variables in a drawn example of it."""

from rdkit import Chem, rdBase

from chemextract.chem import Structure
from chemextract.chem.labels import Group, read_label
from chemextract.reactions.templates import Placed, Value, floating_variables, structure_from

MOST_MATCHES = 64


def values_in(template: str, example: str) -> dict[str, Value] | None:
    """What each variable of `template` is in `example`; None if that is no example of it."""
    structure = structure_from(template)
    floating = list(floating_variables(structure))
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
