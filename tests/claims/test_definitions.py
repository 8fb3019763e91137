"""Definitions in many drafters' styles, written for this test."""

from pathlib import Path

import pytest
from rdkit import Chem

from chemextract.claims.claim_set import Claims

LINES = Path(__file__).with_name("definitions.txt").read_text(encoding="utf-8").splitlines()
ROWS = [line for line in LINES if not line.startswith("#")]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[:50])
def test_a_definition(row):
    definition, *groups = row.rsplit(" |", 3)
    claims = Claims.from_text(f"1. A compound of formula {{*NC(=O)c1ccccc1 |$R1$|}} wherein R1 is {definition}.")
    verdicts = ("covered", "not_covered", "undetermined")
    expected = {group: verdict for listed, verdict in zip(groups, verdicts, strict=True) for group in listed.split()}
    found = {group: next(claims.match("", Chem.MolFromSmiles(f"c9ccccc9C(=O)N{group}"))).verdict for group in expected}
    assert found == expected, claims.claim(1).unparsed
