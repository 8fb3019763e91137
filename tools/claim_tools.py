"""The MCP tools for claims."""

import json
from collections.abc import Callable, Iterable
from itertools import count
from typing import TYPE_CHECKING, Annotated, Any

from anyio import from_thread
from mcp.server.mcpserver import Context, Image
from pydantic import BaseModel, Field

import chemextract
from chemextract import InputError
from chemextract.claims.model import NOTICE, Claim, Match

from .page_parts import fitting
from .roots import Roots

if TYPE_CHECKING:
    from chemextract.claims.claim_set import Claims

READING_SECONDS = 30  # one more page may follow, and clients commonly give up after 60
MoleculeArgument = Annotated[str, Field(description="SMILES, InChI, MOL or a systematic name")]
ClaimArgument = Annotated[
    int | str | dict[str, Any] | None, Field(description="a number, claim text, or corrected claims")
]


class ClaimPage(BaseModel):
    claims: list[Claim]
    next_claim: int | None = None


class Matches(BaseModel):
    matches: list[Match]
    next_claim: int | None = Field(default=None, description="if set, call again with `first_claim` set to it")
    notice: str = NOTICE


class ClaimTools:
    def __init__(self, roots: Roots) -> None:
        self.roots = roots

    def extract_claims(self, context: Context, path: str, first_claim: int = 1) -> ClaimPage:
        claims = (
            claim.model_copy(update={"text": ""})
            for claim in self._claims(context, path, None).saved.claims
            if claim.number >= first_claim
        )
        shown, following = fitting(claims)
        return ClaimPage(claims=shown, next_claim=following.number if following else None)

    def match_claim(
        self,
        context: Context,
        molecule: MoleculeArgument,
        path: str | None = None,
        claim: ClaimArgument = None,
        first_claim: int = 1,
    ) -> Matches:
        shown, following = fitting(
            match for match in self._matches(context, molecule, path, claim) if match.claim >= first_claim
        )
        return Matches(matches=shown, next_claim=following.claim if following else None)

    def view_assignment(
        self, context: Context, molecule: MoleculeArgument, path: str | None = None, claim: ClaimArgument = None
    ) -> Image:
        from chemextract.claims.picture import assignment_picture

        match = next((match for match in self._matches(context, molecule, path, claim) if match.matched_smiles), None)
        if match is None:
            raise InputError("the molecule fits no formula, so there is no assignment to draw")
        return Image(data=assignment_picture(match), format="png")

    def _matches(self, context: Context, molecule: str, path: str | None, claim: ClaimArgument) -> Iterable[Match]:
        number = int(claim) if isinstance(claim, int) or (isinstance(claim, str) and claim.isdecimal()) else None
        words = (
            None
            if claim is None or number is not None
            else json.dumps(claim)
            if isinstance(claim, dict)
            else str(claim)
        )
        claims = self._claims(context, path, words)
        claims.require(number)
        return claims.match(molecule, chemextract.read_molecule(molecule), number)

    def _claims(self, context: Context, path: str | None, words: str | None) -> "Claims":
        from chemextract.claims.sources import claims_from_words

        if words is not None:
            return claims_from_words(words)
        if path is None:
            raise InputError("give a `path`, or the claim itself as `claim`")
        return chemextract.read_claims(self.roots.locate(path), READING_SECONDS, _notifier(context))


def _notifier(context: Context) -> Callable[[str], None]:
    """Tools run in a worker thread. How many pages will be read is not known beforehand."""
    steps = count(1)
    return lambda message: from_thread.run(context.report_progress, next(steps), None, message)
