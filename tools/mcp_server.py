"""The MCP server. Nothing heavy is imported until a tool is called, so the handshake is quick."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, wraps
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Image
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

import chemextract
from chemextract.results import BoundingBox, Description, ParsedPage, Recognition

from .claim_tools import ClaimTools
from .page_parts import PagePart, page_parts
from .roots import Roots

DESCRIBE_SECONDS = 25  # clients commonly give up on a call after 60
FileArgument = Annotated[str, Field(description="a PDF or image on the user's machine")]
PageArgument = Annotated[int, Field(description="counts from 1; an image has one page")]


class MoleculeBox(BaseModel):
    id: str
    bbox: BoundingBox


class MoleculeBoxes(BaseModel):
    page: int
    width: float
    height: float
    molecules: list[MoleculeBox]


class Tools:
    def __init__(self, roots: Roots) -> None:
        self.roots = roots

    def describe_document(self, path: FileArgument, first_page: int = 1) -> Description:
        return chemextract.describe(self.roots.locate(path), first_page, DESCRIBE_SECONDS)

    def parse_page(self, path: FileArgument, page: PageArgument, part: int = 1) -> PagePart:
        parts = page_parts(self._parsed(path, page, ocr=True))
        if not 1 <= part <= len(parts):
            raise ToolError(f"part {part} is out of range: page {page} has {len(parts)}")
        return parts[part - 1]

    def view_page(self, path: FileArgument, page: PageArgument, bbox: BoundingBox | None = None) -> Image:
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
        engine: Literal["graph"] = "graph",
    ) -> Recognition:
        return chemextract.recognize(self.roots.locate(path), page, bbox)

    def draw_structure(
        self, structure: Annotated[str, Field(description="E-SMILES, CXSMILES, SMILES or MOL")]
    ) -> Image:
        from chemextract.chem import read_structure
        from chemextract.chem.drawing import draw_png

        return Image(data=draw_png(read_structure(structure)), format="png")

    def _parsed(self, path: str, page: int, ocr: bool) -> ParsedPage:
        file = self.roots.locate(path)
        status = file.stat()
        parsed = _parsed_page(file, (status.st_mtime_ns, status.st_size), page, ocr)
        if parsed.error:
            raise ToolError(parsed.error)
        return parsed


@lru_cache(maxsize=256)
def _parsed_page(file: Path, _version: tuple[int, int], page: int, ocr: bool) -> ParsedPage:
    return chemextract.parse(file, [page], ocr=ocr).pages[0]


def create_server(roots: Sequence[Path]) -> MCPServer:
    """A server that reads only files under `roots`."""
    server = MCPServer(
        "chemextract", instructions=_prompt("server"), version=version("chemextract"), log_level="WARNING"
    )
    groups, hints = (
        (Tools(Roots(roots)), ClaimTools(Roots(roots))),
        ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )
    _, *sections = re.split(
        r"^# (\w+)\n", _prompt("tools").replace("{esmiles}", _prompt("esmiles")), flags=re.MULTILINE
    )
    for name, description in zip(sections[::2], sections[1::2], strict=True):
        (tool,) = (getattr(group, name) for group in groups if hasattr(group, name))
        server.add_tool(_with_readable_errors(tool), description=description.strip(), annotations=hints)

    @server.prompt(description="Check a molecule against a patent's claims, and settle what is undetermined.")
    def check_claim(molecule: str, path: str) -> str:
        return Template(_prompt("check_claim")).substitute(molecule=molecule, path=path)

    return server


def _prompt(name: str) -> str:
    return files("chemextract.prompts").joinpath(f"{name}.md").read_text(encoding="utf-8").strip()


def _with_readable_errors(tool: Callable[..., Any]) -> Callable[..., Any]:
    """Only a ToolError's text reaches the model."""

    @wraps(tool)
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        try:
            return tool(*arguments, **keywords)
        except chemextract.ChemExtractError as error:
            raise ToolError(str(error)) from error

    return guarded
