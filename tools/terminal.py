"""Output for people."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column, Table
from rich.text import Text

from chemextract.claims.model import Claim, Match
from chemextract.results import Molecule, ParsedPage, Recognition

Item = TypeVar("Item")
# Markup is off because documents and SMILES are full of square brackets. Lines are not wrapped, so they can be copied.
results = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
messages = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
VERDICT_COLOURS = {"covered": "magenta", "not_covered": "cyan", "undetermined": "yellow"}
CONFIDENCE_COLOURS = ((0.9, "green"), (0.5, "yellow"), (0.0, "red"))


def with_progress(items: Iterable[Item], total: int, unit: str) -> Iterator[Item]:
    columns = (BarColumn(), MofNCompleteColumn(), TextColumn(unit), TimeRemainingColumn())
    shown = messages.is_terminal and total > 1
    with Progress(
        *columns, console=messages, transient=True, disable=not shown, redirect_stdout=results.is_terminal
    ) as progress:
        yield from progress.track(items, total)


def show_error(message: str) -> None:
    messages.print(Text.assemble(("error: ", "bold red"), message))


def show_page(page: ParsedPage) -> None:
    count = len(page.molecules)
    results.print(f"Page {page.number}: {count or 'no'} molecule{'s' * (count != 1)}\n", style="bold underline")
    for item in page.in_reading_order():
        if isinstance(item, Molecule):
            label = f" compound {item.label}" if item.label else ""
            show_recognition(f"{item.id}{label} at {[round(edge) for edge in item.bbox]}", item)
        else:
            results.print(item.text + "\n")
    for warning in page.warnings:
        results.print(f"warning: {warning}\n", style="yellow")


def show_recognition(title: str, result: Recognition) -> None:
    colour = next(colour for least, colour in CONFIDENCE_COLOURS if result.confidence >= least)
    results.print(Text.assemble((title, "bold cyan"), "  ", (f"confidence {result.confidence:.2f}", colour)))
    results.print(f"  E-SMILES  {result.esmiles}")
    results.print(f"  SMILES    {result.smiles}" if result.smiles else f"  CXSMILES  {result.cxsmiles}")
    for warning in result.warnings:
        results.print(f"  warning: {warning}", style="yellow")
    results.print()


def show_claim(claim: Claim) -> None:
    parents = f", within claim {' or '.join(map(str, claim.depends_on))}" if claim.depends_on else ""
    pages = f" (page {', '.join(map(str, claim.pages))})" if claim.pages else ""
    results.print(f"Claim {claim.number}{parents}{pages}", style="bold underline")
    rows = [("formula", core) for core in [claim.core, *claim.other_cores] if core]
    rows += [("compound", compound) for compound in claim.compounds]
    rows += [(name, words.text) for name, words in claim.variables.items()]
    rows += [("joined", words.text) for words in claim.joins] + [("proviso", words.text) for words in claim.provisos]
    rows += [("forms", ", ".join(claim.forms))] * bool(claim.forms)
    rows += [("not understood", words) for words in claim.unparsed] + [("doubt", doubt) for doubt in claim.doubts]
    table = Table.grid(Column(style="bold cyan"), Column(overflow="fold"), padding=(0, 2))
    for name, text in rows:
        table.add_row(Text(name), Text(text))
    results.print(table, "", soft_wrap=False)


def show_match(match: Match) -> None:
    verdict = (match.verdict.replace("_", " "), "bold " + VERDICT_COLOURS[match.verdict])
    results.print(Text.assemble(f"{match.molecule}  claim {match.claim}: ", verdict, f"\n  {match.reason}"))
