import csv
import json
from io import BytesIO

import pytest
from chemextract.tools.cli import app
from PIL import Image
from rdkit import Chem
from typer.testing import CliRunner


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


def test_parse_prints_the_documented_json(example_pdf):
    result = run("parse", example_pdf, "--pages", "1", "--format", "json")
    (page,) = json.loads(result.stdout)["pages"]
    assert result.exit_code == 0
    assert (page["number"], page["width"], page["height"]) == (1, 595, 480)
    assert set(page["molecules"][0]) == {
        "id",
        "bbox",
        "label",
        "esmiles",
        "smiles",
        "cxsmiles",
        "confidence",
        "warnings",
    }
    assert page["text"][0]["text"] == "Some familiar analgesics"


def test_parse_prints_for_people_by_default_and_keeps_square_brackets(example_pdf):
    output = run("parse", example_pdf).stdout
    assert "Page 1: 5 molecules" in output
    assert "<a>0:R[1]</a>" in output


def test_one_bad_image_does_not_lose_the_others(drawing, saved, tmp_path):
    result = run("recognize", tmp_path / "gone.png", saved(drawing("Oc1ccccc1")), "--format", "jsonl")
    bad, good = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 1
    assert "does not exist" in bad["error"]
    assert "does not exist" in result.stderr
    assert (good["smiles"], good["error"]) == ("Oc1ccccc1", None)
    assert set(bad) == set(good) == {"source", "esmiles", "smiles", "cxsmiles", "confidence", "warnings", "error"}


def test_finding_nothing_is_not_a_failure(saved):
    result = run("recognize", saved(Image.new("L", (99, 99), 255)))
    assert result.exit_code == 0
    assert "no chemical structure" in result.stdout


def test_a_page_out_of_range_is_an_input_error(example_pdf):
    result = run("parse", example_pdf, "--pages", "1-999999999", "--format", "json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "has 1 page" in result.stderr


@pytest.mark.parametrize("option", [("--pages", "7-3"), ("--pages", "one"), ("--pages", ""), ("--format", "xml")])
def test_wrong_usage_exits_with_2(example_pdf, option):
    assert run("parse", example_pdf, *option).exit_code == 2


def test_the_server_will_not_default_to_the_whole_disk(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path.anchor)
    result = run("serve")
    assert result.exit_code == 2
    assert "whole disk" in result.stderr


def test_claims_prints_a_table_for_people(example_claims):
    assert "hydroxy, C1-3 alkoxy or halogen" in run("claims", example_claims).stdout


def test_match_answers_in_input_order_and_goes_on_after_a_bad_molecule(example_claims, tmp_path):
    (tmp_path / "saved.json").write_text(run("claims", example_claims, "--format", "json").stdout)
    molecules = ["CC(=O)Nc1ccc(OCC)cc1", "C1CC", "CC(=O)Nc1ccc(Cl)cc1"]
    result = run(
        "match",
        tmp_path / "saved.json",
        "--smiles",
        *molecules,
        "--format",
        "jsonl",
        "--pictures",
        tmp_path / "pictures",
    )
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["molecule"], row["claim"]) for row in rows] == [
        (smiles, claim) for smiles in molecules for claim in (1, 2)
    ]
    assert [row["verdict"] for row in rows] == ["covered", "not_covered", *["undetermined"] * 2, *["not_covered"] * 2]
    assert (result.exit_code, result.stderr.count("not legal advice")) == (1, 1)
    assert [path.name for path in (tmp_path / "pictures").iterdir()] == ["molecule-1-claim-1.png"]


def test_match_needs_molecules_and_a_claim_that_exists(example_claims):
    assert run("match", example_claims).exit_code == 2
    assert "the claims are 1, 2" in run("match", example_claims, "--smiles", "CCO", "--claim", "7").stderr


def test_parse_lists_molecules_for_a_spreadsheet_and_as_sdf(example_pdf):
    table = run("parse", example_pdf, "--format", "csv").stdout_bytes.decode("utf-8-sig")
    rows = list(csv.DictReader(table.splitlines()))
    assert [row["label"] for row in rows] == list("12345")
    assert (rows[1]["page"], rows[1]["smiles"]) == ("1", "CC(=O)Oc1ccccc1C(=O)O")
    records = list(Chem.ForwardSDMolSupplier(BytesIO(run("parse", example_pdf, "--format", "sdf").stdout_bytes)))
    assert [mol.GetProp("label") for mol in records] == list("12345")
    assert [Chem.MolToSmiles(mol) for mol in records[:4]] == [row["smiles"] for row in rows[:4]]


def test_a_table_with_only_its_header_is_an_error(example_claims, tmp_path):
    (tmp_path / "none.csv").write_text("name,smiles\n")
    result = run("match", example_claims, "--molecules", tmp_path / "none.csv")
    assert (result.exit_code, "holds no molecules" in result.stderr) == (1, True)
