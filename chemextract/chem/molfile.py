"""MOL files, and the RDKit molecule with coordinates that is also what gets drawn."""

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdDepictor

from chemextract.chem.expansion import expanded
from chemextract.chem.smiles import beyond_cxsmiles, check_length, check_size, from_rdkit
from chemextract.chem.structure import LABEL, Structure, Written
from chemextract.errors import NotationError

MOST_CHARACTERS = 1_000_000
LARGEST_TEMPLATE = 100  # ring atoms; seeking a template for a larger ring takes seconds


def read_molfile(text: str) -> Structure:
    """V2000 or V3000."""
    check_length(text, MOST_CHARACTERS)
    with rdBase.BlockLogs():
        mol = Chem.MolFromMolBlock(text, sanitize=False, removeHs=False)
    if mol is None or not mol.GetNumAtoms():
        raise NotationError("not a valid MOL file")
    check_size(mol)
    return from_rdkit(mol)


def write_molfile(structure: Structure, v3000: bool = False) -> Written:
    """With abbreviations expanded: V2000 for a plain molecule, V3000 for a Markush structure."""
    structure = expanded(structure)
    mol = laid_out(structure)
    for index, label in structure.labels().items():
        if label:
            # An SMT label on a superatom is the one place where V3000 keeps any text for an atom.
            group = Chem.CreateMolSubstanceGroup(mol, "SUP")
            group.SetAtoms([index])
            group.SetBonds([bond.GetIdx() for bond in mol.GetAtomWithIdx(index).GetBonds()])
            group.SetProp("LABEL", label)
    markush = bool(structure.labels() or structure.repeats)
    return Written(Chem.MolToMolBlock(mol, forceV3000=markush or v3000), beyond_cxsmiles(structure))


def laid_out(structure: Structure) -> Chem.RWMol:
    """With fresh coordinates, and positional bonds and repeat units in RDKit's own form."""
    mol = Chem.RWMol(structure.mol)
    Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
    largest_ring = max(map(len, mol.GetRingInfo().AtomRings()), default=0)
    rdDepictor.Compute2DCoords(mol, useRingTemplates=largest_ring <= LARGEST_TEMPLATE)
    for index, label in structure.labels().items():
        mol.GetAtomWithIdx(index).SetIsotope(0)
        if not label:
            mol.GetAtomWithIdx(index).ClearProp(LABEL)
    taken: set[frozenset[int]] = set()
    for end, ring in structure.positions.items():
        bond = mol.GetAtomWithIdx(end).GetBonds()[0]
        bond.SetProp("_MolFileBondEndPts", f"({len(ring)} {' '.join(str(atom + 1) for atom in sorted(ring))})")
        bond.SetProp("_MolFileBondAttach", "ANY")
        _move_onto_ring(mol, end, ring, taken)
    for repeat in structure.repeats:
        group = Chem.CreateMolSubstanceGroup(mol, "SRU")
        group.SetAtoms(sorted(repeat.atoms))
        group.SetBonds([mol.GetBondBetweenAtoms(*pair).GetIdx() for pair in structure.crossing_bonds(repeat)])
        group.SetProp("LABEL", repeat.count)
        group.SetProp("CONNECT", "HT")
        _add_brackets(mol, group, structure.crossing_bonds(repeat))
    return mol


def _move_onto_ring(mol: Chem.RWMol, end: int, ring: frozenset[int], taken: set[frozenset[int]]) -> None:
    """Puts a floating fragment across the least crowded edge of its ring."""
    xy = mol.GetConformer().GetPositions()
    points = xy[:, 0] + 1j * xy[:, 1]
    fragment = list(next(atoms for atoms in Chem.GetMolFrags(mol) if end in atoms))
    edges = [frozenset((a, b)) for a in ring for b in ring if a < b and mol.GetBondBetweenAtoms(a, b)]
    if not edges or ring & set(fragment):
        return
    edge = min(edges, key=lambda e: (e in taken, sum(mol.GetAtomWithIdx(atom).GetDegree() for atom in e), sorted(e)))
    taken.add(edge)
    centre, first = points[list(ring)].mean(), mol.GetAtomWithIdx(end).GetNeighbors()[0].GetIdx()
    outwards = points[list(edge)].mean() - centre
    turn = outwards / (points[first] - points[end])
    points[fragment] = (points[fragment] - points[first]) * np.exp(1j * np.angle(turn)) + centre + outwards * 2.1
    points[end] = centre + outwards * 0.4
    mol.GetConformer().SetPositions(np.stack([points.real, points.imag, np.zeros(len(points))], 1))


def _add_brackets(mol: Chem.RWMol, group: Chem.SubstanceGroup, crossing: list[tuple[int, int]]) -> None:
    from rdkit.Geometry import Point3D

    xy = mol.GetConformer().GetPositions()
    for inner, outer in crossing:
        along = (xy[outer] - xy[inner]) / max(np.linalg.norm(xy[outer] - xy[inner]), 1e-6)
        middle, across = xy[inner] + along * 0.75, np.array([-along[1], along[0], 0]) * 0.6
        group.AddBracket([Point3D(*(middle + across)), Point3D(*(middle - across)), Point3D()])
