import json
from pathlib import Path
from random import Random

import pymupdf
import pytest
from rdkit import Chem

import chemextract
from chemextract import InputError, NotationError, UnfinishedError
from chemextract.claims.claim_set import Claims
from chemextract.claims.molecules import molecules_in
from training.render.molecule import Depiction
from training.render.skeleton import lay_out
from training.render.sketch import Sketch
from training.render.style import Style

TEXT = (
    "1. A compound of formula {*NC(=O)c1ccccc1 |$R1$|} wherein R1 is C1–C3 alkyl or —OH.\n2. The compound "
    "of claim 1, wherein R1 is methyl."
)


def verdicts(claims, smiles):
    return [match.verdict for match in claims.match(smiles, chemextract.read_molecule(smiles))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "claims.txt").write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    assert chemextract.read_claims(tmp_path / "claims.txt").saved == Claims.from_text(TEXT).saved


def test_saved_claims_can_be_corrected_and_handed_back():
    saved = Claims.from_text(TEXT).saved.model_dump()
    assert verdicts(Claims.from_json(json.dumps(saved)), "ClNC(=O)c1ccccc1") == ["not_covered"] * 2
    saved["claims"][0]["variables"]["R1"]["text"] = "methyl or halogen"
    assert verdicts(Claims.from_json(json.dumps(saved)), "ClNC(=O)c1ccccc1") == ["covered", "not_covered"]


def test_the_first_format_version_still_opens():
    claims = chemextract.read_claims(Path(__file__).with_name("claims-version-1.json"))
    assert verdicts(claims, "CCNC(=O)c1ccccc1") == ["covered", "not_covered"]


@pytest.mark.parametrize(
    ("edit", "field"),
    [
        ({"core": "C1CC"}, "claims.0.core"),
        ({"varaibles": {}}, "claims.0.varaibles"),
        ({"depends_on": [2]}, "claims.0.depends_on"),
        ({"variables": {"R1": {"text": "mehtyl"}}}, "claims.0.variables.R1"),
    ],
)
def test_a_wrong_edit_names_the_field(edit, field):
    saved = Claims.from_text(TEXT).saved.model_dump()
    saved["claims"][0] |= edit
    with pytest.raises(InputError, match=field):
        Claims.from_json(json.dumps(saved))


@pytest.fixture
def patent(tmp_path):
    document = pymupdf.open()
    document.new_page().insert_text((72, 100), 'The term "alkyl" means a saturated chain, which may be substituted.')
    page = document.new_page()
    page.insert_text((72, 100), "What is claimed is:\n1. A compound of formula (I)")
    sketch = Sketch()
    sketch.add(
        Depiction(lay_out(Chem.MolFromSmiles("*Oc1ccc(Cl)cc1 |$R1$|")), Style(), Random(0)).sketch, 18, (250, 190)
    )
    sketch.to_pdf(page)
    page.insert_text((72, 280), "wherein R1 is alkyl or")
    document.new_page().insert_text((72, 100), "cyclopropyl.\n2. The compound of claim 1, wherein R1 is methyl.")
    document.save(tmp_path / "patent.pdf")
    return tmp_path / "patent.pdf"


def test_claims_are_found_in_a_pdf_across_pages_with_the_drawing_in_place(patent):
    claims = chemextract.read_claims(patent)
    assert [claim.pages for claim in claims.saved.claims] == [[2, 3], [3]]
    assert verdicts(claims, "C1CC1Oc1ccc(Cl)cc1") == ["covered", "not_covered"]


def test_a_drawing_that_could_not_be_read_keeps_its_place_in_the_claim(patent, monkeypatch):
    monkeypatch.setattr("chemextract.pages.drawings._read_apart", lambda page, box: [])
    assert chemextract.read_claims(patent).claim(1).doubts == ["a drawing is missing or could not be read"]
    assert "could not be read" in chemextract.parse(patent, [2]).pages[0].warnings[0]


def test_a_term_that_the_description_broadens_does_not_clear_a_molecule(patent):
    match = next(chemextract.read_claims(patent).match("", chemextract.read_molecule("FCCOc1ccc(Cl)cc1")))
    assert match.verdict == "undetermined"
    assert "may be substituted" in match.reason


def test_a_reading_that_runs_out_of_time_goes_on_from_the_cache(patent):
    with pytest.raises(UnfinishedError):
        chemextract.read_claims(patent, seconds=-1)
    whole = chemextract.read_claims(patent)
    assert chemextract.read_claims(patent, seconds=-1).saved == whole.saved


@pytest.mark.parametrize(
    "text",
    [
        "CCO",
        " OCC\n",
        "InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3",
        "ethanol",
        "*O<sep><a>0:Et</a>",
        Chem.MolToMolBlock(Chem.MolFromSmiles("CCO")),
    ],
)
def test_a_molecule_in_any_notation(text):
    assert Chem.MolToSmiles(chemextract.read_molecule(text)) == "CCO"


@pytest.mark.parametrize("text", ["", "C1CC", "*CC", "CC O"])
def test_what_is_no_definite_molecule_is_refused(text):
    with pytest.raises(NotationError):
        chemextract.read_molecule(text)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.smi", "SMILES name\nCCO ethanol\n\nCCN\tamine\n"),
        ("list.csv", '\ufeffid,"Canonical SMILES"\r\n"a, b",CCO\r\n2, CCN\r\n,\r\n'),
        ("list.csv", "Name;Smiles\nÄthanol;CCO\nAmin;CCN\n"),
        ("list.csv", "CCO\nCCN\n"),
        ("list.csv", "Compounds made in March\n\nid,SMILES\n1,CCO\n2,CCN\n"),
        ("list.sdf", "".join(Chem.MolToMolBlock(Chem.MolFromSmiles(smiles)) + "$$$$\n" for smiles in ("CCO", "CCN"))),
    ],
)
def test_lists_of_molecules_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert [Chem.MolToSmiles(chemextract.read_molecule(text)) for _, text in molecules_in(tmp_path / name)] == [
        "CCO",
        "CCN",
    ]


def test_no_break_spaces_change_nothing():
    assert verdicts(Claims.from_text(TEXT.replace(" ", "\u00a0")), "CCNC(=O)c1ccccc1") == ["covered", "not_covered"]


def test_json_copied_from_a_chat_opens_and_json_with_a_comment_says_what_is_wrong(tmp_path):
    saved = Claims.from_text(TEXT).saved
    (tmp_path / "fenced.json").write_text(f"```json\n{saved.model_dump_json()}\n```\n", encoding="utf-8")
    (tmp_path / "remark.json").write_text(f"// checked\n{saved.model_dump_json()}", encoding="utf-8")
    assert chemextract.read_claims(tmp_path / "fenced.json").saved == saved
    with pytest.raises(InputError, match="Invalid JSON.*line 1"):
        chemextract.read_claims(tmp_path / "remark.json")
