"""Writes hits as CSV, SDF or Parquet."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from chemextract.chem.sdf import sdf_record
from chemextract.corpus.model import ClaimHit, MoleculeHit
from chemextract.errors import InputError
from chemextract.spreadsheet import write_csv

Hits = Sequence[MoleculeHit] | Sequence[ClaimHit]
EDGES = ("x0", "y0", "x1", "y1")
PLACE = ("source", "page", *EDGES)  # the columns that every kind of hit has
# Parquet's types, for the columns that are not text.
TYPES = {"page": "int32", "claim": "int32", "other_form": "bool"} | dict.fromkeys(
    (*EDGES, "confidence", "similarity"), "float64"
)


def check_target(path: Path, overwrite: bool) -> None:
    if path.suffix.lower() not in WRITERS:
        raise InputError(f"{path.name} must end in {' or '.join(WRITERS)}")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists; choose another name, or ask to overwrite it")


def export(hits: Hits, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """The suffix decides the format. The file appears whole or not at all."""
    path = Path(path)
    check_target(path, overwrite)
    scratch = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        WRITERS[path.suffix.lower()](hits, scratch)
        scratch.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def _row(hit: MoleculeHit | ClaimHit) -> dict[str, Any]:
    """One plain value a column."""
    row: dict[str, Any] = dict(zip(PLACE, (hit.source, hit.page, *(hit.bbox or [None] * 4)), strict=True))
    row |= hit.model_dump(exclude={"bbox"}) | {"copies": "; ".join(hit.copies)}
    if isinstance(hit, ClaimHit):
        return row | {"assignment": "; ".join(f"{name} = {value.value}" for name, value in hit.assignment.items())}
    roles = (f"{role.role} in {role.reaction} {role.reaction_smiles or ''}".strip() for role in hit.reactions)
    return row | {"reactions": "; ".join(roles), "warnings": "; ".join(hit.warnings)}


def _write_csv(hits: Hits, path: Path) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # without the mark, Excel misreads UTF-8
        write_csv(map(_row, hits), file, None if hits else PLACE)


def _write_sdf(hits: Hits, path: Path) -> None:
    """A claim's structure is its own formula, if it has one."""
    with path.open("w", encoding="utf-8") as file:
        for hit in hits:
            file.write(sdf_record(hit.core if isinstance(hit, ClaimHit) else hit.cxsmiles, _row(hit)))


def _write_parquet(hits: Hits, path: Path) -> None:
    import pyarrow
    import pyarrow.parquet

    rows = [_row(hit) for hit in hits]
    schema = pyarrow.schema((name, TYPES.get(name, "string")) for name in (rows[0] if rows else PLACE))
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows, schema), path)


WRITERS: dict[str, Callable[[Hits, Path], None]] = {".csv": _write_csv, ".sdf": _write_sdf, ".parquet": _write_parquet}
