"""What indexing and searching give. The CLI's JSON and the MCP tool's result are these classes, serialised."""

from typing import Literal

from pydantic import BaseModel, Field

from chemextract.claims.model import Value
from chemextract.results import BoundingBox

Origin = Literal["drawn", "expanded", "named"]
RoleName = Literal["reactant", "agent", "product"]


class Role(BaseModel):
    """A molecule's part in one reaction on its page."""

    reaction: str = Field(description="the reaction's id on the page")
    role: RoleName
    reaction_smiles: str | None
    yield_percent: float | None


class MoleculeHit(BaseModel):
    source: str
    page: int
    bbox: BoundingBox
    smiles: str | None = Field(description="null unless this is one definite molecule or salt")
    cxsmiles: str
    esmiles: str | None
    id: str | None = Field(description="a drawn molecule's id on its page")
    label: str | None = Field(description="the printed compound number")
    origin: Origin = Field(description="drawn as it is; expanded from a template or a table; or named in text")
    confidence: float | None = Field(description="the chance that the structure was read exactly right")
    similarity: float | None = Field(default=None, description="Tanimoto, in a similarity search")
    other_form: bool = Field(default=False, description="it differs from the query in stereo, salt, charge or isotopes")
    reactions: list[Role]
    warnings: list[str]
    copies: list[str] = Field(description="other files with the same content")
    model: str = Field(description="the version that read it")


class ClaimHit(BaseModel):
    source: str
    page: int | None = Field(description="null in a text file")
    bbox: BoundingBox | None = Field(description="of the claim's own formula, or else of its first page")
    claim: int
    verdict: Literal["covered", "undetermined"]
    reason: str
    assignment: dict[str, Value] = {}
    core: str | None = Field(description="the claim's own formula")
    copies: list[str] = Field(description="other files with the same content")
    model: str = Field(description="the version that read it")


class Found(BaseModel):
    hits: list[MoleculeHit] | list[ClaimHit]
    next_offset: int | None = Field(default=None, description="if set, ask again with `offset` set to it for more")
    notes: list[str] = Field(default=[], description="what the search could not see; pass these on")


class Problem(BaseModel):
    source: str
    reason: str


class Summary(BaseModel):
    """One run of the indexer."""

    read: int = Field(default=0, description="documents that this run read, or tried to")
    pages: int = Field(default=0, description="in those documents")
    skipped: int = Field(default=0, description="files whose content was already read")
    ignored: int = Field(default=0, description="files of other kinds, in the folders")
    problems: list[Problem] = Field(default=[], description="files not read whole, in this run or an earlier one")
    totals: dict[str, int] = Field(default={}, description="documents, molecules, reactions and claims in the index")
