"""Finds the molecules drawn in papers and patents, and reads them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from chemextract.errors import ChemExtractError, InputError, NoStructureError, NotationError, UnfinishedError

if TYPE_CHECKING:
    from chemextract.api import describe, iter_pages, parse, recognize, view
    from chemextract.claims.molecules import read_molecule
    from chemextract.claims.sources import read_claims

__all__ = [
    "ChemExtractError", "InputError", "NoStructureError", "NotationError", "UnfinishedError",
    "describe", "iter_pages", "parse", "read_claims", "read_molecule", "recognize", "view",
]  # fmt: skip
_HOMES = {"read_claims": "chemextract.claims.sources", "read_molecule": "chemextract.claims.molecules"}


def __getattr__(name: str) -> Any:
    """RDKit and OpenCV load on first use, so that `--help` and the MCP handshake do not wait for them."""
    if name in __all__:
        return getattr(import_module(_HOMES.get(name, "chemextract.api")), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
