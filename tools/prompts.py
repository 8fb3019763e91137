"""Loads the Markdown prompts that the MCP server and the agent share."""

from importlib.resources import files
from string import Template


def prompt(name: str, **values: object) -> str:
    text = files("chemextract.prompts").joinpath(f"{name}.md").read_text(encoding="utf-8").strip()
    return Template(text).substitute(values) if values else text
