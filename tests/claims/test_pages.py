"""From the lines on a patent's pages to its claims."""

import json
import shutil
from importlib.resources import files

import pytest
from rdkit import Chem

from chemextract.claims.claim_set import Claims
from chemextract.claims.corroboration import corroborated
from chemextract.claims.defined_terms import defined_terms
from chemextract.claims.finding import claims_text
from chemextract.claims.layout import text_of
from chemextract.claims.page_cache import PageCache
from chemextract.claims.patent import mended
from chemextract.claims.spelling import unbroken
from chemextract.documents import Word
from chemextract.results import Molecule

AMIDE = "{*NC(=O)c1ccccc1 |$R1$|}"


def line(text, x, y, width=215):
    return Word(text, (x, y, x + width, y + 10), 0)


def drawing(cxsmiles, box, confidence=0.95):
    return Molecule.model_construct(bbox=box, cxsmiles=cxsmiles, confidence=confidence)


def verdicts(claims, *molecules):
    return [next(claims.match("", Chem.MolFromSmiles(smiles), 1)).verdict for smiles in molecules]


def test_two_columns_under_a_wide_table_are_read_in_turn():
    table = [line("Example IC50 EC50", 200, 100, 220), line("11.2", 370, 120, 15)]
    left = [line(f"left line of text {k}", 80, 400 + 12 * k) for k in range(3)]
    right = [line(f"right line of text {k}", 315, 400 + 12 * k) for k in range(3)]
    lines = text_of(right + table + left, 612).split("\n")
    assert lines == [word.text for word in table + left + right]


def test_a_hanging_number_stays_with_its_claim():
    words = [line("7.", 150, 94, 8), line("R2 is methyl.", 85, 113, 70), line("The compound, wherein", 188, 94, 320)]
    assert text_of(words, 595) == "7. The compound, wherein\nR2 is methyl."


def test_drawings_in_a_definition_keep_their_place_and_lose_their_captions():
    found = [
        line("R1 is", 80, 100, 30),
        line("-continued", 150, 112, 40),
        drawing("*C1CC1", (90, 125, 140, 165)),
        line("or", 150, 145, 10),
        drawing("*C1CCC1", (170, 125, 220, 165), 0.5),
        line("(Ib)", 270, 122, 14),
        line("wherein n is 1.", 80, 175, 70),
    ]
    assert text_of(found, 612) == "R1 is\n{*C1CC1} or {*C1CCC1 ??0.50}\nwherein n is 1."


def test_the_end_of_a_line_that_was_read_twice_is_kept_once():
    assert (
        text_of([line("groups selected from A", 315, 100), line("1 A", 520, 101, 18)], 612) == "groups selected from A"
    )


def test_a_label_that_the_reading_missed_makes_the_drawing_doubtful():
    assert "??" in text_of([drawing("Oc1ccccc1", (90, 125, 200, 200)), line("R3", 180, 130, 12)], 612)


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("hetero-\naryl", "heteroaryl"),
        ("six-\nmembered", "six-membered"),
        ("C1-\n6 alkyl", "C1-6 alkyl"),
        ("and -\nCONH2", "and -CONH2"),
        ("5-\nor 6-membered", "5-\nor 6-membered"),
        ("substi-\n§8§\ntuted by", "substituted §8§\n by"),
    ],
)
def test_words_cut_by_the_end_of_a_line(broken, whole):
    assert unbroken(broken) == whole


@pytest.mark.parametrize(
    ("seen", "meant"),
    [
        ("substituted byone ortwo diflerent groups", "substituted by one or two different groups"),
        ("cy anomethyl or halo alkyl", "cyanomethyl or halo alkyl"),
        ("Ar is F; Aris rnethyl", "Ar is F; Ar is methyl"),
        ("-C(0)0H, -0-, -S02CH3 or C0-3 alkyl", "-C(O)OH, -O-, -SO2CH3 or C0-3 alkyl"),
        ("Rg, Rh, and R1 are H", "Rg, Rh, and Ri are H"),
        ("Rd, Rc, and Rf are H", "Rd, Re, and Rf are H"),
        ("Ra, Rb and R1 are H", "Ra, Rb and R1 are H"),
        ("Rk, R1 and Rm are H; or R1 and Rm form a ring", "Rk, Rl and Rm are H; or Rl and Rm form a ring"),
        ("X is ORS; R5 is H", "X is OR5; R5 is H"),
        ("X is OR8; Ra is H; Rg is F", "X is OR8; Ra is H; Rg is F"),
        ("X is -(CH2),-OH; n is 2", "X is -(CH2)n-OH; n is 2"),
        ("X is -(CH2),-OH; n is 2; m is 1", "X is -(CH2)?-OH; n is 2; m is 1"),
        ("{*O |$Rl$|} wherein R1 is H", "{*O |$R1$|} wherein R1 is H"),
        ("isoxazolyl or anisyl, for an anorexia", "isoxazolyl or anisyl, for an anorexia"),
    ],
)
def test_slips_of_ocr_are_mended_only_where_one_reading_is_left(seen, meant):
    assert mended(seen) == meant


def test_claims_are_found_before_a_search_report_and_across_pages_of_drawings():
    pages = [
        "1. A compound is sought, as the summary says.",
        "We claim:\n1. Amides of formula {A}.\n2. The amide of claim 1, selected from",
        *["{B}"] * 10,
        "and {C}.\n3. The amide of claim 2, selected from",
        "{D}",
        "and {E}.",
        "INTERNATIONAL SEARCH REPORT Relevant to claim 1",
    ]
    text = claims_text(len(pages), lambda number: pages[number - 1], lambda number: pages[number - 1])
    assert text.startswith("§2§\n1. Amides")
    assert text.endswith("§15§\nand {E}.\n")


def test_chinese_claims_come_first():
    pages = ["摘要", "权利要求书\n1.4-氯苯酚", "权利要求书\n2. 根据权利要求1", "说明书 如权利要求1"]
    text = claims_text(4, lambda number: pages[number - 1], lambda number: pages[number - 1])
    assert Claims.from_text(text).numbers == [1, 2]


@pytest.mark.parametrize(
    ("examples", "verdict"),
    [("{CNC(=O)c1ccccc1} {CCNC(=O)c1ccccc1}", "covered"), ("{CNC(=O)c1ccncc1}", "undetermined")],
)
def test_a_doubtful_formula_is_trusted_once_the_examples_fit_it(examples, verdict):
    claims = Claims.from_text(f"§2§\n1. A compound of formula {AMIDE[:-1]} ??0.60}} wherein R1 is alkyl.")
    checked = Claims(corroborated(claims, lambda number: examples if number == 1 else ""))
    assert verdicts(checked, "CCCNC(=O)c1ccccc1") == [verdict]


def test_a_formula_that_its_own_compounds_contradict_clears_nothing():
    text = (
        f"§1§\n1. A compound of formula {AMIDE} wherein R1 is alkyl.\n2. The compound of claim 1, which is "
        f"{{CNC(=O)Cc1ccccc1}}."
    )
    assert verdicts(Claims(corroborated(Claims.from_text(text), lambda _: "")), "CCNC(=O)Cc1ccccc1") == ["undetermined"]


def test_a_single_or_double_bond_is_found_from_the_listed_compounds():
    text = """§1§\n1. A compound of formula {*C=CC(=O)O |$R$|} wherein ---- represents a single or double bond; and R is
    alkyl.\n2. The compound of claim 1, which is [1] pent-2-enoic acid [2] 4-methylpentanoic acid."""
    checked = Claims(corroborated(Claims.from_text(text), lambda _: ""))
    assert verdicts(checked, "CCCCCC(=O)O") == ["covered"]


@pytest.mark.parametrize(
    ("sentence", "group", "inside", "differs", "outside"),
    [
        ('"Alkyl" means a chain having 1 to 4 carbon atoms.', "alkyl", "CC", "CCCCCC", "C=C"),
        ('"Alkyl" means a chain having 1 to 4 carbon atoms.', "C1-6 alkyl", "CCCCCC", "", "CCCCCCC"),
        ('The term "alkyl" refers to a straight, branched or cyclic group.', "C1-4 alkyl", "CC", "C1CC1", "C1CCCCC1"),
        ('"Alkyl" includes saturated and unsaturated chains.', "alkoxy", "OCC", "OCC=C", "OCF"),
        ('"Aryl" means an aromatic ring, and includes heteroaryl.', "aryl", "c1ccccc1", "c1ccncc1", "C1CCNC1"),
        ('"Heterocyclyl" refers to a non-aromatic ring.', "heterocyclyl", "C1CCOC1", "c1ccco1", "C1CCCC1"),
        ('"Aryl" means an aromatic ring. It may be substituted.', "aryl", "c1ccccc1", "c1ccc(F)cc1", "C"),
    ],
)
def test_where_the_description_differs_from_usage_the_verdict_says_so(sentence, group, inside, differs, outside):
    claims = Claims.from_text(f"1. A compound of formula {AMIDE} wherein R1 is {group}.", defined_terms(sentence))
    claims = Claims.from_json(claims.saved.model_dump_json())
    assert verdicts(claims, *(f"c9ccccc9C(=O)N{rest}" for rest in (inside, outside))) == ["covered", "not_covered"]
    if differs:
        match = next(claims.match("", Chem.MolFromSmiles(f"c9ccccc9C(=O)N{differs}")))
        assert match.verdict == "undetermined"
        assert "description" in match.reason


def test_the_cache_is_keyed_on_every_model(tmp_path, monkeypatch):
    (tmp_path / "patent.pdf").write_bytes(b"a document")
    shutil.copytree(str(files("chemextract.models")), tmp_path / "models", ignore=shutil.ignore_patterns("*.pt"))
    monkeypatch.setenv("CHEMEXTRACT_MODELS", str(tmp_path / "models"))
    folders = [PageCache(tmp_path / "patent.pdf", 1, print).folder]
    for file in (tmp_path / "models").glob("*.onnx"):
        file.write_text(json.dumps("changed"))
        folders.append(PageCache(tmp_path / "patent.pdf", 1, print).folder)
    assert len(set(folders)) == len(folders) > 3


def test_a_doubtful_formula_is_confirmed_by_compounds_that_the_description_defines_differently():
    text = f"§2§\n1. A compound of formula {AMIDE[:-1]} ??0.60}} wherein R1 is heterocyclyl."
    claims = Claims.from_text(text, defined_terms('"Heterocyclyl" refers to a non-aromatic ring.'))
    examples = "{O=C(Nc1ccco1)c1ccccc1} {O=C(Nc1ccccn1)c1ccccc1}"
    checked = Claims(corroborated(claims, lambda number: examples * (number == 1)))
    assert verdicts(checked, "O=C(NC1CCOC1)c1ccccc1", "O=C(Nc1ccco1)c1ccccc1") == ["covered", "undetermined"]
