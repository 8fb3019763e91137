"""Finds the files under the paths that a user names, and tells their content apart."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from chemextract.corpus.model import Problem

SUFFIXES = frozenset(".pdf .png .jpg .jpeg .tif .tiff .webp .bmp .gif .txt .json".split())


@dataclass
class Discovery:
    files: set[str] = field(default_factory=set)
    ignored: int = 0
    problems: list[Problem] = field(default_factory=list)

    def failed(self, path: str, reason: str | None) -> None:
        printable = os.fsencode(path).decode(errors="replace")
        self.problems.append(Problem(source=printable, reason=reason or "it cannot be read"))

    def add(self, path: Path) -> None:
        real = os.path.realpath(path)
        if os.fsencode(real).decode(errors="replace") != real:
            self.failed(real, "its name is not valid Unicode; rename it")
        elif path.is_file():
            self.files.add(real)
        else:
            self.failed(real, "it is a device or a pipe, not a file" if path.exists() else "it does not exist")


def discover(paths: Iterable[Path]) -> Discovery:
    """A file that is named is taken whatever its suffix. In a folder, what starts with a dot is passed over."""
    found, visited = Discovery(), set[str]()
    for path in paths:
        if not path.is_dir():
            found.add(path)
            continue
        walk = os.walk(path, onerror=lambda error: found.failed(error.filename, error.strerror), followlinks=True)
        for folder, folders, names in walk:
            if (real := os.path.realpath(folder)) in visited:
                folders.clear()
                continue
            visited.add(real)
            folders[:] = [name for name in folders if not name.startswith(".")]
            for file in (Path(folder, name) for name in names if not name.startswith(".")):
                if file.suffix.lower() in SUFFIXES:
                    found.add(file)
                else:
                    found.ignored += 1
    return found


def stamp(path: Path) -> str:
    """A tool can put a file's modification time back, but not its change time."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
