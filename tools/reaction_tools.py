"""The MCP tools for reactions."""

import time
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, Field

from chemextract import InputError
from chemextract.reactions.model import Checked, Proposal, Reaction

from .formats import parse_ranges
from .page_parts import fitting
from .roots import Roots, version_of

if TYPE_CHECKING:
    from chemextract.reactions.model import SchemePage

READING_SECONDS = 25  # clients commonly give up on a call after 60
MOST_PROPOSALS = 200


class ReactionPage(BaseModel):
    reactions: list[Reaction]
    errors: list[str] = []
    next_cursor: str | None = Field(default=None, description="if set, call again with `cursor` set to it")


class ReactionTools:
    def __init__(self, roots: Roots) -> None:
        self.roots = roots

    def extract_reactions(
        self,
        path: str,
        pages: Annotated[str | int | list[int] | None, Field(description="such as 3,5-7; default: all")] = None,
        cursor: Annotated[str, Field(pattern=r"^\d{1,9}:\d{1,9}$")] = "1:0",
    ) -> ReactionPage:
        from chemextract.documents import open_document

        file, (first, skipped) = self.roots.locate(path), map(int, cursor.split(":"))
        ranges = (
            None
            if pages is None
            else parse_ranges(",".join(map(str, pages)) if isinstance(pages, list) else str(pages))
        )
        with open_document(file) as document:
            numbers = [number for number in document.pages_in(ranges) if number >= first]
        result, deadline = ReactionPage(reactions=[]), time.monotonic() + READING_SECONDS
        for number in numbers:
            if time.monotonic() > deadline:
                return result.model_copy(update={"next_cursor": f"{number}:0"})
            page = scheme_page(file, number)
            result.errors += [page.error] if page.error else []
            fresh = [r.model_copy(update={"source": path}) for r in page.reactions[skipped * (number == first) :]]
            result.reactions, following = fitting(result.reactions + fresh)
            if following:
                place = [reaction.id for reaction in page.reactions].index(following.id)
                return result.model_copy(update={"next_cursor": f"{number}:{place}"})
        return result

    def check_reactions(
        self, path: str, page: int, reactions: Annotated[list[Proposal], Field(max_length=MOST_PROPOSALS)]
    ) -> Checked:
        from chemextract.reactions.checking import check_reactions

        found = scheme_page(self.roots.locate(path), page)
        if found.error:
            raise InputError(found.error)
        return check_reactions(found, reactions, path)


def scheme_page(file: Path, number: int) -> "SchemePage":
    return _scheme_page(file, version_of(file), number)


@lru_cache(maxsize=256)
def _scheme_page(file: Path, _version: object, number: int) -> "SchemePage":
    from chemextract.reactions.extraction import read_schemes

    return read_schemes(file, [number])[0]
