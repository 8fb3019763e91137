"""The MCP server. Nothing heavy is imported until a tool is called, so the handshake is quick."""

import re
from collections.abc import Callable, Sequence
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

import chemextract

from .claim_tools import ClaimTools
from .corpus_tools import CorpusTools
from .page_tools import PageTools
from .prompts import prompt
from .reaction_tools import ReactionTools
from .roots import Roots


def create_server(roots: Sequence[Path]) -> MCPServer:
    """A server that reads only files under `roots`."""
    server = MCPServer(
        "chemextract", instructions=prompt("server"), version=version("chemextract"), log_level="WARNING"
    )
    groups = [group(Roots(roots)) for group in (PageTools, ReactionTools, ClaimTools, CorpusTools)]
    hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    descriptions = prompt("tools").replace("{esmiles}", prompt("esmiles")) + "\n" + prompt("corpus_tools")
    _, *sections = re.split(r"^# (\w+)\n", descriptions, flags=re.MULTILINE)
    for name, description in zip(sections[::2], sections[1::2], strict=True):
        (tool,) = (getattr(group, name) for group in groups if hasattr(group, name))
        server.add_tool(_with_readable_errors(tool), description=description.strip(), annotations=hints)

    @server.prompt(description="Check a molecule against a patent's claims, and settle what is undetermined.")
    def check_claim(molecule: str, path: str) -> str:
        return prompt("check_claim", molecule=molecule, path=path)

    @server.prompt(description="Read the reactions on a page by eye, and have them validated.")
    def read_reactions(path: str, page: str) -> str:
        return prompt("read_reactions", path=path, page=page)

    return server


def _with_readable_errors(tool: Callable[..., Any]) -> Callable[..., Any]:
    """Only a ToolError's text reaches the model."""

    @wraps(tool)
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        try:
            return tool(*arguments, **keywords)
        except chemextract.ChemExtractError as error:
            raise ToolError(str(error)) from error

    return guarded
