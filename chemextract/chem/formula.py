"""Splits a condensed formula into its pieces."""

import re
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

# Elements that occur inside formulas. Others (W, Y, V, U) are far more often variables there.
FORMULA_ELEMENTS = "Cl|Br|Si|Se|Sn|Te|Ge|As|Na|Li|Mg|Zn|Hg|Al(?!k)|H(?!et|al)|[BCDFIKNOPS]"
# These spellings also occur inside other formulas: SO2NH, H2NO2S, OPPh2.
GUARDED = {"O2N": r"(?<![A-Za-z0-9)])O2N", "NO2": "NO2(?![SC])", "OPP": "OPP(?!h)", "PPO": "PPO(?![A-Z0-9])"}
FLAT = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹′’″", "0123456789''\"")
BOND_ORDERS = {"-": 1, "=": 2, "≡": 3}


@dataclass(frozen=True)
class Piece:
    """One symbol or bracket of a formula, with what is written around it."""

    kind: Literal["element", "group", "variable", "bracket"]
    text: str  # the element, the group's SMILES or the variable's name
    span: tuple[int, int]  # where it stands in the formula
    count: int | str = 1
    charge: int = 0
    order: int | None = None  # of a bond written before it
    inside: tuple["Piece", ...] = ()


@cache
def table(name: str) -> dict[str, str]:
    """Spelling to SMILES, from one of this package's tables."""
    lines = files(__package__).joinpath(f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {spelling: smiles for spellings, smiles in rows for spelling in spellings.split()}


@cache
def _parser() -> "Lark":
    from lark import Lark

    spellings = sorted(table("abbreviations"), key=len, reverse=True)
    groups = "|".join(GUARDED.get(spelling, re.escape(spelling)) for spelling in spellings if spelling != "Cy")
    grammar = files(__package__).joinpath("formula.lark").read_text(encoding="utf-8")
    grammar += f"GROUP.6: /({groups})/\nELEMENT.3: /(?!Cy|PG|Nu)([¹²³⁴-⁹][⁰¹²³⁴-⁹]{{0,2}})?({FORMULA_ELEMENTS})/\n"
    return Lark(grammar, start="formula", parser="lalr", propagate_positions=True)


def split_formula(text: str) -> tuple[Piece, ...] | None:
    """None if `text` is no formula."""
    from lark import UnexpectedInput

    try:
        return _pieces(_parser().parse(text))
    except UnexpectedInput:
        return None


def reverse_formula(pieces: tuple[Piece, ...]) -> tuple[Piece, ...]:
    """The pieces from right to left: HO2C becomes CO2H."""
    orders = [piece.order for piece in pieces[1:]] + [None]
    return tuple(replace(piece, order=order) for piece, order in zip(pieces, orders, strict=True))[::-1]


def _pieces(formula: "Tree[Token]") -> tuple[Piece, ...] | None:
    pieces: list[Piece] = []
    order, early_charge = None, 0
    for child in formula.children:
        if isinstance(child, str):
            if child.type == "BOND" and (pieces or child != "-"):
                order = BOND_ORDERS[child]
                continue
            charge = int(child[:-1].translate(FLAT) or 1) * (1 if child.endswith("+") else -1)
            if pieces:
                pieces[-1] = replace(pieces[-1], charge=pieces[-1].charge + charge)
            else:
                early_charge += charge
            continue
        piece = _piece(child)
        if piece is None:
            return None
        pieces.append(replace(piece, order=order, charge=early_charge))
        order, early_charge = None, 0
    return tuple(pieces) if pieces and order is None else None


def _piece(item: "Tree[Token]") -> Piece | None:
    symbol, *counts = item.children
    count: int | str = str(counts[0]) if counts else 1
    count = int(count) if str(count).isdigit() else count
    span = (item.meta.start_pos, item.meta.end_pos)
    if not isinstance(symbol, str):
        inside = _pieces(symbol)
        return Piece("bracket", "", span, count, inside=inside) if inside else None
    if symbol.type == "ELEMENT":
        return Piece("element", symbol.translate(FLAT), span, count)
    if symbol.type == "VARIABLE":
        return Piece("variable", str(symbol), span, count)
    smiles = table("abbreviations")[symbol] if symbol.type == "GROUP" else _chain(symbol)
    return Piece("group", smiles, span, count) if smiles else None


def _chain(text: str) -> str | None:
    """C5H11 and C4F9 are straight chains with one free end; C2H4 and C3F6 have two."""
    counts = {symbol: int(count) for symbol, count in re.findall(r"([CHF])(\d+)", text)}
    carbons, others = counts["C"], counts.get("H") or counts["F"]
    link, end = ("C", "") if "H" in counts else ("C(F)(F)", "F")
    return {2 * carbons + 1: "*" + link * carbons + end, 2 * carbons: "*" + link * carbons + "*"}.get(others)
