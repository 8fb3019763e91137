"""The `recognize` command."""

import json
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

import chemextract
from chemextract import ChemExtractError, NoStructureError

from .formats import LineFormat

if TYPE_CHECKING:
    from chemextract.results import Recognition


class Engine(StrEnum):
    GRAPH = "graph"


def recognize(
    images: Annotated[list[str], typer.Argument(help="Pictures of one structure each.")],
    engine: Annotated[Engine, typer.Option(help="The reader.")] = Engine.GRAPH,
    output: Annotated[LineFormat, typer.Option("--format")] = LineFormat.TEXT,
) -> None:
    """Read each image as one structure."""
    from chemextract.parallel import in_parallel
    from chemextract.results import Recognition

    from .terminal import results, show_error, show_recognition, with_progress

    unreadable = False
    for source, result in zip(images, with_progress(in_parallel(_attempt, images), len(images), "images"), strict=True):
        if isinstance(result, ChemExtractError) and not isinstance(result, NoStructureError):
            unreadable = True
            show_error(str(result))
        if output == LineFormat.JSONL:
            nothing = dict.fromkeys(Recognition.model_fields) | {"warnings": [], "error": str(result)}
            fields = result.model_dump() | {"error": None} if isinstance(result, Recognition) else nothing
            print(json.dumps({"source": source, **fields}), flush=True)
        elif isinstance(result, Recognition):
            show_recognition(source, result)
        elif isinstance(result, NoStructureError):
            results.print(f"{source}: {result}\n")
    raise typer.Exit(int(unreadable))


def _attempt(image: str) -> "Recognition | ChemExtractError":
    try:
        return chemextract.recognize(image)
    except ChemExtractError as error:
        return error
