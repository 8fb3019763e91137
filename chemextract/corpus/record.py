"""What a worker makes of one document."""

from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from chemextract.claims.model import ClaimSet
from chemextract.reactions.model import SchemePage

Trigger = tuple[Literal["core", "compound"], str]


class Job(NamedTuple):
    path: Path
    sha256: str
    stamp: str


class Screen(BaseModel):
    """The matcher's answer for every molecule that meets none of a claim's `triggers`."""

    triggers: list[Trigger]
    verdict: str
    reason: str


class ScreenedClaims(BaseModel):
    saved: ClaimSet
    matcher: str
    screens: dict[int, Screen]


class Record(BaseModel):
    model: str
    pages: list[SchemePage] = []
    claims: ScreenedClaims | None = None
    claims_missing: bool = False
    error: str | None = None
