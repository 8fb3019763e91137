"""Lists the places on a page where a structure stands, with the part that each plays in the page's reactions."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from chemextract.corpus.model import Origin, RoleName
from chemextract.pages.boxes import union
from chemextract.reactions.model import Part, Reaction, SchemePage


@dataclass
class Occurrence:
    part: Part
    origin: Origin
    esmiles: str | None = None
    warnings: list[str] = field(default_factory=list)
    roles: set[tuple[str, RoleName]] = field(default_factory=set)  # each with its reaction's id


def occurrences(page: SchemePage) -> list[Occurrence]:
    """A drawing is one occurrence, however many reactions it is in."""
    drawn = {
        molecule.id: Occurrence(Part(**molecule.model_dump()), "drawn", molecule.esmiles, molecule.warnings)
        for molecule in page.molecules
    }
    found = {(each.part.bbox, each.part.cxsmiles): each for each in drawn.values()}
    for reaction in page.reactions:
        for role, part in _participants(reaction):
            if part.cxsmiles:
                same = drawn.get(part.id or "")
                if not same or same.part.cxsmiles != part.cxsmiles:
                    fresh = Occurrence(part, "expanded" if part.text is None else "named", warnings=reaction.warnings)
                    same = found.setdefault((part.bbox, part.cxsmiles), fresh)
                same.roles.add((reaction.id, role))
    return list(found.values())


def _participants(reaction: Reaction) -> Iterator[tuple[RoleName, Part]]:
    yield from (("reactant", part) for part in reaction.reactants)
    yield from (("agent", part) for part in reaction.agents)
    yield from (("product", part) for part in reaction.products)
    box = union(each.bbox for each in reaction.conditions or reaction.reactants + reaction.products)
    for details in (reaction.details, *reaction.steps):
        for named in (*details.reagents, *details.catalysts, *details.solvents):
            yield "agent", Part(bbox=box, smiles=named.smiles, cxsmiles=named.smiles, text=named.name)
