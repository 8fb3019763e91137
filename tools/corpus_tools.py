"""The MCP tool for an index."""

from typing import Annotated

from pydantic import Field

from chemextract.corpus.database import index_file
from chemextract.corpus.model import Found, RoleName

from .claim_tools import READING_SECONDS
from .page_parts import fitting
from .roots import Roots

MOST_HITS = 50  # more would never fit one result
Molecule = Annotated[str | None, Field(description="SMILES, InChI, MOL or a systematic name")]
Share = Annotated[float, Field(ge=0, le=1)]


class CorpusTools:
    def __init__(self, roots: Roots) -> None:
        self.roots = roots

    def search_index(
        self,
        index: str,
        exact: Molecule = None,
        substructure: Annotated[str | None, Field(description="SMILES, SMARTS or a systematic name")] = None,
        similar: Molecule = None,
        covers: Molecule = None,
        any_form: bool = False,
        threshold: Share = 0.4,
        role: RoleName | None = None,
        min_confidence: Share = 0,
        offset: Annotated[int, Field(ge=0, le=1_000_000_000)] = 0,
    ) -> Found:
        from chemextract.corpus.searching import search

        file = self.roots.locate(str(index_file(self.roots.locate(index))))
        found = search(
            file, exact=exact, substructure=substructure, similar=similar, covers=covers, any_form=any_form,
            threshold=threshold, role=role, min_confidence=min_confidence, limit=MOST_HITS, offset=offset,
            seconds=READING_SECONDS,
        )  # fmt: skip
        shown, following = fitting(found.hits)
        return found.model_copy(update={"hits": shown, "next_offset": offset + len(shown)}) if following else found
