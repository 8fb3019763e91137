"""Made-up documents and indexes, and a way to compare two indexes. The corpus tests use these too."""

import hashlib
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any

import pymupdf
from rdkit import Chem

from chemextract.chem.smiles import is_definite
from chemextract.claims.claim_set import Claims
from chemextract.corpus import writing
from chemextract.corpus.claim_screen import screened
from chemextract.corpus.database import for_reading, for_writing
from chemextract.corpus.record import Record
from chemextract.reactions.model import SchemePage
from chemextract.results import Molecule
from training.render.molecule import Depiction
from training.render.skeleton import lay_out
from training.render.sketch import Sketch
from training.render.style import Style

BOND_PT = 14
CELL_PT = (280, 200)
# Each table's rows in terms that do not depend on the order in which documents were stored.
CONTENTS = {
    "sources": "SELECT path, sha256 FROM sources",
    "documents": "SELECT sha256, model, pages, error, claims_missing FROM documents",
    "structures": """SELECT cxsmiles, identity, family, skeleton, p.bits, n.bits FROM structures s
        LEFT JOIN patterns p ON p.structure = s.id LEFT JOIN neighbourhoods n ON n.structure = s.id""",
    "molecules": """SELECT sha256, page, bbox, cxsmiles, origin, name, label, smiles, esmiles, confidence, warnings
        FROM molecules JOIN documents d ON d.id = document JOIN structures s ON s.id = structure""",
    "reactions": "SELECT sha256, page, bbox, json FROM reactions JOIN documents d ON d.id = document",
    "roles": """SELECT sha256, m.page, m.bbox, r.name, role FROM roles JOIN molecules m ON m.id = molecule
        JOIN reactions r ON r.id = reaction JOIN documents d ON d.id = m.document""",
    "claim_sets": "SELECT sha256, matcher, json FROM claim_sets JOIN documents d ON d.id = document",
    "claims": """SELECT sha256, number, page, bbox, verdict, reason, kind, pattern FROM claims c
        JOIN documents d ON d.id = document LEFT JOIN triggers ON claim = c.id""",
}


def write_paper(path: Path, pages: Iterable[Sequence[str]], text: str = "") -> Path:
    """A PDF with each page's SMILES drawn two to a row, and `text` below them."""
    document = pymupdf.open()
    for smiles in pages:
        top = CELL_PT[1] * ((len(smiles) + 1) // 2) + 30
        page, sketch = document.new_page(width=595, height=top + 220), Sketch()
        page.insert_text((40, 30), path.stem, fontsize=9)
        for place, each in enumerate(smiles):
            drawing = Depiction(lay_out(Chem.MolFromSmiles(each)), Style(), Random(1)).sketch
            bounds, centre = drawing.bounds() * BOND_PT, (158 + CELL_PT[0] * (place % 2), 130 + 200 * (place // 2))
            sketch.add(drawing, BOND_PT, centre - (bounds[:2] + bounds[2:]) / 2)
        sketch.to_pdf(page)
        page.insert_textbox((40, top, 555, top + 210), text, fontname="tiro", fontsize=11)
    document.subset_fonts()
    document.save(path, garbage=4, deflate=True, no_new_id=True)
    return path


def drawn(cxsmiles: Sequence[str], number: int = 1, **fields: Any) -> SchemePage:
    """A page as if these had been read from it."""
    fields = {"label": None, "confidence": 0.95, "warnings": []} | fields
    molecules = [
        Molecule(
            **fields,
            id=f"m{place}",
            bbox=(10, 50 * place, 200, 50 * place + 40),
            esmiles=text,
            smiles=text if is_definite(text) else None,
            cxsmiles=text,
        )
        for place, text in enumerate(cxsmiles, 1)
    ]
    return SchemePage(number=number, width=595, height=842, molecules=molecules)


def write_index(path: Path, documents: Iterable[tuple[str, Sequence[SchemePage] | Claims]]) -> Path:
    """Stores results under made-up file names, through the indexer's own writer."""
    with for_writing(path) as database:
        database.execute("PRAGMA synchronous = OFF")
        writing.renew(database)
        for name, found in documents:
            sha256, record = hashlib.sha256(name.encode()).hexdigest(), Record(model="made up")
            if isinstance(found, Claims):
                record.claims = screened(found)
            else:
                record.pages = list(found)
            database.execute("REPLACE INTO sources VALUES (?, ?, '')", (name, sha256))
            writing.store(database, sha256, record)
    return path


def contents(index: Path) -> dict[str, list[Any]]:
    """Equal for two indexes exactly when they hold the same; it raises if the file is damaged."""
    with for_reading(index) as database:
        damage = [*database.execute("PRAGMA integrity_check"), *database.execute("PRAGMA foreign_key_check")]
        if damage != [("ok",)]:
            raise sqlite3.DatabaseError(damage)
        return {table: sorted(database.execute(query), key=repr) for table, query in CONTENTS.items()}
