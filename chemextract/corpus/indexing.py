"""Brings an index up to date with files and folders."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from chemextract.corpus import writing
from chemextract.corpus.cluster import read_on_cluster
from chemextract.corpus.database import for_writing, index_file, transaction
from chemextract.corpus.discovery import Discovery, content_hash, discover, stamp
from chemextract.corpus.local import read_locally
from chemextract.corpus.model import Summary
from chemextract.corpus.record import Job
from chemextract.documents import FilePath
from chemextract.vision.versions import model_version

PAGE_SECONDS = 60.0
FILES_A_COMMIT = 500
Progress = Callable[[str, int, int], None]  # the stage, how many files it has done, and how many it has in all


def index(
    paths: FilePath | Iterable[FilePath],
    into: FilePath,
    *,
    workers: int | None = None,
    ray: str | None = None,
    page_seconds: float = PAGE_SECONDS,
    retry: bool = False,
    reread: bool = False,
    prune: bool = False,
    progress: Progress = lambda *_: None,
) -> Summary:
    """Reads each document whose content the index lacks. It may be stopped at any moment, and run again.

    `retry` also reads those that failed before, and `reread` those that other models read. `prune` forgets the files
    under `paths` that are gone. `ray` is the address of a cluster to read on.
    """
    roots = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
    found, model, summary = discover(roots), model_version(), Summary()
    found.files.discard(os.path.realpath(index_file(into)))
    with for_writing(into) as database:
        writing.renew(database)
        files = list(_registered(database, found, progress))
        _forget_missing(database, roots, found, prune)
        wanted: dict[str, Job] = {}
        for job in files:
            known = database.execute("SELECT model, error FROM documents WHERE sha256 = ?", (job.sha256,)).fetchone()
            if not known or (retry and known[1]) or (reread and known[0] != model):
                wanted.setdefault(job.sha256, job)
        # The largest go first, so that no core is left alone with a long one at the end.
        jobs = sorted(wanted.values(), key=lambda job: -int(job.stamp.split()[0]))
        if jobs:
            progress("reading", 0, len(jobs))
            results = (
                read_on_cluster(jobs, ray, workers, page_seconds) if ray else read_locally(jobs, workers, page_seconds)
            )
            with closing(results):
                for job, record in results:
                    if _is_unchanged(job):
                        writing.store(database, job.sha256, record)
                    else:
                        found.failed(str(job.path), "it changed while it was being read; run this again")
                    summary.read += 1
                    summary.pages += len(record.pages)
                    progress("reading", summary.read, len(jobs))
        writing.tidy(database)
        for job in files:
            for (error,) in database.execute(
                "SELECT error FROM documents WHERE sha256 = ? AND error IS NOT NULL", (job.sha256,)
            ):
                found.failed(str(job.path), error)
        for table in ("documents", "molecules", "reactions", "claims"):
            (summary.totals[table],) = database.execute(f"SELECT count(*) FROM {table}").fetchone()
    summary.skipped, summary.ignored, summary.problems = len(files) - len(jobs), found.ignored, found.problems
    return summary


def _registered(database: sqlite3.Connection, found: Discovery, progress: Progress) -> Iterator[Job]:
    """Notes each file's content in `sources`."""
    paths = sorted(found.files)
    for first in range(0, len(paths), FILES_A_COMMIT):
        changed = []
        for done, path in enumerate(paths[first : first + FILES_A_COMMIT], first):
            progress("checking", done, len(paths))
            try:
                now = stamp(Path(path))
                same = database.execute("SELECT sha256 FROM sources WHERE path = ? AND stamp = ?", (path, now))
                known = same.fetchone()
                sha256 = known[0] if known else content_hash(Path(path))
            except OSError as error:
                found.failed(path, error.strerror)
                continue
            changed += [] if known else [(path, sha256, now)]
            yield Job(Path(path), sha256, now)
        with transaction(database):
            database.executemany("REPLACE INTO sources VALUES (?, ?, ?)", changed)
            database.executemany("REPLACE INTO settings VALUES ('unfinished', '')", [()] * bool(changed))


def _forget_missing(database: sqlite3.Connection, roots: list[Path], found: Discovery, prune: bool) -> None:
    """A file that was moved, or was never read, loses nothing by it. Any other may be on a disk that is unplugged."""
    folders = [Path(os.path.realpath(root)) for root in roots if root.is_dir()]
    with transaction(database):
        for path, sha256, was_read in database.execute(
            "SELECT path, sha256, sha256 IN (SELECT sha256 FROM documents WHERE pages OR error IS NULL) FROM sources"
        ).fetchall():
            if path in found.files:
                continue
            copies = database.execute("SELECT path FROM sources WHERE sha256 = ?", (sha256,)).fetchall()
            moved = any(copy in found.files for (copy,) in copies)
            dropped = (prune or not was_read) and any(map(Path(path).is_relative_to, folders))
            if (moved or dropped) and not os.path.lexists(path):
                database.execute("DELETE FROM sources WHERE path = ?", (path,))


def _is_unchanged(job: Job) -> bool:
    try:
        return stamp(job.path) == job.stamp or content_hash(job.path) == job.sha256
    except OSError:
        return False
