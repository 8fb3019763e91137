"""Reactions as spreadsheet rows and RXN blocks."""

from chemextract.chem import read_cxsmiles, write_molfile
from chemextract.reactions.model import Part, Reaction, Substance

COLUMNS = (
    "source page id reaction_smiles reactants agents products reactant_labels product_labels yield_percent conditions "
    "reagents catalysts solvents temperature time ee_percent dr arrow expanded_from entry confidence warnings"
).split()


def as_row(reaction: Reaction) -> dict[str, object]:
    details = reaction.details
    cells = reaction.model_dump() | details.model_dump()
    cells |= {side: _listed(getattr(reaction, side)) for side in ("reactants", "agents", "products")}
    cells |= {kind: _named(getattr(details, kind)) for kind in ("reagents", "catalysts", "solvents")}
    cells |= {
        "reactant_labels": "; ".join(part.label for part in reaction.reactants if part.label),
        "product_labels": "; ".join(part.label for part in reaction.products if part.label),
        "conditions": conditions_text(reaction),
        "warnings": "; ".join(reaction.warnings),
    }
    return {column: cells[column] for column in COLUMNS}


def conditions_text(reaction: Reaction) -> str:
    """As printed, on one line, with what its keys stand for."""
    printed = "; ".join(" ".join(block.text.split()) for block in reaction.conditions)
    keyed = [step.text for step in reaction.steps if step.text not in printed]
    return "; ".join([printed, *keyed]) if len(printed) < 20 else printed


def _listed(parts: list[Part]) -> str:
    return " + ".join(part.cxsmiles or part.text or "?" for part in parts)


def _named(substances: list[Substance]) -> str:
    return "; ".join(f"{s.name} ({s.amount})" if s.amount else s.name for s in substances)


def as_rxn(reaction: Reaction) -> str | None:
    """V2000, or V3000 if a structure is generic. None where `reaction_smiles` is."""
    if reaction.reaction_smiles is None:
        return None
    sides = [
        [read_cxsmiles(part.cxsmiles) for part in parts if part.cxsmiles]
        for parts in (reaction.reactants, reaction.products, reaction.agents)
    ]
    counts = [len(side) for side in sides if side]
    head = f"page {reaction.page} {reaction.id}\n      chemextract\n\n"
    if not any(structure.labels() or structure.repeats for side in sides for structure in side):
        blocks = "".join(f"$MOL\n{write_molfile(structure).text}" for side in sides for structure in side)
        return f"$RXN\n{head}{''.join(f'{count:3}' for count in counts)}\n{blocks}"
    text = f"$RXN V3000\n{head}M  V30 COUNTS {' '.join(map(str, counts))}\n"
    for name, side in zip(("REACTANT", "PRODUCT", "AGENT"), sides, strict=True):
        tables = "".join("".join(write_molfile(s, v3000=True).text.splitlines(True)[4:-1]) for s in side)
        text += f"M  V30 BEGIN {name}\n{tables}M  V30 END {name}\n" * bool(side)
    return text + "M  END\n"


def as_rd_record(reaction: Reaction) -> str | None:
    """One record of an RD file: the RXN block, and the other columns as data."""
    block = as_rxn(reaction)
    cells = {name: " ".join(str(value).split()) for name, value in as_row(reaction).items() if value not in (None, "")}
    return block and f"$RFMT\n{block}" + "".join(f"$DTYPE {name}\n$DATUM {value}\n" for name, value in cells.items())
