"""A picture of a page with each participant coloured by its role."""

from collections import defaultdict

from chemextract.documents import Box, FilePath, open_document
from chemextract.pages.picture import Mark, picture_with
from chemextract.reactions.model import SchemePage

COLOURS = {
    "reactant": (0, 114, 178),
    "agent": (213, 94, 0),
    "product": (0, 140, 100),
    "both": (150, 70, 170),
    "none": (120, 120, 120),
}


def role_picture(path: FilePath, page: SchemePage, box: Box | None = None) -> bytes:
    roles: defaultdict[Box, set[str]] = defaultdict(set, {molecule.bbox: set() for molecule in page.molecules})
    for reaction in page.reactions:
        for role, parts in (
            ("reactant", reaction.reactants),
            ("agent", reaction.agents),
            ("product", reaction.products),
        ):
            for part in parts:
                roles[part.bbox].add(role)
    ids = {molecule.bbox: molecule.id for molecule in page.molecules}
    marks: list[Mark] = [(c.bbox, "", COLOURS["agent"]) for reaction in page.reactions for c in reaction.conditions]
    marks += [(b, ids.get(b, ""), COLOURS["both" if len(r) > 1 else min(r, default="none")]) for b, r in roles.items()]
    with open_document(path) as document:
        return picture_with(document.page(page.number), marks, box)
