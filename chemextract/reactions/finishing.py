"""Completes a reaction whose participants are known: its fields, its SMILES and its confidence."""

import math

from chemextract.reactions.compounds import Compounds
from chemextract.reactions.conditions import merged, read_details, read_steps, step_of
from chemextract.reactions.model import Part, Reaction
from chemextract.reactions.parts import with_structure
from chemextract.reactions.plausibility import objections

UNKNOWN_PART = 0.7  # the confidence kept for each participant that has no structure
OBJECTION = 0.3
UNSURE = 0.5


def finish(reaction: Reaction, compounds: Compounds) -> None:
    """`reaction.confidence` comes in as the confidence in the layout alone."""

    def resolve(name: str) -> str | None:
        found = compounds.find(name.strip("()"), reaction.page)
        return found.cxsmiles if found else None

    for side in (reaction.reactants, reaction.products):
        for index, part in enumerate(side):
            if not part.cxsmiles and (found := compounds.find(part.label, reaction.page)):
                side[index] = with_structure(part, found.cxsmiles or "", found.confidence)
    text = "\n".join(block.text for block in reaction.conditions)
    keyed = [step for key in reaction.steps for step in read_steps(key.text, resolve) or [step_of(key.text, resolve)]]
    reaction.steps = keyed or read_steps(text, resolve)
    reaction.details = merged(reaction.steps) if reaction.steps else read_details(text, resolve)
    if reaction.entry:
        own = read_details(reaction.entry, resolve)
        fields = {name: getattr(own, name) for name in ("temperature", "time", "ee_percent", "dr")}
        reaction.details = reaction.details.model_copy(update={k: v for k, v in fields.items() if v is not None})
    reaction.reaction_smiles = _reaction_smiles(reaction)
    _judge(reaction)


def _structures(parts: list[Part]) -> list[str]:
    return [part.cxsmiles for part in parts if part.cxsmiles]


def _reaction_smiles(reaction: Reaction) -> str | None:
    """A variable is a bare `*`. Nothing is given if a reactant or a product would be missing from it."""
    if not all(part.cxsmiles for part in reaction.reactants + reaction.products):
        return None
    sides = (reaction.reactants, reaction.agents, reaction.products)
    return ">".join(".".join(cxsmiles.split(" ")[0] for cxsmiles in _structures(side)) for side in sides)


def _judge(reaction: Reaction) -> None:
    details, parts = reaction.details, reaction.reactants + reaction.agents + reaction.products
    named = details.reagents + details.catalysts + details.solvents
    unread = [substance.name for substance in named if not substance.smiles] + details.other
    unread += [part.text or "" for part in reaction.reactants if not part.cxsmiles]
    helpers = _structures(reaction.agents) + [substance.smiles for substance in named if substance.smiles]
    problems = objections(_structures(reaction.reactants), helpers, _structures(reaction.products), " ".join(unread))
    certainty = math.prod(UNKNOWN_PART if part.confidence is None else part.confidence for part in parts)
    reaction.confidence = round(reaction.confidence * certainty * OBJECTION ** len(problems), 3)
    reaction.warnings += problems
    reaction.warnings += [
        f"no structure was found for {part.text or 'a drawing'}" for part in parts if not part.cxsmiles
    ]
    reaction.warnings += [f"{p.id} is probably misread" for p in parts if p.id and (p.confidence or 0) < UNSURE]
    reaction.warnings += ["the arrow is crossed out: this reaction did not work"] * (reaction.arrow == "failed")
