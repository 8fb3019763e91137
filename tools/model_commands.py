"""The `models` commands, and the options that choose a model."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Annotated

import typer

from chemextract.engines.choices import DETECTORS, ENGINES, OCRS, Choice, EngineError

from .formats import DocumentFormat

app = typer.Typer(help="List the published checkpoints, or check a model on drawings with known answers.")
CHECKABLE = (*ENGINES, *DETECTORS[1:], *OCRS[1:])
FormatOption = Annotated[DocumentFormat, typer.Option("--format")]


def _one_of(kinds: tuple[str, ...]) -> Callable[[str | None], str | None]:
    def checked(text: str | None) -> str | None:
        try:
            if text is not None:
                Choice.parse(text, kinds)
        except EngineError as error:
            raise typer.BadParameter(str(error)) from error
        return text

    return checked


EngineOption = Annotated[
    str, typer.Option(callback=_one_of(ENGINES), help="The reader: graph, molparser:WEIGHTS or markushgrapher:WEIGHTS.")
]
SecondOpinionOption = Annotated[
    str | None, typer.Option(callback=_one_of(ENGINES), help="Another engine, which rereads unsure drawings.")
]
DetectorOption = Annotated[str, typer.Option(callback=_one_of(DETECTORS), help="bundled, or moldet:WEIGHTS.")]


@contextmanager
def engine_errors() -> Iterator[None]:
    from .terminal import show_error

    try:
        yield
    except EngineError as error:
        show_error(str(error))
        raise typer.Exit(1) from error


@app.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_models()


@app.command("list")
def list_models(output: FormatOption = DocumentFormat.TEXT) -> None:
    """Show each checkpoint's source and licence. Nothing is downloaded."""
    from chemextract.engines.checkpoints import downloaded, published

    if output == DocumentFormat.JSON:
        print(json.dumps({"models": [asdict(one) | {"downloaded": bool(downloaded(one))} for one in published()]}))
        return
    print("graph\n  the default engine; its weights are bundled\n")
    for one in published():
        revision = one.revision or "the revision first downloaded"
        tried = "has been run" if one.run_with_real_weights else "has not been run"
        print(f"{one.kind}:{one.name}\n  {one.repo}, at {revision}\n  licence: {one.licence}")
        print(f"  {'downloaded' if downloaded(one) else 'not downloaded'}; its loader {tried} with these weights\n")


@app.command()
def check(
    name: Annotated[str, typer.Argument(help="A name from `models list`, or KIND:FOLDER.")],
    output: FormatOption = DocumentFormat.TEXT,
) -> None:
    """Load a model, downloading it if need be, and show it drawings with known answers. Exits 1 if it fails."""
    from chemextract.engines import loading
    from chemextract.engines.checkpoints import find_published
    from chemextract.engines.verification import passed

    name = f"{known.kind}:{name}" if (known := find_published(name)) else name
    _one_of(CHECKABLE)(name)
    with engine_errors():
        trials = loading.check(Choice.parse(name, CHECKABLE))
    if output == DocumentFormat.JSON:
        print(json.dumps({"model": name, "passed": passed(trials), "trials": [asdict(trial) for trial in trials]}))
    else:
        for trial in trials:
            print(f"{trial.drawing}: {'right' if trial.right else f'expected {trial.expected}, got {trial.found}'}")
        print(f"{name} {'passed' if passed(trials) else 'failed'}")
    raise typer.Exit(int(not passed(trials)))
