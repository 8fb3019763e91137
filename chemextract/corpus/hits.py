"""Turns rows of an index into hits."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

from chemextract.corpus.model import MoleculeHit, Role
from chemextract.corpus.structure_search import Structure

# A document that no file holds any more is left out, even before the indexer has dropped it.
PLACES = """
    SELECT m.id AS row, sha256, page, bbox, smiles, cxsmiles, esmiles, name AS id, label, origin, confidence, warnings,
        model, EXISTS (SELECT 1 FROM roles WHERE molecule = m.id) AS reacts, min(path) AS source, count(*) AS files
    FROM molecules m JOIN documents d ON d.id = m.document JOIN structures s ON s.id = m.structure
        JOIN sources USING (sha256)
    WHERE m.structure = ? GROUP BY m.id ORDER BY source, page, m.id
"""
ROLES = """
    SELECT name AS reaction, role, reaction_smiles, yield_percent
    FROM roles JOIN reactions r ON r.id = roles.reaction WHERE molecule = ? ORDER BY r.id, role
"""


def molecule_hits(database: sqlite3.Connection, structure: Structure) -> Iterator[MoleculeHit]:
    """Every place where it stands."""
    for row in named_rows(database, PLACES, structure.id):
        yield MoleculeHit(
            **row | {"bbox": json.loads(row["bbox"]), "warnings": json.loads(row["warnings"])},
            similarity=structure.similarity,
            other_form=structure.other_form,
            reactions=[Role(**role) for role in named_rows(database, ROLES, row["row"])] if row["reacts"] else [],
            copies=paths_of(database, row["sha256"])[1:] if row["files"] > 1 else [],
        )


def paths_of(database: sqlite3.Connection, sha256: str) -> list[str]:
    return [path for (path,) in database.execute("SELECT path FROM sources WHERE sha256 = ? ORDER BY path", (sha256,))]


def named_rows(database: sqlite3.Connection, query: str, *values: Any) -> Iterator[dict[str, Any]]:
    cursor = database.execute(query, values)
    names = [column[0] for column in cursor.description]
    return (dict(zip(names, row, strict=True)) for row in cursor)
