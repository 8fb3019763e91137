"""Whole claims in several drafters' styles, written for these tests: how they are cut up, and what then holds."""

import pytest
from rdkit import Chem

from chemextract.claims.claim_set import Claims

YES, NO, OPEN = "covered", "not_covered", "undetermined"
PHENOL = "{OC1=C(*)C=CC(Br)=C1* |$;;;R1;;;;;;R2$|}"
BOTH_H, FIRST_F, SECOND_F, BOTH_F = (
    f"Oc1c({a})ccc(Br)c1{b}" for a, b in zip(["[H]", "F"] * 2, ["", "", "F", "F"], strict=True)
)


def verdicts(text, molecules):
    claims = Claims.from_text(text)
    return [next(claims.match("", Chem.MolFromSmiles(smiles), claims.numbers[-1])).verdict for smiles in molecules]


def check(text, cases):
    assert dict(zip(cases, verdicts(text, cases), strict=True)) == cases, Claims.from_text(text).saved.claims[-1]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("wherein R1 and R2, which may be the same or different, each represent H or F", "yyyy"),
        ("in which R1, R2 independently of one another denote hydrogen or fluorine", "yyyy"),
        ("wherein each of R1-R2, at each occurrence, is independently H or F", "yyyy"),
        ("[wherein R1 represents a hydrogen atom, and R2 represents a fluorine atom] or a salt thereof", "nnyn"),
        ("where R1 = H, F; R2 = H", "yynn"),
        ("characterised in that R1 stands for F and R2 stands for H", "nynn"),
        ("wherein R1 is H and R2 is F; or R1 is F and R2 is H", "nyyn"),
        ("wherein one of R1 and R2 is F and the other is H", "nyyn"),
        ("wherein R1 and R2 are H or F, and R1 and R2 are different", "nyyn"),
        ("wherein R1 and R2 are H or F, provided that R1 and R2 are the same", "ynny"),
        ("wherein R1 and R2 are H or F, provided that one of R1 and R2 is F", "nyy?"),
        ("wherein R1 and R2 are H or F, provided that R1 and R2 are not H", "n??y"),
        ("wherein R1 and R2 are H or F; provided that R1 and R2 cannot be H at the same time", "nyyy"),
        ("wherein R1 and R2 are H or F; provided that neither R1 nor R2 is H", "nnny"),
        ("wherein R1 and R2 are H or F; provided that R1 is H unless R2 is F", "ynyy"),
        (
            "wherein R1 and R2 are H or F; with the provisos that: (a) if R1 is H then R2 is F; and (b) R1 is not F",
            "nnyn",
        ),
        ("wherein R1 and R2 are H or F; provided that when R1 is F R2 is F", "ynyy"),
        ("wherein R1 and R2 are H or F; excluding compounds in which R1 is F and R2 is H", "ynyy"),
        ("wherein R1 is H or F; when R1 is H, R2 is F; when R1 is F, R2 is H", "nyyn"),
        ("wherein R1 and R2 are H; when R2 is H, R1 may also be F", "????"),
        ("wherein R1 and R2 are H or F, for use in the treatment of pain", "yyyy"),
        ("wherein R1 and R2 are H or F, and its pharmaceutically acceptable salts", "yyyy"),
    ],
)
def test_statements_about_two_variables(words, expected):
    found = verdicts(f"1. A compound of formula (I) {PHENOL} {words}.", [BOTH_H, FIRST_F, SECOND_F, BOTH_F])
    assert found == [{"y": YES, "n": NO, "?": OPEN}[letter] for letter in expected]


@pytest.mark.parametrize(
    ("opening", "closing", "verdict"),
    [
        ("A compound of the general formula (I):", "(I)", YES),
        ("A substituted phenol derivative represented by formula 1a", "or a salt thereof,", YES),
        ("A method of treating pain, comprising administering a compound of formula", "to a patient,", YES),
        ("A herbicidal composition comprising 1 to 5% of a compound having the structure", "", YES),
        ("A compound having a molecular weight below 150 and the formula", "", OPEN),
        ("A deuterated compound of formula", "", OPEN),
        ("A compound of formula", "in the (S) configuration,", OPEN),
        ("A compound of formula", "having at most one halogen,", OPEN),
        ("A hydrochloride salt of a compound of formula", "", OPEN),
        ("A method of treating pain with a compound of formula", "that has at most one halogen atom,", OPEN),
    ],
)
def test_a_limit_in_the_preamble_is_not_dropped(opening, closing, verdict):
    text = f"1. {opening} {PHENOL} {closing} wherein R1 and R2 are F."
    assert verdicts(text, [BOTH_F, BOTH_H]) == [verdict, NO]


def test_a_sum_of_counts():
    text = (
        "1. A compound of formula {OC1CNC1 |Sg:n:2:m:ht,Sg:n:4:n:ht|} wherein m and n are each 1, 2 or 3, and m+n "
        "is 3 or 4."
    )
    check(text, {"OC1CNC1": NO, "OC1CCNC1": YES, "OC1CCNCC1": YES, "OC1CCCNCC1": NO})


@pytest.mark.parametrize("link", ["-SO2-", "-S(O)2-", "-S(=O)2-", "sulfonyl"])
def test_a_sulfonyl_linker_is_no_sulfinate(link):
    text = f"1. A compound of formula {{c1ccccc1*C1CC1 |$;;;;;;L$|}} wherein L is {link}."
    check(text, {"c1ccccc1S(=O)(=O)C1CC1": YES, "c1ccccc1S(=O)OC1CC1": NO})


@pytest.mark.parametrize("formula", ["{OC(=O)*.** |$;;;A;;R$,m:4:3,Sg:n:5:n:ht|}", "{OC(=O)** |$;;;A;R$,Sg:n:4:n:ht|}"])
def test_substituents_on_an_abstract_ring(formula):
    text = (
        f"1. A compound of formula {formula} wherein Ring A is phenyl or pyridin-2-yl; each R is F or methyl; and n "
        "is 0 to 3."
    )
    inside = ["OC(=O)c1ccccc1", "OC(=O)c1c(F)cc(C)cc1F", "OC(=O)c1ccc(F)cn1"]
    outside = ["OC(=O)c1c(F)c(F)c(F)cc1F", "OC(=O)c1ccc(Cl)cc1", "OC(=O)c1ccc(F)nc1", "OC(=O)c1ccc(CC)cc1"]
    check(text, dict.fromkeys(inside, YES) | dict.fromkeys(outside, NO))


def test_a_variable_that_puts_several_atoms_into_a_ring():
    text = (
        "1. A compound of formula {ON1CC*C1 |$;;;;X$|} wherein X is O, -CH2O-, -C(O)NR1- or C2-3 alkylene; R1 "
        "is methyl."
    )
    inside = ["ON1CCOC1", "ON1CCOCC1", "ON1CCCOC1", "ON1CCN(C)C(=O)C1", "ON1CCCCCC1"]
    check(text, dict.fromkeys(inside, YES) | {"ON1CCSCC1": NO, "ON1CCCC1": NO, "ON1CCCCCCC1": NO})


def test_variables_within_ring_variables_join():
    text = """1. A compound of formula {OC1=CC=**=C1 |$;;;;X1;X2$|} wherein X1 is N or CR1; X2 is N or CR2;
    R1 and R2 are H, or R1 and R2 together with the atoms to which they are attached form a 5-membered heterocycle."""
    check(text, {"Oc1ccc2OCOc2c1": YES, "Oc1ccncc1": YES, "Oc1ccc2CCCc2c1": NO, "Oc1ccc2ncccc2c1": NO})


def test_a_join_across_a_linker_leaves_open_only_molecules_with_a_ring_there():
    text = """1. A compound of formula {*N(Cl)*C(*)Br |$R1;;;L;;R2$|} wherein L is CH2; R1 and R2 are methyl,
    or R1 and R2 are joined to form a ring."""
    check(text, {"CN(Cl)CC(C)Br": YES, "CCN(Cl)CC(C)Br": NO, "C1N(Cl)CC(C1)Br": OPEN})


@pytest.mark.parametrize(
    ("where", "expected"), [("on the same carbon", [YES, NO]), ("on adjacent carbon atoms", [NO, YES])]
)
def test_a_join_keeps_to_the_atoms_that_it_names(where, expected):
    text = f"""1. A compound of formula {{ON1CCCC1.** |$;;;;;;;R$,m:6:2.3.4.5,Sg:n:7:n:ht|}} wherein n is 0 to 2;
    R is F, or two R {where} are taken together to form a cyclopropyl ring."""
    assert verdicts(text, ["ON1CCC2(CC2)C1", "ON1CC2CC2C1"]) == expected


def test_a_named_ring_that_variables_form_may_be_fused_to_an_aromatic_one():
    text = "1. A compound of formula {OC1=CC=C(*)C(*)=C1 |$;;;;;R1;;R2$|} wherein R1 and R2 together form cyclopentane."
    check(text, {"Oc1ccc2CCCc2c1": YES, "Oc1ccc2CCCCc2c1": NO})


def test_a_clause_goes_to_the_variables_that_it_names():
    text = f"""1. A compound of formula {PHENOL} wherein R1 is alkyl; and R2 is alkyl;
    wherein the alkyl of R1 is optionally substituted with F."""
    check(text, {"Oc1c(CF)ccc(Br)c1C": YES, "Oc1c(C)ccc(Br)c1CF": NO})


def test_a_clause_within_one_definition_stays_there():
    text = f"""1. A compound of formula {PHENOL} wherein R1 is alkyl; wherein each alkyl is optionally substituted
    with F; and R2 is alkyl."""
    check(text, {"Oc1c(CF)ccc(Br)c1C": YES, "Oc1c(C)ccc(Br)c1CF": NO})


def test_a_dependent_claim_that_leaves_the_rest_as_before():
    text = f"""1. (Original) A compound of formula {PHENOL} wherein R1 and R2 are H or F.
2. (Currently Amended) A compound as set forth in claim 1, wherein R1 is F and R2 is as defined in claim 1."""
    assert verdicts(text, [BOTH_H, FIRST_F, BOTH_F]) == [NO, YES, YES]


def test_names_with_braces_and_stray_spaces_are_listed_compounds():
    text = f"""1. A compound of formula {PHENOL} wherein R1 is H; and R2 is alkoxy or alkylamino.
2. The compound of claim 1, which is:
1) 3-bromo-2-{{[(2S)-butan-2-yl] amino}}phenol;
2) 3-bromo-2- methoxyphenol; or
3) 3-bromo-2-ehtoxyphenol, or a salt thereof."""
    check(text, {"Oc1cccc(Br)c1N[C@@H](C)CC": YES, "Oc1cccc(Br)c1OC": YES, "Oc1cccc(Br)c1OCC": OPEN, "CCO": NO})


def test_prodrugs_leave_open_only_what_would_give_a_claimed_compound():
    text = "1. A compound of formula {OCC(=O)N* |$;;;;;R$|} or a prodrug or N-oxide thereof, wherein R is pyridyl."
    cases = {"CC(=O)OCC(=O)Nc1ccncc1": OPEN, "OCC(=O)Nc1cc[n+]([O-])cc1": OPEN, "OP(O)(=O)OCOCC(=O)Nc1ccncc1": OPEN}
    check(text, cases | {"OCC(=O)Nc1ccccc1": NO, "CC(=O)OCC(=O)Nc1ccccc1": NO})


def test_double_bond_geometry_that_the_formula_fixes():
    text = "1. A compound of formula {*/C=C/C(=O)O |$R$|} wherein R is ethyl."
    check(text, {"CC/C=C/C(=O)O": YES, "OC(=O)\\C=C\\CC": YES, "CC/C=C\\C(=O)O": NO, "CCC=CC(=O)O": OPEN})
    check("§1§\n" + text, {"CC/C=C/C(=O)O": YES, "CC/C=C\\C(=O)O": OPEN})  # a drawing must show some geometry


@pytest.mark.parametrize(("next_number", "doubted"), [(4, False), (7, True)])
def test_claims_whose_numbers_were_lost_are_counted(next_number, doubted):
    claims = Claims.from_text(
        f"1. A compound of formula {PHENOL} wherein R1 and R2 are H or F. The compound or salt of claim 1, wherein R1 "
        f"is F. The compound of claim 2, wherein R2 is F.\n{next_number}. The compound of claim 1, wherein R1 is H."
    )
    assert claims.numbers == [1, 2, 3, next_number]
    assert next(claims.match("", Chem.MolFromSmiles(BOTH_F), 3)).verdict == (OPEN if doubted else YES)


def test_a_dependent_claim_may_narrow_a_class_without_naming_its_variable():
    text = f"""1. A compound of formula {PHENOL} wherein R1 is F or heteroaryl; and R2 is H.
2. The compound of claim 1, wherein the heteroaryl is furyl or pyridyl."""
    check(text, {"Oc1c(-c2ccco2)ccc(Br)c1": YES, "Oc1c(-c2cccs2)ccc(Br)c1": NO, FIRST_F: OPEN})


def test_a_dependent_claim_says_what_its_parents_bare_substituted_allows():
    text = f"""1. A compound of formula {PHENOL} wherein R1 is optionally substituted alkyl; and R2 is H.
2. The compound of claim 1, wherein R1 is -CH2SCH3."""
    check(text, {"Oc1c(CSC)ccc(Br)c1": YES, "Oc1c(CSCC)ccc(Br)c1": NO})


@pytest.mark.parametrize("link", ["-(CH2)n-; and n is 0 or 1", "-X-(CH2)0-1-; and X is a bond", "C0-1 alkylene"])
def test_a_linker_of_no_units_is_a_bond(link):
    text = f"1. A compound of formula {{c1ccccc1*C1CC1 |$;;;;;;L$|}} wherein L is {link}."
    check(text, {"c1ccccc1C1CC1": YES, "c1ccccc1CC1CC1": YES, "c1ccccc1CCC1CC1": NO})
