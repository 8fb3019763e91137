"""The MCP server. Nothing heavy is imported until a tool is called, so the handshake is quick."""

import re
from collections.abc import Callable, Sequence
from functools import wraps
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

import chemextract

from .claim_tools import ClaimTools
from .page_tools import PageTools
from .roots import Roots


def create_server(roots: Sequence[Path]) -> MCPServer:
    """A server that reads only files under `roots`."""
    server = MCPServer(
        "chemextract", instructions=_prompt("server"), version=version("chemextract"), log_level="WARNING"
    )
    groups, hints = (
        (PageTools(Roots(roots)), ClaimTools(Roots(roots))),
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
