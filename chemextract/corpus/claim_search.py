"""Finds an index's claims that cover a molecule, or might."""

import json
import sqlite3
import threading
import time
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any

from rdkit import Chem

from chemextract.claims.claim_set import Claims
from chemextract.claims.model import ClaimSet, Match
from chemextract.corpus.claim_screen import trigger_test
from chemextract.corpus.hits import named_rows, paths_of
from chemextract.corpus.model import ClaimHit
from chemextract.errors import UnfinishedError
from chemextract.vision.versions import matcher_version

CLAIMS = """
    SELECT c.id, c.document, sha256, number AS claim, page, bbox, core, verdict, reason, model,
        (SELECT min(path) FROM sources WHERE sources.sha256 = d.sha256) AS source
    FROM claims c JOIN documents d ON d.id = c.document
    WHERE source IS NOT NULL AND (c.id IN (SELECT value FROM json_each(?)) {})
    ORDER BY source, number
"""
KEPT_CLAIM_SETS = 128  # compiled, for the next query
KEPT_ANSWERS = 100_000  # each for one patent and molecule, for the next page of hits
_MATCHING = threading.Lock()  # compiled claims are shared, and fill their own caches as they match


def covering(database: sqlite3.Connection, mol: Chem.Mol, seconds: float) -> Iterator[ClaimHit]:
    """Covered claims; then undetermined ones whose core the molecule has; then those that no molecule would settle."""
    deadline, smiles = time.monotonic() + seconds, Chem.MolToSmiles(mol)
    triggered, hits = json.dumps(sorted(_triggered(database, mol))), []
    for document, group in groupby(named_rows(database, CLAIMS.format(""), triggered), lambda row: row["document"]):
        if time.monotonic() > deadline:
            raise UnfinishedError("still matching the claims whose core it has; ask again to go on from there")
        rows = list(group)
        (saved,) = database.execute("SELECT json FROM claim_sets WHERE document = ?", (document,)).fetchone()
        for row, match in zip(rows, _matches(saved, tuple(row["claim"] for row in rows), smiles), strict=True):
            if match.verdict != "not_covered":
                hits.append(_hit(database, row | match.model_dump()))
    yield from sorted(hits, key=lambda hit: (hit.verdict != "covered", not hit.assignment))
    others = CLAIMS.format("IS FALSE AND verdict != 'not_covered'")
    yield from (_hit(database, row) for row in named_rows(database, others, triggered))


def _triggered(database: sqlite3.Connection, mol: Chem.Mol) -> set[int]:
    """The claims to put to the matcher. A screen that another version of it made is not trusted."""
    meets = trigger_test(mol)
    stale = "SELECT id FROM claims JOIN claim_sets USING (document) WHERE matcher != ?"
    found = {claim for (claim,) in database.execute(stale, (matcher_version(),))}
    triggers = "SELECT kind, pattern, json_group_array(claim) FROM triggers GROUP BY kind, pattern"
    for kind, pattern, claims in database.execute(triggers):
        if meets(kind, pattern):
            found.update(json.loads(claims))
    return found


@lru_cache(KEPT_ANSWERS)
def _matches(saved: str, numbers: tuple[int, ...], smiles: str) -> list[Match]:
    with _MATCHING:
        return [next(_compiled(saved).match(smiles, Chem.MolFromSmiles(smiles), number)) for number in numbers]


@lru_cache(KEPT_CLAIM_SETS)
def _compiled(saved: str) -> Claims:
    return Claims(ClaimSet.model_validate_json(saved))


def _hit(database: sqlite3.Connection, row: dict[str, Any]) -> ClaimHit:
    box = json.loads(row["bbox"] or "null")
    return ClaimHit(**row | {"bbox": box}, copies=paths_of(database, row["sha256"])[1:])
