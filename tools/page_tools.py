"""The MCP tools for pages and molecules."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import Image
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field

import chemextract
from chemextract.engines.choices import EngineName
from chemextract.engines.definitions import EngineRecognition
from chemextract.results import BoundingBox, Description, ParsedPage

from .page_parts import PagePart, page_parts
from .reaction_tools import scheme_page
from .roots import Roots, version_of

DESCRIBE_SECONDS = 25  # clients commonly give up on a call after 60
FileArgument = Annotated[str, Field(description="a PDF or image on the user's machine")]
PageArgument = Annotated[int, Field(description="counts from 1; an image has one page")]
# A caller names only the engine. Which weights it runs, and so what is downloaded, is for the user to set.
EngineArgument = Annotated[EngineName, Field(description="keep `graph` unless the user has set up another")]
SecondArgument = Annotated[EngineName | None, Field(description="another engine, to reread unsure drawings")]


class MoleculeBox(BaseModel):
    id: str
    bbox: BoundingBox


class MoleculeBoxes(BaseModel):
    page: int
    width: float
    height: float
    molecules: list[MoleculeBox]


class PageTools:
    def __init__(self, roots: Roots) -> None:
        self.roots = roots

    def describe_document(self, path: FileArgument, first_page: int = 1) -> Description:
        return chemextract.describe(self.roots.locate(path), first_page, DESCRIBE_SECONDS)

    def parse_page(
        self,
        path: FileArgument,
        page: PageArgument,
        part: int = 1,
        engine: EngineArgument = "graph",
        second_opinion: SecondArgument = None,
    ) -> PagePart:
        parts = page_parts(self._parsed(path, page, True, engine, second_opinion))
        if not 1 <= part <= len(parts):
            raise ToolError(f"part {part} is out of range: page {page} has {len(parts)}")
        return parts[part - 1]

    def view_page(
        self, path: FileArgument, page: PageArgument, bbox: BoundingBox | None = None, roles: bool = False
    ) -> Image:
        if roles:
            from chemextract.reactions.picture import role_picture

            file = self.roots.locate(path)
            return Image(data=role_picture(file, scheme_page(file, page), bbox), format="png")
        return Image(
            data=chemextract.view(self.roots.locate(path), self._parsed(path, page, ocr=False), bbox), format="png"
        )

    def detect_molecules(self, path: FileArgument, page: PageArgument) -> MoleculeBoxes:
        parsed = self._parsed(path, page, ocr=False)
        boxes = [MoleculeBox(id=molecule.id, bbox=molecule.bbox) for molecule in parsed.molecules]
        return MoleculeBoxes(page=page, width=parsed.width, height=parsed.height, molecules=boxes)

    def recognize_molecule(
        self,
        path: FileArgument,
        page: PageArgument | None = None,
        bbox: BoundingBox | None = None,
        engine: EngineArgument = "graph",
        second_opinion: SecondArgument = None,
    ) -> EngineRecognition:
        file = self.roots.locate(path)
        result = chemextract.recognize(file, page, bbox, engine=engine, second_opinion=second_opinion)
        return EngineRecognition(**result.model_dump())

    def draw_structure(
        self, structure: Annotated[str, Field(description="E-SMILES, CXSMILES, SMILES or MOL")]
    ) -> Image:
        from chemextract.chem import read_structure
        from chemextract.chem.drawing import draw_png

        return Image(data=draw_png(read_structure(structure)), format="png")

    def _parsed(self, path: str, page: int, ocr: bool, engine: str = "graph", second: str | None = None) -> ParsedPage:
        file = self.roots.locate(path)
        parsed = _parsed_page(file, version_of(file), page, ocr, engine, second)
        if parsed.error:
            raise ToolError(parsed.error)
        return parsed


@lru_cache(maxsize=256)
def _parsed_page(file: Path, _version: object, page: int, ocr: bool, engine: str, second: str | None) -> ParsedPage:
    return chemextract.parse(file, [page], ocr=ocr, engine=engine, second_opinion=second).pages[0]
