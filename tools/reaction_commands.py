"""The `reactions` and `ask` commands."""

import json
from collections.abc import Iterator
from datetime import datetime
from email.utils import parseaddr
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chemextract import ChemExtractError

from .formats import HtmlOption, PagesOption, page_ranges

if TYPE_CHECKING:
    from chemextract.reactions.model import Reaction, SchemePage


class ReactionFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    CSV = "csv"
    SMILES = "smiles"
    RXN = "rxn"
    ORD = "ord"


def reactions(
    files: Annotated[list[str], typer.Argument(help="PDFs or images.")],
    pages: PagesOption = None,
    output: Annotated[ReactionFormat, typer.Option("--format")] = ReactionFormat.TEXT,
    html: HtmlOption = None,
    agent: Annotated[bool, typer.Option(help="Let the configured LLM check each page; see `ask --help`.")] = False,
    author: Annotated[str | None, typer.Option(help="'Name <address>', for the provenance in --format ord.")] = None,
) -> None:
    """Give each reaction's participants, conditions and yield. A scope gives one reaction an entry."""
    from .terminal import show_error

    ranges, documents, errors = page_ranges(pages), dict[str, list["SchemePage"]](), list[str]()
    if author and not (all(parseaddr(author)) and "@" in author):
        raise typer.BadParameter("write it as 'Name <address>'", param_hint="--author")
    if agent:
        _require_endpoint()

    def found() -> Iterator["Reaction"]:
        for file in files:
            try:
                documents[file] = _read(file, ranges, agent)
                problems = [f"{file}: {page.error}" for page in documents[file] if page.error]
            except ChemExtractError as error:
                problems = [str(error)]
            for problem in problems:
                errors.append(problem)
                show_error(problem)
            yield from (reaction for page in documents.get(file, ()) for reaction in page.reactions)

    _print(found(), output, author)
    if html and documents:
        from chemextract.report.pages import reactions_report

        from .terminal import save_html

        save_html(reactions_report(documents), html)
    raise typer.Exit(int(bool(errors)))


def _read(file: str, ranges: list[range] | None, agent: bool) -> list["SchemePage"]:
    from chemextract.documents import open_document
    from chemextract.reactions.extraction import iter_unresolved, resolved

    from .terminal import with_progress

    with open_document(file) as document:
        numbers = document.pages_in(ranges)
        pages = resolved(list(with_progress(iter_unresolved(document, numbers, file), len(numbers), "pages")), document)
    if not agent:
        return pages
    from .agent import review

    return [review(file, page) for page in with_progress(pages, len(pages), "pages reviewed")]


def _print(found: Iterator["Reaction"], output: ReactionFormat, author: str | None) -> None:
    from chemextract.reactions.exports import COLUMNS, as_rd_record, as_row
    from chemextract.reactions.ord import as_ord
    from chemextract.spreadsheet import print_csv

    from .terminal import messages, results, show_reaction

    if output == ReactionFormat.CSV:
        print_csv(map(as_row, found), COLUMNS)
        return
    if output == ReactionFormat.RXN:
        print(f"$RDFILE 1\n$DATM    {datetime.now():%m/%d/%y %H:%M}")
    writers = {
        ReactionFormat.JSONL: lambda reaction: json.dumps(reaction.model_dump()),
        ReactionFormat.SMILES: lambda reaction: reaction.reaction_smiles,
        ReactionFormat.RXN: as_rd_record,
        ReactionFormat.ORD: lambda reaction: (message := as_ord(reaction, author)) and json.dumps(message),
    }
    count = 0
    for count, reaction in enumerate(found, 1):  # noqa: B007
        if output == ReactionFormat.TEXT:
            show_reaction(reaction)
        elif text := writers[output](reaction):
            print(text.rstrip("\n"), flush=True)
        else:
            where = f"{reaction.source} page {reaction.page} {reaction.id}"
            messages.print(f"left out {where}: this format cannot hold a generic or unknown structure")
    if not count and output == ReactionFormat.TEXT:
        results.print("No reactions were found.")


def ask(
    question: str,
    files: Annotated[list[Path], typer.Argument(help="What the model may read.", readable=False)],
) -> None:
    """Answer a question about documents with an LLM, which gets the MCP server's tools.

    Set CHEMEXTRACT_LLM_URL to an OpenAI-compatible endpoint, CHEMEXTRACT_LLM_MODEL to a model, and if it needs one,
    CHEMEXTRACT_LLM_KEY. What the model reads of the files is sent there.
    """
    from .terminal import messages, results, show_error

    _require_endpoint()
    try:
        from .agent import answer

        with messages.status("thinking"):
            results.print(answer(question, files))
    except ChemExtractError as error:
        show_error(str(error))
        raise typer.Exit(1) from error


def _require_endpoint() -> None:
    from .endpoint import Endpoint
    from .terminal import show_error

    try:
        Endpoint.configured()
    except ChemExtractError as error:
        show_error(str(error))
        raise typer.Exit(2) from error
