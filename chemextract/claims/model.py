"""Claims as they are printed, saved and corrected. Every part is kept in words, which the matcher reads afresh."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

NOTICE = (
    "A verdict is about literal structural scope alone. It says nothing of validity or equivalents, and is "
    "not legal advice."
)
Form = Literal["salts", "solvates", "tautomers", "isotopes", "stereoisomers", "derivatives"]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Words(_Strict):
    text: str = Field(min_length=1)
    page: int | None = None


class Claim(_Strict):
    number: int
    depends_on: list[int] = Field(default=[], description="it includes the limits of any one of these")
    pages: list[int] = []
    core: str | None = Field(
        default=None, description="the claim's own formula as CXSMILES; `~` is a single or double bond"
    )
    other_cores: list[str] = Field(default=[], description="alternatives to `core`")
    compounds: list[str] = Field(default=[], description="names or SMILES, if it lists its compounds")
    variables: dict[str, Words] = Field(default={}, description="what each variable may be")
    joins: list[Words] = Field(default=[], description="such as: R1 and R2 together form a ring")
    provisos: list[Words] = []
    forms: list[Form] = Field(default=[], description="derivatives are prodrugs, esters and N-oxides")
    defined_terms: dict[str, str] = Field(
        default={}, description="terms that the description says may be substituted, with its words"
    )
    doubts: list[str] = Field(default=[], description="while any remain, every verdict is undetermined")
    unparsed: list[str] = Field(
        default=[], description="words that were not understood; remove each once it is put right"
    )
    text: str = Field(default="", description="the whole claim, for reference only")


class ClaimSet(_Strict):
    format_version: Literal[1] = 1
    claims: list[Claim]
    next_claim: int | None = Field(
        default=None, exclude=True, description="ignored, so that an MCP result can be handed back"
    )


class Value(BaseModel):
    value: str = Field(description="SMILES with `*` at each end, H, a bond, or a number")
    by: str = Field(description="the claim's words that allow it")
    atoms: list[int] = Field(description="its atoms in `Match.matched_smiles`")


class Match(BaseModel):
    molecule: str
    claim: int
    verdict: Literal["covered", "not_covered", "undetermined"]
    reason: str
    assignment: dict[str, Value] = {}
    matched_smiles: str | None = Field(default=None, description="the form of the molecule that the assignment is for")
