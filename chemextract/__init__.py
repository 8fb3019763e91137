"""Finds the molecules drawn in papers and patents, and reads them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from chemextract.errors import ChemExtractError, InputError, NoStructureError, NotationError

if TYPE_CHECKING:
    from chemextract.api import describe, iter_pages, parse, recognize, view

__all__ = [
    "ChemExtractError", "InputError", "NoStructureError", "NotationError",
    "describe", "iter_pages", "parse", "recognize", "view",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    """RDKit and OpenCV load on first use, so that `--help` and the MCP handshake do not wait for them."""
    if name in __all__:
        return getattr(import_module("chemextract.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
