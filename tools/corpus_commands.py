"""The `index` and `search` commands."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chemextract import ChemExtractError

from .formats import DocumentFormat, LineFormat

if TYPE_CHECKING:
    from chemextract.corpus.model import ClaimHit, MoleculeHit

SHOWN_TO_PEOPLE = 50
LOG_SECONDS = 10  # between lines of progress, where there is no terminal to draw a bar on
MOLECULE = "SMILES, InChI or a systematic name."


class Role(StrEnum):
    REACTANT = "reactant"
    AGENT = "agent"
    PRODUCT = "product"


def index(
    paths: Annotated[list[Path], typer.Argument(help="Files and folders.", readable=False)],
    into: Annotated[Path, typer.Option(help="The index: one file, made if it is not there.", readable=False)],
    workers: Annotated[int | None, typer.Option(min=1, help="Default: one for each core.")] = None,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Read on this Ray cluster.")] = None,
    timeout: Annotated[float, typer.Option(min=0.1, max=3600, help="Seconds allowed for each page.")] = 60,
    retry: Annotated[bool, typer.Option("--retry", help="Read again what failed before.")] = False,
    reread: Annotated[bool, typer.Option("--reread", help="Read again what other models read.")] = False,
    prune: Annotated[bool, typer.Option("--prune", help="Forget the files that are gone from these folders.")] = False,
    output: Annotated[DocumentFormat, typer.Option("--format")] = DocumentFormat.TEXT,
) -> None:
    """Store the molecules, reactions and claims of many documents. It goes on from where it stopped."""
    from chemextract.corpus import indexing

    from .terminal import results, show_error

    with _exit_on_error(), _progress() as progress, redirect_stdout(sys.stderr):  # Ray prints its warnings
        summary = indexing.index(
            paths, into, workers=workers, ray=ray, page_seconds=timeout, retry=retry, reread=reread, prune=prune,
            progress=progress,
        )  # fmt: skip
    for problem in summary.problems:
        show_error(f"{problem.source}: {problem.reason}")
    if output == DocumentFormat.JSON:
        print(json.dumps(summary.model_dump()))
    else:
        results.print(
            f"This run: {summary.read} read (pages: {summary.pages}), {summary.skipped} already in the index, "
            f"{len(summary.problems)} with errors, {summary.ignored} of other kinds ignored"
        )
        results.print("The index: " + ", ".join(f"{name} {count:,}" for name, count in summary.totals.items()))
    raise typer.Exit(int(bool(summary.problems)))


def search(
    index: Annotated[Path, typer.Argument(help="What `index` made.", readable=False)],
    exact: Annotated[str | None, typer.Option(help=f"Where is it drawn? {MOLECULE}")] = None,
    substructure: Annotated[str | None, typer.Option(help="What contains it? SMILES, SMARTS or a name.")] = None,
    similar: Annotated[str | None, typer.Option(help=f"What resembles it? {MOLECULE}")] = None,
    covers: Annotated[str | None, typer.Option(help=f"Which claims cover it, or might? {MOLECULE}")] = None,
    any_form: Annotated[bool, typer.Option("--any-form", help="With --exact: other stereoisomers and salts.")] = False,
    threshold: Annotated[float, typer.Option(min=0, max=1, help="With --similar: the least Tanimoto.")] = 0.4,
    role: Annotated[Role | None, typer.Option(help="Only where it has this part in a reaction.")] = None,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, help="Leave out drawings read less surely.")] = 0,
    limit: Annotated[int | None, typer.Option(min=1, help=f"Default: all, or {SHOWN_TO_PEOPLE} as text.")] = None,
    output: Annotated[LineFormat, typer.Option("--format")] = LineFormat.TEXT,
    export: Annotated[Path | None, typer.Option(help="Write the hits to a .csv, .sdf or .parquet file.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Let --export replace a file.")] = False,
) -> None:
    """Find where a molecule is drawn, or which claims cover it."""
    from chemextract.corpus import exports, searching

    from .terminal import messages, results

    if sum(query is not None for query in (exact, substructure, similar, covers)) != 1:
        raise typer.BadParameter("give exactly one of --exact, --substructure, --similar and --covers")
    if covers is not None and (role or min_confidence):
        raise typer.BadParameter("--role and --min-confidence choose among molecules, so do not go with --covers")
    if export:
        try:
            exports.check_target(export, overwrite)
        except ChemExtractError as error:
            raise typer.BadParameter(str(error), param_hint="--export") from error
    for_people = output == LineFormat.TEXT and not export
    with _exit_on_error():
        found = searching.search(
            index, exact=exact, substructure=substructure, similar=similar, covers=covers, threshold=threshold,
            any_form=any_form, role=role.value if role else None, min_confidence=min_confidence,
            limit=limit or (SHOWN_TO_PEOPLE if for_people else None),
        )  # fmt: skip
        if export:
            exports.export(found.hits, export, overwrite=overwrite)
            messages.print(f"Hits written to {export}: {len(found.hits)}")
    for hit in found.hits:
        if for_people:
            _show(hit)
        elif output == LineFormat.JSONL:
            print(json.dumps(hit.model_dump()))
    if for_people and not found.hits:
        results.print("No hits.")
    more = [f"there are more than these {found.next_offset} hits; raise --limit"] * bool(found.next_offset)
    for note in more + found.notes:
        messages.print(f"note: {note}", style="yellow")


def _show(hit: "MoleculeHit | ClaimHit") -> None:
    from rich.text import Text

    from chemextract.corpus.model import ClaimHit

    from .terminal import VERDICT_COLOURS, results

    box = f" at {[round(edge) for edge in hit.bbox]}" if hit.bbox else ""
    results.print(Text.assemble((hit.source, "bold cyan"), f"  page {hit.page}{box}" if hit.page else ""))
    if isinstance(hit, ClaimHit):
        verdict = (hit.verdict, f"bold {VERDICT_COLOURS[hit.verdict]}")
        results.print(Text.assemble(f"  claim {hit.claim}: ", verdict, f"\n  {hit.reason}\n"))
        return
    facts = [
        hit.label and f"compound {hit.label}",
        hit.origin != "drawn" and f"{hit.origin}, not drawn",
        hit.other_form and "another form",
        hit.similarity is not None and f"similarity {hit.similarity:.2f}",
        hit.confidence is not None and f"confidence {hit.confidence:.2f}",
        *(f"{role.role} in {role.reaction}" for role in hit.reactions),
    ]
    results.print(f"  {hit.cxsmiles}\n  {', '.join(fact for fact in facts if fact)}\n")


@contextmanager
def _exit_on_error() -> Iterator[None]:
    from .terminal import show_error

    try:
        yield
    except ChemExtractError as error:
        show_error(str(error))
        raise typer.Exit(1) from error


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal, and a line now and then in a log."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    from .terminal import messages

    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    logged = time.monotonic()

    def show(stage: str, done: int, total: int) -> None:
        nonlocal logged
        bar.update(task, description=stage, completed=done, total=total)
        is_due = time.monotonic() > logged + LOG_SECONDS or (stage == "reading" and done in (0, total))
        if is_due and not messages.is_terminal:
            messages.print(f"{stage}: {done} of {total} files")
            logged = time.monotonic()

    with Progress(*columns, console=messages, transient=True, disable=not messages.is_terminal) as bar:
        task = bar.add_task("looking for files", total=None)
        yield show
