"""The `recognize` command."""

import json
from typing import Annotated

import typer

from chemextract import ChemExtractError, NoStructureError

from .formats import LineFormat
from .model_commands import EngineOption, SecondOpinionOption, engine_errors


def recognize(
    images: Annotated[list[str], typer.Argument(help="Pictures of one structure each.")],
    engine: EngineOption = "graph",
    second_opinion: SecondOpinionOption = None,
    output: Annotated[LineFormat, typer.Option("--format")] = LineFormat.TEXT,
) -> None:
    """Read each image as one structure."""
    from chemextract.api import recognize_many
    from chemextract.engines.definitions import EngineRecognition
    from chemextract.results import Recognition

    from .terminal import results, show_error, show_recognition, with_progress

    unreadable = False
    with engine_errors():
        answers = recognize_many(images, engine=engine, second_opinion=second_opinion)
        for source, result in zip(images, with_progress(answers, len(images), "images"), strict=True):
            if isinstance(result, ChemExtractError) and not isinstance(result, NoStructureError):
                unreadable = True
                show_error(str(result))
            if output == LineFormat.JSONL:
                nothing = dict.fromkeys(Recognition.model_fields) | {"warnings": [], "error": str(result)}
                fields = result.model_dump() | {"error": None} if isinstance(result, Recognition) else nothing
                print(json.dumps({"source": source, **fields}), flush=True)
            elif isinstance(result, Recognition):
                show_recognition(source, result)
                if isinstance(result, EngineRecognition) and result.claim:
                    results.print(f"  {result.claim}\n")
            elif isinstance(result, NoStructureError):
                results.print(f"{source}: {result}\n")
    raise typer.Exit(int(unreadable))
