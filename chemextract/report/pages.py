"""The report of `parse` and `reactions`: each drawing beside what it was read as."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

from chemextract.documents import Box, Document, FilePath, open_document
from chemextract.pages.boxes import union
from chemextract.reactions.model import Reaction, SchemePage
from chemextract.report import pictures
from chemextract.report.rendering import render
from chemextract.results import Molecule, ParsedPage

AnyPath = TypeVar("AnyPath", bound=FilePath)


class MoleculeCard(NamedTuple):
    molecule: Molecule
    crop: str
    anchor: str
    sheet: "Sheet"


class ReactionCard(NamedTuple):
    reaction: Reaction
    window: Box
    anchor: str
    sheet: "Sheet"


@dataclass
class Sheet:
    """One page, with what was found on it."""

    anchor: str
    title: str
    notes: list[str]
    width: float = 0
    height: float = 0
    picture: str | None = None
    molecules: list[MoleculeCard] = field(default_factory=list)
    reactions: list[ReactionCard] = field(default_factory=list)


def parse_report(path: FilePath, pages: Iterable[ParsedPage]) -> str:
    """One self-contained HTML page."""
    return _report({path: pages}, with_reactions=False)


def reactions_report(documents: Mapping[AnyPath, Iterable[SchemePage]]) -> str:
    """One self-contained HTML page, from each file's path and what `read_schemes` gave for it."""
    return _report(documents, with_reactions=True)


def _report(documents: Mapping[AnyPath, Iterable[ParsedPage | SchemePage]], with_reactions: bool) -> str:
    sheets: list[Sheet] = []
    for path, pages in documents.items():
        with open_document(path) as document:
            name = f"{document.path.name}, " if len(documents) > 1 else ""
            for page in pages:
                sheets.append(_sheet(document, page, f"p{len(sheets) + 1}", f"{name}page {page.number}"))
    molecules: Sequence[MoleculeCard] = [card for sheet in sheets for card in sheet.molecules]
    reactions: Sequence[ReactionCard] = [card for sheet in sheets for card in sheet.reactions]
    return render(
        "pages.html",
        title=Path(*documents).name if len(documents) == 1 else f"{len(documents)} documents",
        sheets=sheets,
        with_reactions=with_reactions,
        # Each card keeps its place in the document, for the reader to sort by.
        molecules=sorted(enumerate(molecules), key=lambda item: item[1].molecule.confidence),
        reactions=sorted(enumerate(reactions), key=lambda item: item[1].reaction.confidence),
    )


def _sheet(document: Document, result: ParsedPage | SchemePage, anchor: str, title: str) -> Sheet:
    if result.error:
        return Sheet(anchor, title, [f"it could not be read: {result.error}"])
    page = document.page(result.number)
    reactions = result.reactions if isinstance(result, SchemePage) else []
    warnings = result.warnings if isinstance(result, ParsedPage) else []
    size = pictures.PAGE_PX if result.molecules or reactions or warnings else pictures.PLAIN_PAGE_PX
    sheet = Sheet(anchor, title, warnings, page.width, page.height, pictures.page_picture(page, size))
    for molecule in result.molecules:
        crop = pictures.crop(page, molecule.bbox)
        sheet.molecules.append(MoleculeCard(molecule, crop, f"{anchor}-{molecule.id}", sheet))
    for reaction in reactions:
        parts = [*reaction.reactants, *reaction.agents, *reaction.products]
        box = union([part.bbox for part in parts] + [block.bbox for block in reaction.conditions])
        window = pictures.with_margin(page, box)
        sheet.reactions.append(ReactionCard(reaction, window, f"{anchor}-{reaction.id}", sheet))
    return sheet
