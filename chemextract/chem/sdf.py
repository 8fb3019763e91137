"""SD files: structures with their data."""

from collections.abc import Mapping
from contextlib import suppress

from rdkit import Chem

from chemextract.chem.molfile import write_molfile
from chemextract.chem.smiles import read_cxsmiles
from chemextract.errors import NotationError
from chemextract.spreadsheet import safe_cell


def sdf_record(cxsmiles: str | None, fields: Mapping[str, object]) -> str:
    """With no structure, the record's MOL block is empty. Empty fields are left out."""
    text = Chem.MolToMolBlock(Chem.Mol())
    with suppress(NotationError):
        text = write_molfile(read_cxsmiles(cxsmiles or "")).text
    for name, value in fields.items():
        if value not in (None, ""):
            line = " ".join(str(safe_cell(value)).splitlines())
            text += f"> <{name}>\n{' ' * line.startswith(('$$$$', '>'))}{line}\n\n"  # those would start something new
    return f"{text}$$$$\n"
