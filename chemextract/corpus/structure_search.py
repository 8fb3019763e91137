"""Finds an index's structures that equal, contain or resemble a query, best first."""

import sqlite3
from collections.abc import Iterator
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem
from rdkit.Chem import rdSubstructLibrary

from chemextract.corpus.structures import Keys, are_current, morgan_bits, pattern_bits, skeleton_of

ROWS_AT_ONCE = 4096  # of fingerprints; memory then stays flat however large the index is
CANDIDATES_AT_ONCE = 256  # so that a first page of hits does not wait for the rest


class Structure(NamedTuple):
    id: int
    similarity: float | None = None
    other_form: bool = False


def same_family(database: sqlite3.Connection, keys: Keys) -> list[Structure]:
    """The structure itself, and then its other stereoisomers, salts and isotopologues."""
    rows = database.execute(
        "SELECT id, identity != ? AS other FROM structures WHERE family = ? ORDER BY other, cxsmiles", keys
    )
    return [Structure(structure, other_form=bool(other)) for structure, other in rows]


def containing(database: sqlite3.Connection, query: Chem.Mol) -> Iterator[Structure]:
    """The smallest first. RDKit's pattern fingerprint screens, and its matcher decides."""
    wanted = _words([pattern_bits(query)])[0]
    used = np.flatnonzero(wanted if are_current(database) else [])
    candidates: list[tuple[int, str, int]] = []
    for rows in _chunks(database.execute("SELECT structure, skeleton, bits FROM patterns")):
        passed = (_words([row[2] for row in rows])[:, used] & wanted[used] == wanted[used]).all(1)
        candidates += [(len(skeleton), skeleton, structure) for structure, skeleton, _ in compress(rows, passed)]
    candidates.sort()
    has_stereo = bool(set("@/\\") & set(Chem.MolToSmarts(query)))
    for first in range(0, len(candidates), CANDIDATES_AT_ONCE):
        batch = candidates[first : first + CANDIDATES_AT_ONCE]
        holder = rdSubstructLibrary.CachedTrustedSmilesMolHolder()
        for _, skeleton, _ in batch:
            holder.AddSmiles(skeleton)
        library = rdSubstructLibrary.SubstructLibrary(holder)
        for place in sorted(library.GetMatches(query, useChirality=False, numThreads=1, maxResults=len(batch))):
            _, skeleton, structure = batch[place]
            # The holder's quick parser assigns no stereochemistry.
            if not has_stereo or Chem.MolFromSmiles(skeleton).HasSubstructMatch(query, useChirality=True):
                yield Structure(structure)


def resembling(database: sqlite3.Connection, mol: Chem.Mol, threshold: float) -> list[Structure]:
    """By the Tanimoto similarity of Morgan fingerprints."""
    wanted, current = _words([morgan_bits(mol)])[0], are_current(database)
    wanted_count = int(np.bitwise_count(wanted).sum())
    scores: dict[int, float] = {}
    for rows in _chunks(database.execute("SELECT structure, bits FROM neighbourhoods")):
        words = _words([bits if current else morgan_bits(skeleton_of(_text(database, key))) for key, bits in rows])
        shared = np.bitwise_count(words & wanted).sum(1)
        similarity = shared / (np.bitwise_count(words).sum(1) + wanted_count - shared)
        scores |= {rows[place][0]: float(similarity[place]) for place in np.flatnonzero(similarity >= threshold)}
    best_first = sorted(scores, key=lambda structure: (-scores[structure], _text(database, structure)))
    return [Structure(structure, round(scores[structure], 3)) for structure in best_first]


def _text(database: sqlite3.Connection, structure: int) -> str:
    return str(database.execute("SELECT cxsmiles FROM structures WHERE id = ?", (structure,)).fetchone()[0])


def _chunks(cursor: sqlite3.Cursor) -> Iterator[list[Any]]:
    return iter(lambda: cursor.fetchmany(ROWS_AT_ONCE), [])


def _words(fingerprints: list[bytes]) -> NDArray[np.uint64]:
    return np.frombuffer(b"".join(fingerprints), np.uint64).reshape(len(fingerprints), -1)
