"""The `claims` and `match` commands."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import chemextract
from chemextract import ChemExtractError, InputError

from .formats import DocumentFormat, HtmlOption, LineFormat

if TYPE_CHECKING:
    from chemextract.claims.claim_set import Claims

ClaimFile = Annotated[
    Path, typer.Argument(help="A patent, an image of a formula, claims as text, or saved JSON.", readable=False)
]


def claims(file: ClaimFile, output: Annotated[DocumentFormat, typer.Option("--format")] = DocumentFormat.TEXT) -> None:
    """Give each claim's formula and what its variables may be."""
    from .terminal import results, show_claim

    saved = _read(file).saved
    if output == DocumentFormat.JSON:
        print(json.dumps(saved.model_dump(), indent=2))
        return
    for claim in saved.claims:
        show_claim(claim)
    if not saved.claims:
        results.print("No claims were found.")


def match(
    context: typer.Context,
    file: ClaimFile,
    smiles: Annotated[list[str] | None, typer.Option(help="SMILES, InChI or names; one or more.")] = None,
    molecules: Annotated[
        Path | None, typer.Option(help="A SMI, CSV, SDF or MOL file, or a picture.", readable=False)
    ] = None,
    claim: Annotated[int | None, typer.Option(help="Default: every claim.")] = None,
    output: Annotated[LineFormat, typer.Option("--format")] = LineFormat.TEXT,
    pictures: Annotated[
        Path | None, typer.Option(file_okay=False, help="A new folder for molecules coloured by variable.")
    ] = None,
    html: HtmlOption = None,
) -> None:
    """Say whether each molecule falls under each claim, and why."""
    from chemextract.claims.model import NOTICE, Match
    from chemextract.claims.molecules import molecules_in
    from chemextract.claims.picture import assignment_picture

    from .terminal import messages, save_html, show_error, show_match, with_progress

    if (
        bool(smiles) == bool(molecules)
        or (context.args and not smiles)
        or any(word.startswith("--") for word in context.args)
    ):
        raise typer.BadParameter("give either --smiles or --molecules")
    if pictures and pictures.exists() and any(pictures.iterdir()):
        raise typer.BadParameter("the folder is not empty", param_hint="--pictures")
    try:
        rows = (
            list(molecules_in(molecules))
            if molecules
            else [(text, text) for text in _in_typed_order(context, smiles or [])]
        )
        if not rows:
            raise InputError(f"{molecules} holds no molecules")
        found = _read(file)
        found.require(claim)
    except ChemExtractError as error:
        show_error(str(error))
        raise typer.Exit(1) from error
    failed, reported = False, []
    for row, (name, text) in enumerate(with_progress(rows, len(rows), "molecules"), 1):
        mol = None
        try:
            mol = chemextract.read_molecule(text)
            matches = list(found.match(name, mol, claim))
        except ChemExtractError as error:
            failed = True
            show_error(f"molecule {row}: {error}")
            numbers = found.numbers if claim is None else [claim]
            matches = [
                Match(molecule=name, claim=number, verdict="undetermined", reason=str(error)) for number in numbers
            ]
        reported += [(mol, matches)] if html else []
        for result in matches:
            print(json.dumps(result.model_dump())) if output == LineFormat.JSONL else show_match(result)
            if pictures and result.matched_smiles:
                pictures.mkdir(parents=True, exist_ok=True)
                (pictures / f"molecule-{row}-claim-{result.claim}.png").write_bytes(assignment_picture(result))
    messages.print(NOTICE, style="dim")
    if html:
        from chemextract.report.verdicts import match_report

        save_html(match_report(file, found, reported), html)
    raise typer.Exit(int(failed))


def _in_typed_order(context: typer.Context, smiles: list[str]) -> list[str]:
    """`--smiles A B` leaves B among the extra arguments."""
    if len(smiles) > 1 and context.args:
        raise typer.BadParameter("repeat --smiles before every molecule, or give it once", param_hint="--smiles")
    return [*smiles, *context.args]


def _read(file: Path) -> "Claims":
    from .terminal import messages, show_error

    try:
        with messages.status("reading") as status:
            return chemextract.read_claims(file, progress=status.update)
    except ChemExtractError as error:
        show_error(str(error))
        raise typer.Exit(1) from error
