"""Random structures to draw: molecules cut to size, then given abbreviations and Markush features."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from rdkit import Chem

from chemextract.chem import Structure, expanded
from chemextract.chem.structure import ATTACHMENT, Repeat, labelled_atom
from chemextract.errors import NotationError
from training.molecule_sources import Molecules

# Each abbreviation, and its spelling at the left end of a bond.
ABBREVIATIONS = {
    "Me": "Me", "Et": "Et", "Ph": "Ph", "Bn": "Bn", "Ac": "Ac", "Boc": "Boc", "Ts": "Ts", "tBu": "tBu", "iPr": "iPr",
    "OMe": "MeO", "OEt": "EtO", "OAc": "AcO", "OBn": "BnO", "CF3": "F3C", "NO2": "O2N", "CN": "NC", "CHO": "OHC",
    "CO2H": "HO2C", "COOH": "HOOC", "CO2Me": "MeO2C", "CO2Et": "EtO2C", "OCH3": "H3CO", "NMe2": "Me2N",
    "SO3H": "HO3S", "OCF3": "F3CO", "C2H5": "C2H5",
}  # fmt: skip
VARIABLES = [f"R{number}" for number in (1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 10)] + "R Ra Rb X Y Z Ar".split()
LINKS = "X X Y Z A L W Q X1 X2".split()
COUNTS = "nnnmmpq"
ABBREVIATED_SHARE = 0.2
FEWEST_ATOMS = 4
HELD_OUT_ONE_IN = 20
CHAIN_BOND, END, LINK, METHYLENE = map(Chem.MolFromSmarts, ("*-!@*", "[D1+0;$(*-*)]", "[D2+0;!#0]", "[CH2D2;!R]"))


def is_held_out(structure: Structure) -> bool:
    """By the structure's own hash, so that no route to it, and no stereoisomer of it, is ever trained on."""
    mol = Chem.Mol(expanded(structure).mol)
    Chem.SanitizeMol(mol)
    return zlib.crc32(Chem.MolToSmiles(mol, isomericSmiles=False).encode()) % HELD_OUT_ONE_IN == 0


def is_markush(structure: Structure) -> bool:
    return bool(structure.repeats or expanded(structure).labels())


class Structures:
    def __init__(self, smiles: Sequence[str], held_out: bool = False) -> None:
        self.smiles, self.held_out = smiles, held_out

    @classmethod
    def from_data(cls, data: Path, held_out: bool = False) -> "Structures":
        return cls([smiles for source in Molecules(data).smiles for smiles in source], held_out)

    def __call__(self, rng: Random, most_atoms: int, markush: bool) -> Structure:
        """A label counts as one atom; a substituent that may sit anywhere on a ring comes on top of the limit."""
        while True:
            smiles = rng.choice(self.smiles)
            mol = Chem.MolFromSmiles(smiles) if len(smiles) < 4 * most_atoms + 20 and "*" not in smiles else None
            mol = mol and _cut(mol, most_atoms, rng)
            if mol is None or mol.GetNumAtoms() < FEWEST_ATOMS or not mol.GetNumBonds():
                continue
            try:
                structure = _labelled(Chem.RWMol(mol), markush, rng).checked()
            except NotationError:
                continue
            if is_held_out(structure) == self.held_out:
                return structure


def _cut(mol: Chem.Mol, most_atoms: int, rng: Random) -> Chem.Mol | None:
    """Breaks bonds outside rings until a piece fits, which also makes many more molecules than the lists hold."""
    if mol.GetNumAtoms() <= most_atoms:
        return mol
    pieces, bonds = Chem.RWMol(mol), list(mol.GetSubstructMatches(CHAIN_BOND))
    kept = set(max(Chem.GetMolFrags(mol), key=len))
    for a, b in rng.sample(bonds, len(bonds)):
        if len(kept) > most_atoms and a in kept and b in kept:
            pieces.RemoveBond(a, b)
            for atom in map(pieces.GetAtomWithIdx, (a, b)):
                atom.SetChiralTag(Chem.ChiralType.CHI_UNSPECIFIED)
                atom.SetNumExplicitHs(atom.GetNumExplicitHs() + (atom.GetNoImplicit() or atom.GetIsAromatic()))
            kept = set(max((part for part in Chem.GetMolFrags(pieces) if a in part or b in part), key=len))
    if len(kept) > most_atoms:
        return None
    return Chem.MolFromSmiles(Chem.MolFragmentToSmiles(pieces, sorted(kept), canonical=False))


def _labelled(mol: Chem.RWMol, markush: bool, rng: Random) -> Structure:
    """The paper's "random group replacement"."""
    Chem.Kekulize(mol, clearAromaticFlags=True)
    if not markush and rng.random() > ABBREVIATED_SHARE:
        return Structure(mol)
    ends = [end for (end,) in mol.GetSubstructMatches(END)]
    for end in rng.sample(ends, min(len(ends), rng.choice((1, 1, 2, 2, 3)))):
        variable = ATTACHMENT if rng.random() < 0.1 else rng.choice(VARIABLES)
        _put(mol, end, variable if markush and rng.random() < 0.85 else rng.choice(list(ABBREVIATIONS)))
    if not markush:
        return Structure(mol)
    structure = Structure(mol)
    if (links := mol.GetSubstructMatches(LINK)) and rng.random() < 0.3:
        _put(mol, rng.choice(links)[0], rng.choice(LINKS))
    if (chain := mol.GetSubstructMatches(METHYLENE)) and rng.random() < 0.25:
        structure = replace(structure, repeats=(Repeat(frozenset(rng.choice(chain)), rng.choice(COUNTS)),))
    rings = [ring for ring in Chem.GetSymmSSSR(mol) if len(ring) in (5, 6)]
    if rings and rng.random() < 0.25:
        ring = frozenset(rng.choice(rings))
        end, group = mol.AddAtom(labelled_atom("")), mol.AddAtom(labelled_atom(rng.choice(VARIABLES)))
        mol.AddBond(end, group, Chem.BondType.SINGLE)
        copies = (Repeat(frozenset({group}), rng.choice(COUNTS)),) * (rng.random() < 0.4)
        structure = Structure(mol, {end: ring}, structure.repeats + copies)
    return structure


def _put(mol: Chem.RWMol, index: int, label: str) -> None:
    mol.ReplaceAtom(index, labelled_atom(label))
    mol.UpdatePropertyCache(strict=False)
    Chem.FastFindRings(mol)
