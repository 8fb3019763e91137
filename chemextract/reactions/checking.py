"""Validates someone else's reading of a page, given in molecule ids."""

from chemextract.pages.boxes import union
from chemextract.reactions.compounds import Compounds
from chemextract.reactions.conditions import yield_in
from chemextract.reactions.finishing import finish
from chemextract.reactions.model import Checked, Part, Proposal, Reaction, SchemePage
from chemextract.reactions.parts import drawn_part, with_structure, written_part
from chemextract.reactions.templates import filled, variables
from chemextract.results import TextBlock

PROPOSED_LAYOUT = 0.8  # the confidence in roles that nothing on the page has confirmed


def check_reactions(page: SchemePage, proposals: list[Proposal], source: str) -> Checked:
    """Structures come from the page alone, so a proposal cannot alter one."""
    compounds, checked = Compounds(), Checked(reactions=[], problems=[])
    drawn = {molecule.id: drawn_part(molecule) for molecule in page.molecules}
    for part in drawn.values():
        compounds.add(page.number, part)
    for number, proposal in enumerate(proposals, 1):
        problems: list[str] = []
        sides = [
            [_part(name, proposal, drawn, page, problems) for name in side]
            for side in (proposal.reactants, proposal.agents, proposal.products)
        ]
        used = {
            name
            for side in (proposal.reactants, proposal.agents, proposal.products)
            for id in side
            if id in drawn
            for name in variables(drawn[id].cxsmiles)
        }
        problems += [f"no participant has the variable {name}" for name in proposal.substituents.keys() - used]
        problems += [f"{name} is on both sides" for name in sorted({*proposal.reactants} & {*proposal.products})]
        if not problems:
            checked.reactions.append(_reaction(proposal, sides, page, source, f"r{number}"))
            finish(checked.reactions[-1], compounds)
        checked.problems += [f"reaction {number}: {problem}" for problem in dict.fromkeys(problems)]
    return checked


def _part(name: str, proposal: Proposal, drawn: dict[str, Part], page: SchemePage, problems: list[str]) -> Part:
    if name in drawn:
        part = drawn[name]
        if not variables(part.cxsmiles) & proposal.substituents.keys():
            return part
        cxsmiles = filled(part.cxsmiles or "", proposal.substituents)
        problems += [f"the substituents cannot be put on {name}; write each as a formula, such as OMe"] * (not cxsmiles)
        return with_structure(part, cxsmiles or "")
    printed = next(
        (line for line in page.text if name in line.text.replace(",", " ").split() or name == line.text), None
    )
    if printed is None:
        problems.append(
            f"{name!r} is neither a molecule's id ({', '.join(drawn) or 'there are none'}) "
            "nor printed at the scheme; never type a structure"
        )
    return written_part(name, Part(bbox=printed.bbox if printed else (0, 0, 0, 0)))


def _reaction(proposal: Proposal, sides: list[list[Part]], page: SchemePage, source: str, name: str) -> Reaction:
    (reactants, agents, products), box = sides, union(part.bbox for side in sides for part in side)
    twin = next(
        (r for r in page.reactions if _ids(r.reactants) == _ids(reactants) and _ids(r.products) == _ids(products)), None
    )
    return Reaction(
        source=source,
        page=page.number,
        id=name,
        bbox=box,
        reactants=reactants,
        agents=agents,
        products=products,
        conditions=[
            TextBlock(
                text=proposal.conditions,
                bbox=union(c.bbox for c in twin.conditions) if twin and twin.conditions else box,
            )
        ]
        * bool(proposal.conditions),
        yield_percent=yield_in(proposal.conditions) if proposal.yield_percent is None else proposal.yield_percent,
        expanded_from=f"{'+'.join(proposal.reactants)}>{'+'.join(proposal.products)}"
        if proposal.substituents
        else None,
        entry=", ".join(f"{name} = {value}" for name, value in proposal.substituents.items()) or None,
        arrow=proposal.arrow,
        confidence=1 if twin else PROPOSED_LAYOUT,
    )


def _ids(parts: list[Part]) -> set[str | None]:
    return {part.id or part.text for part in parts}
