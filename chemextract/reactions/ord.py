"""Reactions as Open Reaction Database messages, in protobuf's JSON form."""

import re
from datetime import UTC, datetime
from email.utils import parseaddr
from typing import Any

from chemextract.reactions.conditions import NUMBER
from chemextract.reactions.exports import conditions_text
from chemextract.reactions.model import Reaction

Message = dict[str, Any]
TIME_UNITS = {"h": "HOUR", "m": "MINUTE", "d": "DAY", "s": "SECOND"}


def as_ord(reaction: Reaction, author: str | None = None) -> Message | None:
    """None for a generic or incomplete reaction. ORD's provenance needs an `author`, as `Name <address>`."""
    if not all(part.smiles for part in reaction.reactants + reaction.products):
        return None
    details = reaction.details
    components = [_input(part.smiles, part.label, "REACTANT") for part in reaction.reactants]
    components += [
        _input(part.smiles, part.label or part.cxsmiles, "REAGENT") for part in reaction.agents if part.cxsmiles
    ]
    for role, substances in (
        ("REAGENT", details.reagents),
        ("CATALYST", details.catalysts),
        ("SOLVENT", details.solvents),
    ):
        components += [
            _input(s.smiles if "*" not in (s.smiles or "") else None, s.name, role, s.amount) for s in substances
        ]
    products = [_compound(part.smiles, part.label) | {"reactionRole": "PRODUCT"} for part in reaction.products]
    if len(products) == 1:
        products[0]["measurements"] = _measurements(reaction)
    outcome: Message = {"products": products}
    if time := re.fullmatch(rf"({NUMBER}) ?([hmds])\w*\.?", details.time or ""):
        outcome["reactionTime"] = {"value": float(time[1]), "units": TIME_UNITS[time[2]]}
    conditions: Message = {"details": conditions_text(reaction)}
    if heat := re.fullmatch(rf"(-? ?{NUMBER}) ?(?:[°o] ?C\.?|℃)", details.temperature or ""):
        conditions["temperature"] = {"setpoint": {"value": float(heat[1].replace(" ", "")), "units": "CELSIUS"}}
    notes = [f"Read by chemextract from page {reaction.page} with confidence {reaction.confidence}", *reaction.warnings]
    message: Message = {
        "identifiers": [{"type": "REACTION_SMILES", "value": reaction.reaction_smiles}],
        "inputs": {"as drawn": {"components": components}},
        "conditions": conditions,
        "notes": {"procedureDetails": "; ".join(notes)},
        "outcomes": [outcome],
    }
    if author:
        name, address = parseaddr(author)
        made = {
            "time": {"value": datetime.now(UTC).isoformat(timespec="seconds")},
            "person": {"name": name, "email": address},
        }
        message["provenance"] = {"recordCreated": made, "isMined": True}
    return message


def _compound(smiles: str | None, name: str | None) -> Message:
    return {
        "identifiers": [{"type": kind, "value": value} for kind, value in (("SMILES", smiles), ("NAME", name)) if value]
    }


def _input(smiles: str | None, name: str | None, role: str, amount: str | None = None) -> Message:
    """A scheme gives no absolute amounts, and ORD demands one."""
    unmeasured = {"type": "CUSTOM", "details": amount or "not given in the scheme"}
    return _compound(smiles, name) | {"reactionRole": role, "amount": {"unmeasured": unmeasured}}


def _measurements(reaction: Reaction) -> list[Message]:
    values = (
        ({"type": "YIELD"}, reaction.yield_percent),
        ({"type": "SELECTIVITY", "selectivity": {"type": "EE"}}, reaction.details.ee_percent),
    )
    return [kind | {"percentage": {"value": value}} for kind, value in values if value is not None]
