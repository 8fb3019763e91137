"""The `parse` command."""

import json
from pathlib import Path
from typing import Annotated

import typer

import chemextract
from chemextract import ChemExtractError

from .formats import DocumentFormat, page_ranges
from .model_commands import DetectorOption, EngineOption, SecondOpinionOption


def parse(
    file: Annotated[Path, typer.Argument(help="A PDF or an image.", readable=False)],
    pages: Annotated[str | None, typer.Option(help="Such as 3,5-7. Default: every page.")] = None,
    output: Annotated[DocumentFormat, typer.Option("--format")] = DocumentFormat.TEXT,
    ocr: Annotated[bool, typer.Option(help="Read the text of pages that have no text layer.")] = True,
    engine: EngineOption = "graph",
    second_opinion: SecondOpinionOption = None,
    detector: DetectorOption = "bundled",
) -> None:
    """Give each page's text in reading order, with its molecules in place."""
    from chemextract.documents import open_document
    from chemextract.results import ParsedDocument

    from .terminal import show_error, show_page, with_progress

    ranges, done = None if pages is None else page_ranges(pages), []
    try:
        with open_document(file) as document:
            for wanted in ranges or ():
                document.check_page(wanted[0])
                document.check_page(wanted[-1])
            numbers = sorted({number for wanted in ranges or [range(1, document.page_count + 1)] for number in wanted})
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
    raise typer.Exit(int(any(page.error for page in done)))
