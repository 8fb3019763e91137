"""Output for people."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column, Table
from rich.text import Text

from chemextract.claims.model import Claim, Match
from chemextract.errors import InputError
from chemextract.reactions.model import Reaction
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


def _titled(title: str, confidence: float) -> Text:
    colour = next(colour for least, colour in CONFIDENCE_COLOURS if confidence >= least)
    return Text.assemble((title, "bold cyan"), "  ", (f"confidence {confidence:.2f}", colour))


def show_recognition(title: str, result: Recognition) -> None:
    results.print(_titled(title, result.confidence))
    results.print(f"  E-SMILES  {result.esmiles}")
    results.print(f"  SMILES    {result.smiles}" if result.smiles else f"  CXSMILES  {result.cxsmiles}")
    for warning in result.warnings:
        results.print(f"  warning: {warning}", style="yellow")
    results.print()


def show_reaction(reaction: Reaction) -> None:
    from chemextract.reactions.exports import conditions_text

    origin = f", from {reaction.expanded_from}" if reaction.expanded_from else ""
    results.print(_titled(f"{reaction.source} page {reaction.page} {reaction.id}{origin}", reaction.confidence))
    for role, parts in (("reactant", reaction.reactants), ("agent", reaction.agents), ("product", reaction.products)):
        for part in parts:
            name = part.label or part.text
            results.print(f"  {role:<10}{part.cxsmiles or '(no structure)'}{f'  ({name})' if name else ''}")
    if reaction.conditions:
        results.print(f"  with      {conditions_text(reaction)}")
    if reaction.yield_percent is not None:
        results.print(f"  yield     {reaction.yield_percent:g}%")
    for warning in reaction.warnings:
        results.print(f"  warning: {warning}", style="yellow")
    results.print()


def save_html(html: str, path: Path) -> None:
    from chemextract.report.saving import save_report

    try:
        save_report(html, path)
    except InputError as error:
        show_error(str(error))
        raise typer.Exit(1) from error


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
