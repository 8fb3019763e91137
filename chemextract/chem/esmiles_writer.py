"""Writes E-SMILES 2.0, with abbreviations as they were drawn."""

import re
from dataclasses import replace

from rdkit import Chem

from chemextract.chem.esmiles_reader import SEPARATOR
from chemextract.chem.labels import is_variable
from chemextract.chem.smiles import parse_skeleton, skeleton_smiles
from chemextract.chem.structure import ATTACHMENT, LABEL, Structure, Written

_PLACE = "placeInWhole"
_RING_END = "?ring"  # no label can be spelled like this


def write_esmiles(structure: Structure) -> Written:
    if not structure.positions:
        smiles, ordered = skeleton_smiles(structure)
        return Written(smiles + SEPARATOR + _records(ordered))
    structure = replace(structure, mol=Chem.Mol(structure.mol))
    for atom in structure.mol.GetAtoms():
        atom.SetIntProp(_PLACE, atom.GetIdx())
    floating = _floating_fragments(structure)
    core = replace(structure, positions={}).without({atom for atoms in floating.values() for atom in atoms})
    smiles, ordered = skeleton_smiles(core.checked())
    places = [atom.GetIntProp(_PLACE) for atom in ordered.mol.GetAtoms()]
    rings = [{places[atom] for atom in ring} for ring in Chem.GetSymmSSSR(parse_skeleton(smiles))]
    records, lost = (
        [],
        ["a ring substituent that is itself on a ring substituent"] * (len(floating) < len(structure.positions)),
    )
    for end, atoms in floating.items():
        allowed = structure.positions[end]
        number = max(range(len(rings)), key=lambda k: (len(rings[k] & allowed), -len(rings[k])), default=None)
        if number is None:
            lost.append("a substituent whose positions are on no ring")
            continue
        differing = rings[number] ^ allowed
        if any(structure.mol.GetAtomWithIdx(atom).GetTotalNumHs() for atom in differing):
            lost.append("the exact positions of a ring substituent, which are not one whole ring")
        records.append(f"<r>{number}:{_substituent(structure, end, atoms)}</r>")
    return Written(smiles + SEPARATOR + _records(ordered, "".join(sorted(records))), tuple(lost))


def _floating_fragments(structure: Structure) -> dict[int, frozenset[int]]:
    """For each positional bond, the fragment that hangs on it. A fragment that others sit on belongs to the core."""
    hosts = frozenset().union(*structure.positions.values())
    fragments = [frozenset(atoms) for atoms in Chem.GetMolFrags(structure.mol)]
    leaves = [atoms for atoms in fragments if not atoms & hosts and len(atoms & structure.positions.keys()) == 1]
    return {end: atoms for atoms in leaves for end in atoms & structure.positions.keys()}


def _substituent(structure: Structure, end: int, atoms: frozenset[int]) -> str:
    whole = next((repeat for repeat in structure.repeats if repeat.atoms == atoms - {end}), None)
    copies = f"?{whole.count}" if whole else ""
    rest = tuple(repeat for repeat in structure.repeats if repeat is not whole)
    labels = structure.labels()
    if len(atoms) == 2 and (other := min(atoms - {end})) in labels.keys() - structure.abstract_rings():
        return _spelled(labels[other]) + copies
    part = Structure(structure.mol, {}, rest).without(set(range(structure.mol.GetNumAtoms())) - atoms)
    part.mol.GetAtomWithIdx(sorted(atoms).index(end)).SetProp(LABEL, _RING_END)
    smiles, ordered = skeleton_smiles(part.checked())
    # The reader joins the first attachment point to the ring, so the string must start with this one.
    root = next(index for index, label in ordered.labels().items() if label == _RING_END)
    ordered.mol.GetAtomWithIdx(root).SetProp(LABEL, ATTACHMENT)
    if root:
        smiles, ordered = skeleton_smiles(ordered, root)
    return f"<s>{smiles}{SEPARATOR}{_records(ordered)}</s>{copies}"


def _records(structure: Structure, ring_records: str = "") -> str:
    labels, rings = structure.labels(), structure.abstract_rings()
    body = frozenset(index for index in range(structure.mol.GetNumAtoms()) if labels.get(index) != ATTACHMENT)
    copies, groups, whole = dict[int, str](), [], ""
    for repeat in structure.repeats:
        crossing = structure.crossing_bonds(repeat)
        if len(repeat.atoms) == 1 and min(repeat.atoms) in labels.keys() - copies.keys():
            copies[min(repeat.atoms)] = f"?{repeat.count}"
        elif repeat.atoms == body or not crossing:
            whole += f"|Sg:{repeat.count}|"
        else:
            groups.append(f"<g>{''.join(f'[{inner}:{outer}]:' for inner, outer in crossing)}|Sg:{repeat.count}|</g>")
    records = []
    for index, label in sorted(labels.items()):
        tag = "c" if index in rings else "d" if label == ATTACHMENT else "a"
        records.append(f"<{tag}>{index}:{_spelled(label)}{copies.get(index, '')}</{tag}>")
    for number, arc in enumerate(structure.arcs):
        records.append(f"<v>{number}:{arc.name}:[{arc.ends[0]}:{arc.ends[1]}]</v>")
        for name, mark, count in (substituent.partition("?") for substituent in arc.substituents):
            records.append(f"<r><v>{number}:{_spelled(name)}{mark}{count}</r>")
    records += [f"<x>[{axis.ends[0]}:{axis.ends[1]}]:{axis.descriptor}</x>" for axis in structure.axes]
    return "".join(records) + ring_records + "".join(sorted(groups)) + whole


def _spelled(label: str) -> str:
    """R1 becomes R[1]."""
    if label == ATTACHMENT:
        return "<dum>"
    match = re.fullmatch(r"(R|[A-Za-z]+?(?=\d)|[A-Z](?=[a-z]$))([0-9A-Za-z]+)(['\"]*)", label)
    return (
        f"{match[1]}[{match[2]}]{match[3]}"
        if match and is_variable(label) and label not in ("Ar", "Cy", "Nu")
        else label
    )
