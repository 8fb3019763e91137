from random import Random

import pytest
from rdkit import Chem

from chemextract.reactions.examples import values_in
from chemextract.reactions.templates import filled

AMIDE, ACID = "*C(=O)N* |$R1;;;;R2$|", "*C(=O)O |$R1$|"
ANY_POSITION = "**.O=Cc1ccccc1 |$R;;;;;;;;;$,m:1:5.6.7.8.9|"
ALCOHOL = "**.OCc1ccccc1 |$R;;;;;;;;;$,m:1:5.6.7.8.9|"


@pytest.mark.parametrize(
    ("template", "values", "expected"),
    [
        (AMIDE, {"R1": "4-ClC6H4", "R2": "H"}, "NC(=O)c1ccc(Cl)cc1"),
        (AMIDE, {"R1": "vinyl", "R2": "Cy"}, "C=CC(=O)NC1CCCCC1"),
        (ACID, {"R1": "3-chloro-2-methylphenyl"}, "OC(=O)c1cccc(Cl)c1C"),
        (ACID, {"R1": "2-F-4-ClC6H3"}, "OC(=O)c1ccc(Cl)cc1F"),
        (ACID, {"R1": "3,5-bis(trifluoromethyl)phenyl"}, "OC(=O)c1cc(C(F)(F)F)cc(C(F)(F)F)c1"),
        ("C1C*CCN1 |$;;X$|", {"X": "O"}, "C1COCCN1"),
        ("*[H] |$Ar$|", {"Ar": "Ph"}, "c1ccccc1"),
        (ANY_POSITION, {"R": "3,5-(CF3)2"}, "O=Cc1cc(C(F)(F)F)cc(C(F)(F)F)c1"),
        (ANY_POSITION, {"R": "2-F-4-Cl"}, "O=Cc1ccc(Cl)cc1F"),
        (ANY_POSITION, {"R": "H"}, "O=Cc1ccccc1"),
    ],
)
def test_filling_in(template, values, expected):
    assert filled(template, values) == Chem.CanonSmiles(expected)


@pytest.mark.parametrize(
    ("template", "value"),
    [(ANY_POSITION, "Me"), ("**.c1ccc2[nH]ccc2c1 |$R$,m:1:2.3.4.10|", "5-Br"), ("*CO |$R$|", "see text")],
)
def test_a_value_whose_place_or_meaning_is_unknown_is_not_guessed(template, value):
    assert filled(template, {"R": value}) is None


def test_a_ring_position_carries_over_to_the_reactant():
    assert filled(ANY_POSITION, values_in(ALCOHOL, "OCc1cccc(Br)c1")) == "O=Cc1cccc(Br)c1"


@pytest.mark.parametrize("other", ["CC(=O)OC", "CC(=O)N(C)C", "O=C1CCCN1", "CC(=O)NC.Cl"])
def test_what_is_no_example_has_no_values(other):
    assert values_in(AMIDE, other) is None


def test_values_found_in_an_example_rebuild_it_with_its_stereochemistry():
    rng = Random(3)
    groups = ["C", "[C@H](C)c1ccccc1", "[C@@H](N)CO", "C/C=C/C", "C/C=C\\Cl", "c1ccncc1", "c1cc[nH]c1", "C[N+](C)(C)C"]
    for _ in range(40):
        acyl, amine = rng.choices(groups, k=2)
        example = Chem.CanonSmiles(f"O=C({acyl})N{amine}")
        values = values_in(AMIDE, example)
        assert filled(AMIDE, values) == example
        assert filled(ACID, values) == Chem.CanonSmiles(f"O=C({acyl})O")
