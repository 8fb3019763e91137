"""Searches an index."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from chemextract.claims.model import NOTICE
from chemextract.claims.molecules import read_molecule
from chemextract.corpus import queries, structures
from chemextract.corpus.database import for_reading
from chemextract.corpus.hits import molecule_hits
from chemextract.corpus.model import Found, MoleculeHit, RoleName
from chemextract.corpus.structure_search import Structure, containing, resembling, same_family
from chemextract.documents import FilePath
from chemextract.errors import InputError
from chemextract.vision.versions import matcher_version

THRESHOLD = 0.4  # Tanimoto; below this, two Morgan fingerprints seldom share a scaffold
RENEW = "run `chemextract index` on this index again to make searches quick"


def search(
    index: FilePath,
    *,
    exact: str | None = None,
    substructure: str | None = None,
    similar: str | None = None,
    covers: str | None = None,
    threshold: float = THRESHOLD,
    any_form: bool = False,
    role: RoleName | None = None,
    min_confidence: float = 0,
    limit: int | None = None,
    offset: int = 0,
    seconds: float = float("inf"),
) -> Found:
    """Give one of `exact`, `substructure`, `similar` and `covers`.

    `any_form` lets `exact` find other stereoisomers and salts. After `seconds`, `covers` raises `UnfinishedError`, and
    the same call goes on from there.
    """
    if sum(query is not None for query in (exact, substructure, similar, covers)) != 1:
        raise InputError("give exactly one of exact, substructure, similar and covers")
    if covers is not None and (role or min_confidence):
        raise InputError("role and min_confidence choose among molecules, so they do not go with covers")

    def chosen(found: Iterable[Structure]) -> Iterator[MoleculeHit]:
        for hit in (hit for structure in found for hit in molecule_hits(database, structure)):
            is_sure = hit.confidence is None or hit.confidence >= min_confidence
            if is_sure and (not role or any(each.role == role for each in hit.reactions)):
                yield hit

    with for_reading(index) as database:
        hits: Iterator[Any]
        notes = list(_gaps(database))
        if covers is not None:
            from chemextract.corpus.claim_search import covering  # the other searches need not load the matcher

            hits = covering(database, read_molecule(covers), seconds)
            notes += _claim_gaps(database)
        elif exact is not None:
            family = same_family(database, queries.exact_keys(exact))
            hits = chosen(each for each in family if any_form or not each.other_form)
            if not any_form and any(chosen(each for each in family if each.other_form)):
                notes.append("it also appears with other stereochemistry, counter-ions or isotopes; ask for any form")
        else:
            if substructure is not None:
                hits = chosen(containing(database, queries.substructure(substructure)))
            else:
                hits = chosen(resembling(database, read_molecule(similar or ""), threshold))
            if not structures.are_current(database):
                notes.append(f"another release of RDKit made the fingerprints, so they were not used; {RENEW}")
        shown: list[Any] = list(islice(hits, offset, None if limit is None else offset + limit))
        has_more = next(hits, None) is not None
    return Found(hits=shown, next_offset=offset + len(shown) if has_more else None, notes=notes)


def _gaps(database: sqlite3.Connection) -> Iterator[str]:
    """No hit must not be taken for no such molecule, where files were not read."""
    unread = 0
    if database.execute("SELECT 1 FROM settings WHERE name = 'unfinished'").fetchone():  # counting visits every file
        (unread,) = database.execute(
            "SELECT count(*) FROM sources WHERE sha256 NOT IN (SELECT sha256 FROM documents)"
        ).fetchone()
    (failed,) = database.execute(
        "SELECT count(*) FROM documents CROSS JOIN sources USING (sha256) WHERE error IS NOT NULL"
    ).fetchone()
    if unread:
        yield f"files that have yet to be read: {unread}"
    if failed:
        yield f"files that could not be read whole: {failed}; `chemextract index` lists them"


def _claim_gaps(database: sqlite3.Connection) -> Iterator[str]:
    count, example = database.execute(
        "SELECT count(DISTINCT id), min(path) FROM documents CROSS JOIN sources USING (sha256) WHERE claims_missing"
    ).fetchone()
    if count:
        yield f"documents that look like patents, but in which no claims were found: {count}, such as {example}"
    if not database.execute("SELECT 1 FROM claims").fetchone():
        yield "the index holds no claims"
    if database.execute("SELECT 1 FROM claim_sets WHERE matcher != ?", (matcher_version(),)).fetchone():
        yield f"another version screened some claims, so each of those was matched in full; {RENEW}"
    yield NOTICE
