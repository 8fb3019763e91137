"""Keeps the MCP server inside the folders that its user named."""

from collections.abc import Sequence
from pathlib import Path

from chemextract.errors import InputError


class Roots:
    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = [folder.expanduser().resolve() for folder in folders]

    def locate(self, path: str) -> Path:
        """The real file that `path` names. A relative path is tried in each folder. A root may be a single file."""
        try:
            candidates = [
                ((folder.parent if folder.is_file() else folder) / Path(path).expanduser()).resolve()
                for folder in self.folders
            ]
            allowed = [file for file in candidates if any(file.is_relative_to(folder) for folder in self.folders)]
            found = next((file for file in allowed if file.exists()), None)
        except (OSError, RuntimeError, ValueError) as error:  # a name too long, a loop of links, a null byte
            raise InputError(f"{path[:200]!r} is not a usable path") from error
        if found:
            return found
        raise InputError(
            f"{path} {'does not exist' if allowed else 'is outside the allowed folders'}. This server reads "
            "files on the "
            f"user's machine, under: {', '.join(map(str, self.folders))}. It cannot see a file attached to "
            "the chat: ask "
            "the user to save it there and give its path, or to add a folder with --root."
        )


def version_of(file: Path) -> tuple[int, ...]:
    """Changes whenever the file does, even if its size and modification time are put back."""
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
