"""The `parse` command."""

import json
from pathlib import Path
from typing import Annotated

import typer

import chemextract
from chemextract import ChemExtractError

from .formats import DocumentFormat, HtmlOption, PagesOption, page_ranges
from .model_commands import DetectorOption, EngineOption, SecondOpinionOption


def parse(
    file: Annotated[Path, typer.Argument(help="A PDF or an image.", readable=False)],
    pages: PagesOption = None,
    output: Annotated[DocumentFormat, typer.Option("--format")] = DocumentFormat.TEXT,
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
            elif output == DocumentFormat.TEXT:
                show_page(page)
    except ChemExtractError as error:
        show_error(str(error))
        raise typer.Exit(1) from error
    if output == DocumentFormat.JSON:
        print(json.dumps(ParsedDocument(pages=done).model_dump()))
    if html:
        from chemextract.report.pages import parse_report

        save_html(parse_report(file, done), html)
    raise typer.Exit(int(any(page.error for page in done)))
