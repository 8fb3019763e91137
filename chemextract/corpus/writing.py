"""Puts documents into an index, each in one transaction."""

import json
import sqlite3
from typing import Any

from rdkit import Chem

from chemextract.chem.smiles import is_definite
from chemextract.claims.claim_set import Claims
from chemextract.claims.model import Claim, ClaimSet
from chemextract.corpus import structures
from chemextract.corpus.claim_screen import screened
from chemextract.corpus.database import transaction
from chemextract.corpus.occurrences import occurrences
from chemextract.corpus.record import Record, Screen
from chemextract.documents import Box
from chemextract.reactions.model import SchemePage
from chemextract.vision.versions import matcher_version


def store(database: sqlite3.Connection, sha256: str, record: Record) -> None:
    """It replaces an earlier reading of the same content, unless that would swap something for nothing."""
    with transaction(database):
        earlier = database.execute("SELECT pages FROM documents WHERE sha256 = ?", (sha256,)).fetchone()
        if earlier and earlier[0] and not record.pages:
            return
        database.execute("DELETE FROM documents WHERE sha256 = ?", (sha256,))
        about = record.model_dump(include={"model", "error", "claims_missing"})
        document = _insert(database, "documents", sha256=sha256, pages=len(record.pages), **about)
        for page in record.pages:
            _store_page(database, document, page)
        if claims := record.claims:
            saved = claims.saved.model_dump_json()
            _insert(database, "claim_sets", document=document, matcher=claims.matcher, json=saved)
            for claim in {claim.number: claim for claim in reversed(claims.saved.claims)}.values():
                number, box = _place(claim, record.pages)
                fields = {"number": claim.number, "page": number, "bbox": box and json.dumps(box), "core": claim.core}
                row = _insert(database, "claims", document=document, verdict="", reason="", **fields)
                _store_screen(database, row, claims.screens[claim.number])


def tidy(database: sqlite3.Connection) -> None:
    """Drops the documents that no file holds any more, and the structures that no document does."""
    with transaction(database):
        database.execute("DELETE FROM documents WHERE sha256 NOT IN (SELECT sha256 FROM sources)")
        database.execute("DELETE FROM structures WHERE id NOT IN (SELECT structure FROM molecules)")
        unread = "SELECT 1 FROM sources WHERE sha256 NOT IN (SELECT sha256 FROM documents)"
        database.execute(f"DELETE FROM settings WHERE name = 'unfinished' AND NOT EXISTS ({unread})")


def renew(database: sqlite3.Connection) -> None:
    """After an upgrade, derives the fingerprints and the claims' screens again. No document is reread."""
    with transaction(database):
        if not structures.are_current(database):
            database.execute("DELETE FROM patterns")
            database.execute("DELETE FROM neighbourhoods")
            for structure, cxsmiles in database.execute("SELECT id, cxsmiles FROM structures NOT INDEXED"):
                _derive(database, structure, cxsmiles)
            database.execute("REPLACE INTO settings VALUES ('rdkit', ?)", (structures.RDKIT_VERSION,))
    stale = database.execute("SELECT document FROM claim_sets WHERE matcher != ?", (matcher_version(),)).fetchall()
    for key in stale:
        with transaction(database):
            for (saved,) in database.execute("SELECT json FROM claim_sets WHERE document = ?", key).fetchall():
                claims = screened(Claims(ClaimSet.model_validate_json(saved)))
                for row, number in database.execute("SELECT id, number FROM claims WHERE document = ?", key).fetchall():
                    _store_screen(database, row, claims.screens[number])
                database.execute("UPDATE claim_sets SET matcher = ? WHERE document = ?", (claims.matcher, *key))


def _store_page(database: sqlite3.Connection, document: int, page: SchemePage) -> None:
    place = {"document": document, "page": page.number}
    reactions = {
        reaction.id: _insert(
            database,
            "reactions",
            **place,
            bbox=reaction.bbox and json.dumps(reaction.bbox),
            name=reaction.id,
            reaction_smiles=reaction.reaction_smiles,
            yield_percent=reaction.yield_percent,
            json=reaction.model_dump_json(exclude={"source"}),
        )
        for reaction in page.reactions
    }
    for found in occurrences(page):
        part = found.part
        molecule = _insert(
            database,
            "molecules",
            **place,
            structure=_structure(database, part.cxsmiles or ""),
            bbox=json.dumps(part.bbox),
            origin=found.origin,
            name=part.id,
            label=part.label,
            smiles=part.smiles,
            esmiles=found.esmiles,
            confidence=part.confidence,
            warnings=json.dumps(found.warnings),
        )
        for reaction, role in found.roles:
            _insert(database, "roles", molecule=molecule, reaction=reactions[reaction], role=role)


def _structure(database: sqlite3.Connection, cxsmiles: str) -> int:
    if known := database.execute("SELECT id FROM structures WHERE cxsmiles = ?", (cxsmiles,)).fetchone():
        return int(known[0])
    structure = _insert(database, "structures", cxsmiles=cxsmiles, identity="", family="")
    _derive(database, structure, cxsmiles)
    return structure


def _derive(database: sqlite3.Connection, structure: int, cxsmiles: str) -> None:
    mol = structures.skeleton_of(cxsmiles)
    keys = structures.keys_of(cxsmiles, mol)
    database.execute("UPDATE structures SET identity = ?, family = ? WHERE id = ?", (*keys, structure))
    if mol is not None:
        skeleton = Chem.MolToSmiles(mol)
        _insert(database, "patterns", structure=structure, skeleton=skeleton, bits=structures.pattern_bits(mol))
        if is_definite(cxsmiles):
            _insert(database, "neighbourhoods", structure=structure, bits=structures.morgan_bits(mol))


def _store_screen(database: sqlite3.Connection, claim: int, screen: Screen) -> None:
    database.execute("UPDATE claims SET verdict = ?, reason = ? WHERE id = ?", (screen.verdict, screen.reason, claim))
    database.execute("DELETE FROM triggers WHERE claim = ?", (claim,))
    database.executemany("INSERT INTO triggers VALUES (?, ?, ?)", [(*trigger, claim) for trigger in screen.triggers])


def _place(claim: Claim, pages: list[SchemePage]) -> tuple[int | None, Box | None]:
    """Where its own formula is drawn, or else its first page."""
    own = [page for page in pages if page.number in claim.pages]
    for page in own:
        for molecule in page.molecules:
            if molecule.cxsmiles == claim.core:
                return page.number, molecule.bbox
    return (own[0].number, (0, 0, own[0].width, own[0].height)) if own else (min(claim.pages, default=None), None)


def _insert(database: sqlite3.Connection, table: str, **values: Any) -> int:
    statement = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
    return database.execute(statement, tuple(values.values())).lastrowid or 0
