"""The `chemextract` command. Exit status: 0 done, 1 an input could not be read, 2 wrong usage."""

import os

import typer

from . import (
    claim_commands,
    corpus_commands,
    model_commands,
    parse_command,
    reaction_commands,
    recognize_command,
    serve_command,
)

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
app.command()(serve_command.serve)


def main() -> None:
    # Pages and images already run side by side; more threads inside each would only spin.
    for variable in ("OPENCV_FOR_THREADS_NUM", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    app()
