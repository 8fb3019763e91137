"""Definitions and whole claims in many drafters' styles, written for this test."""

from pathlib import Path

import pytest
from rdkit import Chem

from chemextract.claims.claim_set import Claims


def rows(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def check(opening, row, core=""):
    words, *lists = row.replace("\\n", "\n").rsplit(" |", 3)
    claims = Claims.from_text(f"1. A compound of formula {opening}{words}.")
    verdicts, last = ("covered", "not_covered", "undetermined"), claims.numbers[-1]
    expected = {smiles: verdict for listed, verdict in zip(lists, verdicts, strict=True) for smiles in listed.split()}
    found = {smiles: next(claims.match("", Chem.MolFromSmiles(core + smiles), last)).verdict for smiles in expected}
    assert found == expected, claims.claim(last).unparsed


@pytest.mark.parametrize("row", rows("definitions.txt"), ids=lambda row: row[:50])
def test_a_definition(row):
    check("{*NC(=O)c1ccccc1 |$R1$|} wherein R1 is ", row, core="c9ccccc9C(=O)N")


@pytest.mark.parametrize("row", rows("formulas.txt"), ids=lambda row: row.partition("} ")[2][:50])
def test_a_formula(row):
    check("", row)
