"""Structures, their notations, and the labels drawn at atoms."""

from chemextract.chem.esmiles_reader import SEPARATOR, read_esmiles
from chemextract.chem.esmiles_writer import write_esmiles
from chemextract.chem.expansion import expanded, unknown_labels
from chemextract.chem.molfile import read_molfile, write_molfile
from chemextract.chem.smiles import read_cxsmiles, write_cxsmiles, write_smiles
from chemextract.chem.structure import Structure, Written

__all__ = [
    "Structure", "Written", "expanded", "read_cxsmiles", "read_esmiles", "read_molfile", "read_structure",
    "unknown_labels", "write_cxsmiles", "write_esmiles", "write_molfile", "write_smiles",
]  # fmt: skip


def read_structure(text: str) -> Structure:
    """Reads E-SMILES, CXSMILES, SMILES or a MOL file, whichever `text` is."""
    if "M  END" in text:
        return read_molfile(text)
    return read_esmiles(text) if SEPARATOR in text else read_cxsmiles(text)
