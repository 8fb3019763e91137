"""The `chemextract` command. Exit status: 0 done, 1 an input could not be read, 2 wrong usage."""

import os
from pathlib import Path
from typing import Annotated

import typer

from . import claim_commands, corpus_commands, model_commands, parse_command, reaction_commands, recognize_command

app = typer.Typer(
    help="Read the molecules, reactions and Markush claims in papers and patents.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


app.command()(parse_command.parse)
app.command()(recognize_command.recognize)
app.command()(reaction_commands.reactions)
app.command()(claim_commands.claims)
app.command(context_settings={"allow_extra_args": True})(claim_commands.match)
app.command()(reaction_commands.ask)
app.command()(corpus_commands.index)
app.command()(corpus_commands.search)
app.add_typer(model_commands.app, name="models")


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


def main() -> None:
    # Pages and images already run side by side; more threads inside each would only spin.
    for variable in ("OPENCV_FOR_THREADS_NUM", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    app()
