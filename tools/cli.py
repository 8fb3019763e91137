"""The `chemextract` command. Exit status: 0 done, 1 an input could not be read, 2 wrong usage."""

import json
import os
import re
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import chemextract
from chemextract import ChemExtractError, NoStructureError

from . import claim_commands
from .formats import DocumentFormat, LineFormat

if TYPE_CHECKING:
    from chemextract.results import Recognition

app = typer.Typer(
    help="Find the molecules drawn in papers and patents, and read them to E-SMILES.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


class Engine(StrEnum):
    GRAPH = "graph"


@app.command()
def parse(
    file: Annotated[Path, typer.Argument(help="A PDF or an image.", readable=False)],
    pages: Annotated[str | None, typer.Option(help="Such as 3,5-7. Default: every page.")] = None,
    output: Annotated[DocumentFormat, typer.Option("--format")] = DocumentFormat.TEXT,
    ocr: Annotated[bool, typer.Option(help="Read the text of pages that have no text layer.")] = True,
) -> None:
    """Give each page's text in reading order, with its molecules in place."""
    from chemextract.documents import open_document
    from chemextract.results import ParsedDocument

    from .terminal import show_error, show_page, with_progress

    ranges, done = None if pages is None else _page_ranges(pages), []
    try:
        with open_document(file) as document:
            for wanted in ranges or ():
                document.check_page(wanted[0])
                document.check_page(wanted[-1])
            numbers = sorted({number for wanted in ranges or [range(1, document.page_count + 1)] for number in wanted})
        for page in with_progress(chemextract.iter_pages(file, numbers, ocr=ocr), len(numbers), "pages"):
            done.append(page)
            if page.error:
                show_error(page.error)
            elif output == DocumentFormat.TEXT:
                show_page(page)
    except ChemExtractError as error:
        show_error(str(error))
        raise typer.Exit(1) from error
    if output == DocumentFormat.JSON:
        print(json.dumps(ParsedDocument(pages=done).model_dump()))
    raise typer.Exit(int(any(page.error for page in done)))


@app.command()
def recognize(
    images: Annotated[list[str], typer.Argument(help="Pictures of one structure each.")],
    engine: Annotated[Engine, typer.Option(help="The reader.")] = Engine.GRAPH,
    output: Annotated[LineFormat, typer.Option("--format")] = LineFormat.TEXT,
) -> None:
    """Read each image as one structure."""
    from chemextract.api import in_parallel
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


app.command()(claim_commands.claims)
app.command(context_settings={"allow_extra_args": True})(claim_commands.match)


@app.command()
def serve(
    http: Annotated[
        bool, typer.Option("--http", help="Use streamable HTTP on 127.0.0.1, not standard input and output.")
    ] = False,
    port: Annotated[int, typer.Option(min=1, max=65535, help="With --http.")] = 8000,
    root: Annotated[
        list[Path] | None,
        typer.Option(exists=True, file_okay=False, help="A folder it may read; repeatable. Default: the current one."),
    ] = None,
) -> None:
    """Run the MCP server."""
    from .mcp_server import create_server

    if not root and Path.cwd() == Path(Path.cwd().anchor):  # desktop clients start their servers there
        raise typer.BadParameter(
            "the current folder is the whole disk, so name the folders to read", param_hint="--root"
        )
    server = create_server(root or [Path.cwd()])
    if http:
        typer.echo(f"Serving on http://127.0.0.1:{port}/mcp", err=True)
        server.run("streamable-http", host="127.0.0.1", port=port)
    else:
        server.run("stdio")


def _attempt(image: str) -> "Recognition | ChemExtractError":
    try:
        return chemextract.recognize(image)
    except ChemExtractError as error:
        return error


def _page_ranges(text: str) -> list[range]:
    matches = [re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-–]\s*([0-9]{1,9})\s*)?", part) for part in text.split(",")]
    ranges = [range(int(match[1]), int(match[2] or match[1]) + 1) for match in matches if match]
    if len(ranges) < len(matches) or not all(ranges):
        raise typer.BadParameter(f"{text!r} is not a list of pages such as 3,5-7", param_hint="--pages")
    return ranges


def main() -> None:
    # Pages and images already run side by side; more threads inside each would only spin.
    for variable in ("OPENCV_FOR_THREADS_NUM", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    app()
