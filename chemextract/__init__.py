"""Finds the molecules drawn in papers and patents, and reads them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from chemextract.errors import ChemExtractError, InputError, NoStructureError, NotationError, UnfinishedError

if TYPE_CHECKING:
    from chemextract.api import describe, fingerprints, iter_pages, parse, recognize, recognize_many, view
    from chemextract.claims.molecules import read_molecule
    from chemextract.claims.sources import read_claims
    from chemextract.corpus.exports import export
    from chemextract.corpus.indexing import index
    from chemextract.corpus.searching import search
    from chemextract.engines.choices import EngineError
    from chemextract.reactions.extraction import extract_reactions

__all__ = [
    "ChemExtractError", "EngineError", "InputError", "NoStructureError", "NotationError", "UnfinishedError",
    "describe", "export", "extract_reactions", "fingerprints", "index", "iter_pages", "parse", "read_claims",
    "read_molecule", "recognize", "recognize_many", "search", "view",
]  # fmt: skip
_HOMES = {
    "EngineError": "engines.choices",
    "export": "corpus.exports",
    "extract_reactions": "reactions.extraction",
    "index": "corpus.indexing",
    "read_claims": "claims.sources",
    "read_molecule": "claims.molecules",
    "search": "corpus.searching",
}


def __getattr__(name: str) -> Any:
    """RDKit and OpenCV load on first use, so that `--help` and the MCP handshake do not wait for them."""
    if name in __all__:
        return getattr(import_module(f"chemextract.{_HOMES.get(name, 'api')}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
