"""The molecules to match, as users give them."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from rdkit import Chem, rdBase

from chemextract.chem import read_structure, write_cxsmiles
from chemextract.chem.smiles import check_length
from chemextract.claims.opsin import name_to_smiles
from chemextract.claims.text_files import read_text
from chemextract.errors import InputError, NotationError

STRUCTURE_COLUMN = re.compile(r"(\w+[ _.-])?(\w*smiles|inchi|structure)([ _](string|code|\(\w+\)))?", re.IGNORECASE)
NAME_COLUMN = re.compile(r"(\w+[ _.-])?(name|molecule|compound)", re.IGNORECASE)
HEADER_ROWS = 10  # a title and notes may stand above the column names
MOST_ATOMS = 500
TRUSTED = 0.9  # the confidence that a picture's reading needs


def read_molecule(text: str) -> Chem.Mol:
    """From SMILES, E-SMILES, InChI, the text of a MOL file, or a systematic name."""
    if "M  END" not in text:
        check_length(text)
    with rdBase.BlockLogs():
        if "M  END" in text or "<sep>" in text or " |" in text:
            text = write_cxsmiles(read_structure(text)).text
        text = text.strip()
        if text.startswith("InChI="):
            mol = Chem.MolFromInchi(text)
        else:
            mol = Chem.MolFromSmiles(text) if text.isascii() and not re.search(r"\s(?!\|)", text) else None
            mol = mol or Chem.MolFromSmiles(name_to_smiles(text) or "?")
    if mol is None or not mol.GetNumAtoms():
        raise NotationError(f"{text[:80]!r} is not valid SMILES, InChI or a systematic name")
    if (
        mol.GetNumHeavyAtoms() < mol.GetNumAtoms()
        and "*" in Chem.MolToSmiles(mol)
        or "~" in text
        or Chem.GetMolSubstanceGroups(mol)
    ):
        raise NotationError(
            f"{text[:80]!r} has variables, repeats or open ends; only a definite molecule can be matched"
        )
    if mol.GetNumAtoms() > MOST_ATOMS:
        raise NotationError(f"the molecule has {mol.GetNumAtoms()} atoms; the limit is {MOST_ATOMS}")
    return mol


def molecules_in(path: Path) -> Iterator[tuple[str, str]]:
    """For each row of a SMI, CSV, SDF or MOL file, or for a picture: what to call it, and its text for
    `read_molecule`.
    """
    suffix = path.suffix.lower()
    if suffix in (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp", ".gif"):
        from chemextract.documents import open_document
        from chemextract.pages.recognition import recognize_region

        with open_document(path) as document:
            reading = recognize_region(document.page(1))
        if reading.confidence < TRUSTED:
            raise InputError(
                f"{path.name} reads as {reading.cxsmiles} with confidence {reading.confidence}; check it, "
                "and pass the SMILES"
            )
        yield reading.cxsmiles, reading.cxsmiles
    elif suffix in (".sdf", ".sd", ".mol"):
        records = (record for record in re.split(r"\n\$\$\$\$[^\n]*\n?", read_text(path)) if record.strip())
        yield from (
            (record.split("\n")[0].strip() or f"record {number}", record) for number, record in enumerate(records, 1)
        )
    else:
        yield from (
            (text, text) for text in _column(read_text(path).split("\n"), suffix in (".csv", ".tsv"), path.name)
        )


def _column(lines: list[str], is_table: bool, name: str) -> Iterator[str]:
    lines = [line for line in lines if line.strip() and not line.startswith(("#", "sep=", "```"))]
    if not is_table:
        firsts = (line.strip() if " |" in line else line.split()[0] for line in lines)
        yield from (text for number, text in enumerate(firsts) if number or not STRUCTURE_COLUMN.fullmatch(text))
        return
    rows = list(csv.reader(lines, delimiter=max(",;\t", key="".join(lines[:HEADER_ROWS]).count))) or [[""]]
    titles = [
        (number, column, cell) for number, row in enumerate(rows[:HEADER_ROWS]) for column, cell in enumerate(row)
    ]
    headers = (
        (number, column)
        for pattern in (STRUCTURE_COLUMN, NAME_COLUMN)
        for number, column, cell in titles
        if pattern.fullmatch(cell.strip())
    )
    header, column = next(headers, (-1, 0))
    if header < 0 and max(map(len, rows)) > 1:
        raise InputError(f"{name} has no column named SMILES, InChI, structure or name")
    yield from ("".join(row[column : column + 1]).strip() for row in rows[header + 1 :] if "".join(row).strip())
