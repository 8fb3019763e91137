"""Each construct of claim language, in claims written for these tests."""

import pytest
from rdkit import Chem

from chemextract import read_molecule
from chemextract.claims.claim_set import Claims

BENZAMIDE = "{*NC(=O)c1ccccc1 |$R1$|}"
YES, NO, OPEN = "covered", "not_covered", "undetermined"


def match(text, molecule, claim=None):
    claims = Claims.from_text(text)
    return next(claims.match(molecule, read_molecule(molecule), claim or claims.numbers[-1]))


def check(text, cases):
    claims = Claims.from_text(text)
    verdicts = {
        smiles: next(claims.match(smiles, read_molecule(smiles), claims.numbers[-1])).verdict for smiles in cases
    }
    assert verdicts == cases


def test_every_mapping_of_the_core_is_tried():
    text = "1. A compound of formula {Oc1c(*)cccc1* |$;;;R2;;;;;R3$|} wherein R2 is Cl; and R3 is methyl."
    check(text, {"Cc1cccc(Cl)c1O": YES, "Clc1cccc(C)c1O": YES, "Clc1cccc(Cl)c1O": NO})


def test_variable_ring_atoms():
    text = "1. A compound of formula {OC1=CC=*C=C1 |$;;;;X$|} wherein X is N or CR5; and R5 is H or F."
    check(
        text,
        {
            "Oc1ccncc1": YES,
            "Oc1ccccc1": YES,
            "Oc1ccc(F)cc1": YES,
            "Oc1ccc(Cl)cc1": NO,
            "Oc1cccnc1": NO,
            "OC1CCNCC1": NO,
        },
    )


def test_a_linker_runs_either_way_and_may_be_a_bond():
    text = "1. A compound of formula {c1ccccc1*C1CC1 |$;;;;;;L$|} wherein L is a bond, -C(O)NH- or C1-2 alkylene."
    ends = {"": YES, "C(=O)N": YES, "NC(=O)": YES, "CC": YES, "CCC": NO, "O": NO}
    check(text, {f"c1ccccc1{link}C1CC1": verdict for link, verdict in ends.items()})


def test_repeats_in_chains_and_rings_count_from_zero():
    text = (
        "1. A compound of formula {OCCN1CCCC1 |Sg:n:2:n:ht,Sg:n:5:m:ht|} wherein n is an integer from 0 to "
        "2; and m is 1 or 2."
    )
    check(text, {"OCN1CCCC1": YES, "OCCCN1CCCCC1": YES, "OCCCCN1CCCC1": NO, "OCCN1CCC1": NO})


def test_floating_substituents_are_counted():
    text = (
        "1. A compound of formula {Nc1ccccc1.** |$;;;;;;;;R$,m:7:1.2.3.4.5.6,Sg:n:8:p:ht|} wherein each R "
        "is halo; and p is 1 or 2."
    )
    check(text, {"Nc1ccccc1F": YES, "Nc1cc(Cl)ccc1F": YES, "Nc1ccccc1": NO, "Nc1c(F)cc(F)cc1F": NO})


def test_an_abstract_ring():
    text = "1. A compound of formula {OC(=O)*N |$;;;A$|} wherein ring A is phenyl or 6-membered heteroaryl."
    check(text, {"OC(=O)c1ccc(N)cc1": YES, "OC(=O)c1cccc(N)n1": YES, "OC(=O)C1CCC(N)CC1": NO})


def test_a_single_or_double_bond():
    check(
        "1. A compound of formula {*C~CC(=O)O |$R$|} wherein R is phenyl.",
        {"c1ccccc1CCC(=O)O": YES, "c1ccccc1C=CC(=O)O": YES, "c1ccccc1C#CC(=O)O": NO},
    )


def test_a_single_or_double_bond_that_the_formula_does_not_show_is_not_ruled_out():
    text = (
        "1. A compound of formula {*C=CC(=O)O |$R$|} wherein ---- represents a single or double bond; and R is phenyl."
    )
    check(text, {"c1ccccc1C=CC(=O)O": YES, "c1ccccc1CCC(=O)O": OPEN, "c1ccncc1CCC(=O)O": NO})


def test_variables_that_join():
    text = """1. A compound of formula {*N(*)C(=O)C(*)(*)Cl |$R1;;R2;;;;R3;R4$|} wherein R1 and R2 are each methyl,
    or R1 and R2 together with the nitrogen atom to which they are attached form a 5- or 6-membered heterocycloalkyl;
    R3 and R4 are H, or R3 and R4 together form oxo."""
    check(text, {"CN(C)C(=O)CCl": YES, "C1CCCN1C(=O)CCl": YES, "C1CCN1C(=O)CCl": NO, "CN(C)C(=O)C(=O)Cl": YES})


@pytest.mark.parametrize(
    ("proviso", "verdicts"),
    [
        ("provided that when X is N, R2 is not H", [NO, YES, YES, YES]),
        ("with the proviso that R1 and R2 are not both H", [NO, YES, NO, YES]),
        ("wherein at least one of R1 and R2 is F", [NO, YES, NO, YES]),
        ("provided that no more than one of R1 and R2 is H", [NO, YES, NO, YES]),
        ("provided that the compound is not 4-hydroxypyridine", [NO, YES, YES, YES]),
        ("provided that the compound melts above room temperature", [OPEN] * 4),
    ],
)
def test_provisos(proviso, verdicts):
    text = (
        f"1. A compound of formula {{OC1=C(*)C=*C=C1* |$;;;R1;;X;;;R2$|}} wherein X is N or CH; R1 and R2 "
        f"are independently H or F; {proviso}."
    )
    check(text, dict(zip(["Oc1ccncc1", "Oc1c(F)cncc1", "Oc1ccccc1", "Oc1c(F)cccc1"], verdicts, strict=True)))


@pytest.mark.parametrize(
    ("forms", "verdict"),
    [("", OPEN), (", or a pharmaceutically acceptable salt, tautomer or isotopologue thereof,", YES)],
)
def test_other_forms_are_covered_only_if_the_claim_names_them(forms, verdict):
    text = f"1. A compound of formula {{*c1cccc(O)n1 |$R$|}}{forms} wherein R is methyl."
    check(
        text,
        dict.fromkeys(["Cc1cccc(O)[nH+]1.[Cl-]", "Cc1cccc(=O)[nH]1", "[2H]Cc1cccc(O)n1"], verdict)
        | {"CCc1cccc(O)n1.Cl": NO},
    )


def test_stereochemistry_that_the_formula_fixes():
    text = "1. A compound of formula {*[C@H](N)C(=O)O |$R$|} wherein R is ethyl."
    check(text, {"CC[C@H](N)C(=O)O": YES, "N[C@@H](CC)C(=O)O": YES, "CC[C@@H](N)C(=O)O": NO, "CCC(N)C(=O)O": OPEN})


def test_a_dependent_claim_has_its_own_limits_and_its_parents():
    text = f"""1. A compound of formula {BENZAMIDE} wherein R1 is C1-3 alkyl or phenyl.
2. (canceled)
3. The compound of claim 1, wherein R1 is alkyl.
4. A method of treating pain, comprising administering the compound of claim 3."""
    assert Claims.from_text(text).numbers == [1, 3, 4]
    check(text, {"CCNC(=O)c1ccccc1": YES, "CCCCNC(=O)c1ccccc1": NO, "c1ccccc1NC(=O)c1ccccc1": NO})


def test_a_list_of_named_and_drawn_compounds():
    text = (
        f"1. A compound of formula {BENZAMIDE} wherein R1 is alkyl.\n2. The compound of claim 1, selected "
        f"from N-(2-methylpropyl)benzamide and {{CNC(=O)c1ccccc1}}."
    )
    check(text, {"CC(C)CNC(=O)c1ccccc1": YES, "CNC(=O)c1ccccc1": YES, "CCNC(=O)c1ccccc1": NO})


@pytest.mark.parametrize(
    "text",
    [
        "1. A compound of formula {?} wherein R1 is methyl.",
        "1. A compound of formula {*NC(=O)c1ccccc1 |$R1$| ??0.30} wherein R1 is methyl.",
        f"1. A compound of formula {BENZAMIDE} wherein R1 is methyl; and R7 is H.",
        f"1. Verbindung der Formel {BENZAMIDE} worin R1 Methyl ist.",
        "2. The compound of claim 1, wherein R1 is methyl.",
    ],
    ids=["missing drawing", "doubtful drawing", "variable not in the formula", "German", "missing parent"],
)
def test_a_claim_that_was_not_read_soundly_never_clears_a_molecule(text):
    assert match(text, "CCO").verdict == OPEN


def test_a_count_beyond_what_is_searched_does_not_clear_a_molecule():
    text = "1. A compound of formula {NCO |Sg:n:1:n:ht|} wherein n is 1 to 100."
    check(text, {"N" + "C" * 30 + "O": YES, "N" + "C" * 60 + "O": OPEN, "NCCS": NO})


def test_a_two_ended_substituent_closes_a_ring():
    text = f"1. A compound of formula {BENZAMIDE} wherein R1 is phenyl substituted with methylenedioxy or alkyl."
    check(text, {"c1ccccc1C(=O)Nc1ccc2OCOc2c1": YES, "c1ccccc1C(=O)Nc1ccc2CCCc2c1": NO})


def test_a_formula_with_open_ends_does_not_clear_a_molecule_that_holds_it():
    check("1. A polymer of units {*CC(*)* |$_AP;;;R;_AP$|} wherein R is phenyl.", {"CCC(C)c1ccccc1": OPEN})


def test_a_listed_compound_whose_name_was_not_understood_is_not_cleared():
    text = f"1. A compound of formula {BENZAMIDE} wherein R1 is alkyl.\n"
    text += "2. The compound of claim 1, selected from N-(2-methylpropyl)benzamide and N-ehtylbenzamide."
    check(text, {"CC(C)CNC(=O)c1ccccc1": YES, "CCNC(=O)c1ccccc1": OPEN})


@pytest.mark.parametrize(
    ("words", "verdict"),
    [("having no more than ten carbons", OPEN), ("wherein it contains fluorine", OPEN), ("for use in therapy", YES)],
)
def test_a_limit_that_names_no_variable_is_not_dropped(words, verdict):
    text = f"1. A compound of formula {BENZAMIDE} wherein R1 is alkyl.\n2. The compound of claim 1, {words}."
    check(text, {"CCCCCCNC(=O)c1ccccc1": verdict})


def test_a_saved_claim_with_no_formula_does_not_clear_a_molecule():
    claims = Claims.from_json('{"claims": [{"number": 1}]}')
    assert next(claims.match("CCO", read_molecule("CCO"))).verdict == OPEN


def test_covered_gives_the_assignment():
    result = match(f"1. A compound of formula {BENZAMIDE} wherein R1 is methyl or halogen.", "ClNC(=O)c1ccccc1")
    assert (result.assignment["R1"].value, result.assignment["R1"].by) == ("*Cl", "halogen")


def test_not_covered_names_the_nearest_miss():
    reason = match(f"1. A compound of formula {BENZAMIDE} wherein R1 is C1-6 alkyl.", "CCCCCCCNC(=O)c1ccccc1").reason
    assert reason == 'R1 would be *CCCCCCC; the claim allows "C1-6 alkyl"'


def test_a_search_that_runs_out_of_time_is_undetermined(monkeypatch):
    monkeypatch.setattr("chemextract.claims.verdicts.SEARCH_SECONDS", -1)
    assert match(f"1. A compound of formula {BENZAMIDE} wherein R1 is methyl.", "CNC(=O)c1ccccc1").verdict == OPEN


def test_a_listed_compound_takes_in_its_isomers_but_not_its_deuterated_forms():
    text = "1. A compound selected from {CC(N)c1ccccc1} and {NCc1ccccc1}."
    check(text, {"C[C@H](N)c1ccccc1": YES, "[2H]C([2H])([2H])C(N)c1ccccc1": OPEN, "CCC(N)c1ccccc1": NO})


def test_a_sheet_of_fused_rings_does_not_stall_the_search_for_ring_systems():
    sheet = Chem.RWMol(Chem.MolFromSmiles("NC(=O)c1ccccc1"))
    atoms = {(row, column): sheet.AddAtom(Chem.Atom(6)) for row in range(7) for column in range(14)}
    for (row, column), atom in atoms.items():
        for other in [(row, column + 1)] + [(row + 1, column)] * ((row + column) % 2):
            if other in atoms:
                sheet.AddBond(atom, atoms[other], Chem.BondType.SINGLE)
    sheet.AddBond(0, atoms[3, 7], Chem.BondType.SINGLE)
    result = match(f"1. A compound of formula {BENZAMIDE} wherein R1 is heteroaryl.", Chem.MolToSmiles(sheet))
    assert (result.verdict, result.reason) == (OPEN, "the search ran out of time")
