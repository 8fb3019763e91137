"""Opens an index: one SQLite file, with a write-ahead log so that readers and a writer never wait for each other."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path

from chemextract.errors import InputError

APPLICATION_ID = 0x43484558  # "CHEX"
FORMAT_VERSION = 1
WAIT_SECONDS = 600  # for another writer; its longest step is making every fingerprint again
NAME_IN_FOLDER = "index.sqlite"


def index_file(path: str | os.PathLike[str]) -> Path:
    """A folder stands for the index inside it."""
    return Path(path, NAME_IN_FOLDER) if Path(path).is_dir() else Path(path)


@contextmanager
def for_writing(path: str | os.PathLike[str]) -> Iterator[sqlite3.Connection]:
    """Makes the index if there is none. Any other file is left as it is."""
    file = index_file(path)
    with _readable_errors(file):
        file.parent.mkdir(parents=True, exist_ok=True)
    with _readable_errors(file, sqlite3.DatabaseError), closing(_connect(file, "mode=rwc")) as database:
        _is_blank(database, file)
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA foreign_keys = ON")
        with transaction(database):
            if _is_blank(database, file):
                _create_tables(database)
        yield database


@contextmanager
def for_reading(path: str | os.PathLike[str]) -> Iterator[sqlite3.Connection]:
    """One snapshot, whatever an indexer adds meanwhile."""
    file = index_file(path)
    if not file.is_file():
        raise InputError(f"{file} does not exist; make it with `chemextract index`")
    # SQLite cannot open a logged database in a folder that is read-only, unless told that nobody is writing to it.
    frozen = not os.access(file.parent, os.W_OK) and not Path(f"{file}-wal").exists()
    mode = "immutable=1" if frozen else "mode=rw"  # `ro` would leave the log's files behind
    with _readable_errors(file, sqlite3.DatabaseError), closing(_connect(file, mode)) as database:
        database.execute("PRAGMA query_only = ON")
        database.execute("BEGIN")
        if _is_blank(database, file):
            raise InputError(f"{file.name} is empty; fill it with `chemextract index`")
        yield database


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def _connect(file: Path, mode: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{file.resolve().as_uri()}?{mode}", WAIT_SECONDS, isolation_level=None, uri=True)


def _create_tables(database: sqlite3.Connection) -> None:
    # One statement at a time, because `executescript` would end the transaction.
    for statement in files("chemextract.corpus").joinpath("schema.sql").read_text(encoding="utf-8").split(";\n"):
        database.execute(statement)
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _is_blank(database: sqlite3.Connection, file: Path) -> bool:
    """Raises unless it is blank, or an index in our format."""
    application, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not application and not tables:
        return True
    if application != APPLICATION_ID:
        raise InputError(f"{file.name} is not a chemextract index")
    if version != FORMAT_VERSION:
        raise InputError(
            f"{file.name} is in index format {version}, and this chemextract knows format {FORMAT_VERSION}; upgrade it"
        )
    return False


@contextmanager
def _readable_errors(file: Path, kind: type[Exception] = OSError) -> Iterator[None]:
    try:
        yield
    except kind as error:
        name = getattr(error, "sqlite_errorname", "")
        if name == "SQLITE_NOTADB":
            raise InputError(f"{file.name} is not a chemextract index") from error
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise InputError(
                f"the disk that holds {file} is full or failing ({error}). What was indexed is kept: "
                "make room, and run the same command again"
            ) from error
        raise InputError(f"the index {file} cannot be used: {error}") from error
