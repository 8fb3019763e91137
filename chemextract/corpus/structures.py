"""What a structure is looked up by: its keys and fingerprints."""

import sqlite3
from functools import cache
from typing import Any, NamedTuple

from rdkit import Chem, DataStructs, rdBase
from rdkit.Chem import rdFingerprintGenerator

from chemextract.chem import read_cxsmiles, write_cxsmiles
from chemextract.chem.smiles import is_definite
from chemextract.claims.forms import forms_of

RDKIT_VERSION: str = rdBase.rdkitVersion  # fingerprints made by different releases cannot be compared
BITS = 2048
MORGAN_RADIUS = 2


class Keys(NamedTuple):
    identity: str
    family: str


def are_current(database: sqlite3.Connection) -> bool:
    """Whether this RDKit made the index's fingerprints."""
    return database.execute("SELECT value FROM settings WHERE name = 'rdkit'").fetchone() == (RDKIT_VERSION,)


def skeleton_of(cxsmiles: str) -> Chem.Mol | None:
    """With a bare `*` for each variable."""
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(cxsmiles.partition(" ")[0])


def keys_of(cxsmiles: str, mol: Chem.Mol | None) -> Keys:
    """`mol` is its skeleton."""
    if mol is None:
        return Keys(cxsmiles, cxsmiles)
    if not is_definite(cxsmiles):
        canonical = write_cxsmiles(read_cxsmiles(cxsmiles)).text
        return Keys(canonical, canonical)
    identity = _inchi_key(mol)
    if not set(".+") & set(cxsmiles):  # the first block already ignores the protons that an anion lacks
        return Keys(identity, _first_block(identity))
    parent = max((form.mol for form in forms_of(mol)), key=lambda part: part.GetNumHeavyAtoms())
    return Keys(identity, connectivity(parent))


def connectivity(mol: Chem.Mol) -> str:
    return _first_block(_inchi_key(mol))


def pattern_bits(mol: Chem.Mol) -> bytes:
    """Every bit of a query is set in any molecule that contains it."""
    return bytes(DataStructs.BitVectToBinaryText(Chem.PatternFingerprint(mol, BITS)))


def morgan_bits(mol: Chem.Mol) -> bytes:
    return bytes(DataStructs.BitVectToBinaryText(_morgan().GetFingerprint(mol)))


@cache
def _morgan() -> Any:
    return rdFingerprintGenerator.GetMorganGenerator(radius=MORGAN_RADIUS, fpSize=BITS)


def _inchi_key(mol: Chem.Mol) -> str:
    with rdBase.BlockLogs():
        return str(Chem.MolToInchiKey(mol) or f"smiles:{Chem.MolToSmiles(mol)}")


def _first_block(key: str) -> str:
    return key if key.startswith("smiles:") else key.partition("-")[0]
