import time
from random import Random

import pytest
from rdkit import Chem

from chemextract.reactions import substances
from chemextract.reactions.conditions import read_details, read_steps, yield_in
from chemextract.reactions.keys import keys_in
from chemextract.reactions.substances import structure_of
from training.render.sentences import scheme_text


def nothing(_):
    return None


def names(found):
    return [substance.name for substance in found]


def test_conditions_become_fields():
    text = "Pd(OAc)2 (5 mol%), K2CO3 (2.0 equiv)\n1,4-dioxane/H2O, 80 °C, 12 h\n85%, 94% ee, >20:1 dr"
    details = read_details(text, nothing)
    assert [(s.name, s.amount) for s in details.catalysts] == [("Pd(OAc)2", "5 mol%")]
    assert [(s.name, s.amount) for s in details.reagents] == [("K2CO3", "2.0 equiv")]
    assert [s.smiles for s in details.solvents] == ["C1COCCO1", "O"]
    assert (details.temperature, details.time, details.ee_percent, details.dr) == ("80 °C", "12 h", 94, ">20:1")
    assert details.other == []
    assert yield_in(text) == 85


@pytest.mark.parametrize(
    ("text", "temperature"),
    [
        ("THF, −78 °C to rt", "-78 °C to rt"),
        ("DMF, 100 oC", "100 oC"),
        ("EtOH, reflux", "reflux"),
        ("0-5 °C", "0-5 °C"),
    ],
)
def test_temperatures(text, temperature):
    assert read_details(text, nothing).temperature == temperature


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("85% yield", 85),
        ("3a, 72%, 99% ee", 72),
        (">95% (93%)", 93),
        ("quant.", 100),
        ("H2, 10% Pd/C, MeOH", None),
        ("CuI (10 mol %)", None),
        ("CuI (5%), DMF", None),
        ("La(OTf)3 (76%)", 76),
        ("45-80%", None),
        ("1. NaBH4, 95%. 2. Tf2O, 80%", None),
        ("98% ee", None),
        ("37% HCl", None),
        ("20% piperidine, DMF", None),
    ],
)
def test_a_yield_is_given_only_where_one_is_meant(text, expected):
    assert yield_in(text) == expected


def test_numbered_steps():
    steps = read_steps("1) n-BuLi, THF, -78 °C\n2) MeI (1.2 equiv), rt", nothing)
    assert [(names(step.reagents), step.temperature) for step in steps] == [(["n-BuLi"], "-78 °C"), (["MeI"], "rt")]
    assert steps[1].reagents[0].smiles == "CI"
    assert read_steps("Pd(OAc)2 (1:1), toluene", nothing) == []


def test_a_compound_number_among_the_conditions_is_resolved():
    assert read_details("6 (1.0 eq.), PhMe", {"6": "Nc1ccccc1"}.get).reagents[0].smiles == "Nc1ccccc1"


@pytest.mark.parametrize("acronym", ["BHA", "SMC", "NHC", "CSA", "PPA", "BOP", "Base", "L1", "SPhos2", "Ar", "No"])
def test_an_unknown_acronym_is_not_read_as_a_formula(acronym):
    assert substances.structure_of(acronym) is None


def test_every_known_reagent_has_a_neutral_structure():
    for name, (_, smiles) in substances._known().items():
        assert not smiles or Chem.GetFormalCharge(Chem.MolFromSmiles(smiles)) == 0, name


@pytest.mark.parametrize(
    ("text", "keys"),
    [("(a)", ["a"]), ("a-c", ["a", "b", "c"]), ("i, ii", ["i", "ii"]), ("b\n85%", ["b"]), ("base", []), ("rt", [])],
)
def test_keys(text, keys):
    assert keys_in(text) == keys


def test_any_text_is_read_quickly_and_names_only_what_it_holds():
    rng = Random(5)
    for _ in range(300):
        text = "\n".join(scheme_text(rng).translate(str.maketrans("", "", "_^~")) for _ in range(rng.randint(1, 4)))
        text = "".join(char * rng.choice((0, 2, 40)) if rng.random() < 0.02 else char for char in text)
        began = time.process_time()
        details, value = read_details(text, nothing), yield_in(text)
        read_steps(text, nothing)
        assert time.process_time() - began < 2, text
        assert value is None or 0 <= value <= 100
        assert all(
            set(name) - set(" -") <= set(text) | set("·Δ°") for name in names(details.reagents + details.solvents)
        )


@pytest.mark.parametrize(("name", "smiles"), [("MeI", "CI"), ("Mel", "CI"), ("Kl", "[I-].[K+]"), ("HCI", "Cl")])
def test_a_capital_i_and_a_small_l_are_told_apart_by_the_name(name, smiles):
    assert structure_of(name) == smiles
