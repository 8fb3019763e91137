"""Reactions as the CLI prints them and the MCP tools return them."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from chemextract.results import BoundingBox, Molecule, TextBlock

MOST_CHARACTERS = 2000  # of conditions at one arrow; a full experimental footnote has about 500
ArrowKind = Literal["forward", "equilibrium", "retrosynthetic", "failed"]


class Part(BaseModel):
    """A reactant, an agent or a product."""

    bbox: BoundingBox
    smiles: str | None = Field(default=None, description="null unless it is one definite molecule or salt")
    cxsmiles: str | None = Field(default=None, description="null if its structure is not known")
    label: str | None = Field(default=None, description="the printed compound number")
    text: str | None = Field(default=None, description="null exactly when it is drawn")
    id: str | None = Field(default=None, description="a drawn molecule's id on its page")
    confidence: float | None = Field(default=None, description="the chance that the structure is exactly right")


class Substance(BaseModel):
    """Something named in the conditions."""

    name: str
    smiles: str | None = None
    amount: str | None = None


class Details(BaseModel):
    """The conditions as fields. Temperatures, times and ratios are as printed."""

    reagents: list[Substance] = []
    catalysts: list[Substance] = []
    solvents: list[Substance] = []
    temperature: str | None = None
    time: str | None = None
    ee_percent: float | None = None
    dr: str | None = None
    other: list[str] = Field(default=[], description="words that fit no field")


class Step(Details):
    text: str


class Reaction(BaseModel):
    source: str
    page: int
    id: str = Field(description="r1, r2, ... in reading order; unique on its page")
    bbox: BoundingBox | None = Field(default=None, description="round the reaction as drawn")
    reactants: list[Part]
    agents: list[Part] = Field(default=[], description="structures drawn at the arrow")
    products: list[Part]
    conditions: list[TextBlock] = Field(default=[], description="one for each printed block")
    details: Details = Details()
    steps: list[Step] = Field(default=[], description="if the conditions are numbered or keyed to a caption")
    yield_percent: float | None = None
    reaction_smiles: str | None = Field(
        default=None, description="null if a reactant or product has no known structure"
    )
    expanded_from: str | None = Field(default=None, description="the id of the drawn template that this is made from")
    entry: str | None = Field(default=None, description="the caption, list line or table row that it is made from")
    arrow: ArrowKind = Field(default="forward", description="a retrosynthetic step is given in the forward direction")
    confidence: float = Field(
        default=0, description="an estimate of the chance that participants and structures are right"
    )
    warnings: list[str] = []


class SchemePage(BaseModel):
    """A page's molecules and reactions."""

    number: int
    width: float = 0
    height: float = 0
    molecules: list[Molecule] = []
    text: list[TextBlock] = Field(default=[], description="lines round the drawings; empty if no arrow was seen")
    reactions: list[Reaction] = []
    error: str | None = Field(default=None, description="why the page could not be read")


class Proposal(BaseModel):
    """A participant is a molecule's id, or the number or formula that is printed in its place."""

    model_config = ConfigDict(extra="forbid")

    reactants: list[str] = Field(min_length=1, max_length=30)
    agents: list[str] = Field(default=[], max_length=30, description="ids of structures drawn at the arrow")
    products: list[str] = Field(min_length=1, max_length=30)
    conditions: str = Field(default="", max_length=MOST_CHARACTERS, description="as printed")
    yield_percent: float | None = Field(default=None, ge=0, le=100)
    substituents: dict[str, str] = Field(default={}, description='for one entry of a scope, such as {"R1": "Me"}')
    arrow: ArrowKind = "forward"


class Checked(BaseModel):
    reactions: list[Reaction] = Field(description="those that are well formed; see each one's `warnings`")
    problems: list[str] = Field(description="what must be put right; empty if nothing must")
