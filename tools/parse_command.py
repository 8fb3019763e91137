"""The `parse` command."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import chemextract
from chemextract import ChemExtractError

from .formats import HtmlOption, PagesOption, page_ranges
from .model_commands import DetectorOption, EngineOption, SecondOpinionOption

if TYPE_CHECKING:
    from chemextract.results import ParsedPage

COLUMNS = ("page", "id", "label", "smiles", "cxsmiles", "esmiles", "confidence", "warnings", "x0", "y0", "x1", "y1")


class ParseFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"
    SDF = "sdf"


def parse(
    file: Annotated[Path, typer.Argument(help="A PDF or an image.", readable=False)],
    pages: PagesOption = None,
    output: Annotated[
        ParseFormat, typer.Option("--format", help="csv and sdf list the molecules alone.")
    ] = ParseFormat.TEXT,
    ocr: Annotated[bool, typer.Option(help="Read the text of pages that have no text layer.")] = True,
    html: HtmlOption = None,
    engine: EngineOption = "graph",
    second_opinion: SecondOpinionOption = None,
    detector: DetectorOption = "bundled",
) -> None:
    """Give each page's text in reading order, with its molecules in place."""
    from chemextract.documents import open_document
    from chemextract.results import ParsedDocument

    from .terminal import save_html, show_error, show_page, with_progress

    ranges, done = page_ranges(pages), []
    lists_molecules = output in (ParseFormat.CSV, ParseFormat.SDF)
    try:
        with open_document(file) as document:
            numbers = document.pages_in(ranges)
        parsed = chemextract.iter_pages(
            file, numbers, ocr=ocr, engine=engine, second_opinion=second_opinion, detector=detector
        )
        for page in with_progress(parsed, len(numbers), "pages"):
            done.append(page)
            if page.error:
                show_error(page.error)
            elif output == ParseFormat.TEXT:
                show_page(page)
    except ChemExtractError as error:
        show_error(str(error))
        raise typer.Exit(1) from error
    if output == ParseFormat.JSON:
        print(json.dumps(ParsedDocument(pages=done).model_dump()))
    elif lists_molecules:
        _print_molecules(done, output)
    if html:
        from chemextract.report.pages import parse_report

        save_html(parse_report(file, done), html)
    raise typer.Exit(int(any(page.error for page in done)))


def _print_molecules(pages: list["ParsedPage"], output: ParseFormat) -> None:
    from chemextract.chem.sdf import sdf_record
    from chemextract.spreadsheet import print_csv

    from .terminal import messages

    rows = []
    for page in pages:
        for warning in page.warnings:
            messages.print(f"page {page.number}: {warning}", style="yellow")
        for molecule in page.molecules:
            cells = molecule.model_dump() | {"page": page.number, "warnings": "; ".join(molecule.warnings)}
            cells |= zip(COLUMNS[-4:], molecule.bbox, strict=True)
            rows.append({name: cells[name] for name in COLUMNS})
    if output == ParseFormat.CSV:
        print_csv(rows, COLUMNS)
    else:
        print("".join(sdf_record(str(row["cxsmiles"]), row) for row in rows), end="")
