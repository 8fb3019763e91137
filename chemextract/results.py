"""The result model. The CLI's JSON and the MCP tools' results are these classes, serialised."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

BoundingBox = Annotated[
    tuple[float, float, float, float],
    AfterValidator(lambda box: tuple(round(edge, 1) for edge in box)),
    Field(description="[x0, y0, x1, y1] from the top left: points in a PDF, pixels in an image"),
]


class Recognition(BaseModel):
    """One structure, as read."""

    esmiles: str = Field(description="with abbreviations as drawn")
    smiles: str | None = Field(description="null unless this is one definite molecule or salt")
    cxsmiles: str = Field(description="with abbreviations expanded; equals `smiles` for a plain molecule")
    confidence: float = Field(description="the chance that the structure is exactly right")
    warnings: list[str]


class Molecule(Recognition):
    """A structure on a page."""

    id: str = Field(description="m1, m2, ... in reading order; unique on its page")
    bbox: BoundingBox
    label: str | None = Field(description="the printed compound number")


class TextBlock(BaseModel):
    text: str
    bbox: BoundingBox


class ParsedPage(BaseModel):
    number: int
    width: float
    height: float
    molecules: list[Molecule] = []
    text: list[TextBlock] = Field(default=[], description="in reading order")
    order: list[str | int] = Field(default=[], description="reading order: a molecule's id, or an index into `text`")
    warnings: list[str] = []
    error: str | None = Field(default=None, description="why the page could not be read")

    def in_reading_order(self) -> list[Molecule | TextBlock]:
        molecules = {molecule.id: molecule for molecule in self.molecules}
        return [molecules[item] if isinstance(item, str) else self.text[item] for item in self.order]


class ParsedDocument(BaseModel):
    pages: list[ParsedPage]


class Description(BaseModel):
    """Where a document's chemistry is."""

    page_count: int
    structure_pages: list[int] = []
    scheme_pages: list[int] = Field(default=[], description="pages with structures and a reaction arrow")
    claim_pages: list[int] = []
    pages_without_text: list[int] = Field(
        default=[], description="these have no text layer, so were not searched for claims"
    )
    errors: list[str] = []
    next_page: int | None = Field(default=None, description="if set, time ran out before this page")
