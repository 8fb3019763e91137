import asyncio
import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import mcp
import pytest
from chemextract.tools.mcp_server import create_server
from rdkit import Chem
from rdkit.Chem import rdChemReactions

import chemextract
from chemextract.reactions.exports import as_row, as_rxn
from chemextract.reactions.model import Part
from chemextract.results import TextBlock
from chemextract.spreadsheet import write_csv

ACETYLATION = "O=C(O)c1ccccc1O>>CC(=O)Oc1ccccc1C(=O)O"


def run(*arguments):
    command = [Path(sys.executable).with_name("chemextract"), "reactions", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8-sig")


def call(server, tool, **arguments):
    async def session():
        async with mcp.Client(server) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(session())


@pytest.fixture(scope="module")
def reaction(example_pdf):
    return chemextract.extract_reactions(example_pdf)[0]


def test_a_bad_file_is_reported_and_the_rest_go_on(example_pdf, tmp_path):
    done = run(tmp_path / "missing.pdf", example_pdf, "--format", "jsonl", "--html", tmp_path / "report.html")
    (row,) = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, row["reaction_smiles"], row["expanded_from"]) == (1, ACETYLATION, None)
    assert (row["reactants"][0]["text"], row["conditions"][0]["text"]) == (None, "acetic anhydride")
    assert "missing.pdf does not exist" in done.stderr
    assert "acetic anhydride" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_csv(example_pdf):
    (row,) = csv.DictReader(io.StringIO(run(example_pdf, "--format", "csv").stdout))
    assert (row["reaction_smiles"], row["product_labels"]) == (ACETYLATION, "2")


def test_printed_text_stays_text_in_a_spreadsheet(reaction):
    file = io.StringIO()
    write_csv([as_row(reaction.model_copy(update={"conditions": [TextBlock(text="=1+1", bbox=(0, 0, 1, 1))]}))], file)
    assert next(csv.DictReader(io.StringIO(file.getvalue())))["conditions"] == "'=1+1"


@pytest.mark.parametrize("agent", ["CC(=O)Cl", "*C(=O)Cl |$R1$|"])
def test_rdkit_reads_the_rxn(reaction, agent):
    block = as_rxn(reaction.model_copy(update={"agents": [Part(bbox=(0, 0, 1, 1), cxsmiles=agent)]}))
    read = rdChemReactions.ReactionFromRxnBlock(block, sanitize=True)
    assert Chem.MolToSmiles(read.GetProductTemplate(0)) == ACETYLATION.split(">")[-1]
    assert read.GetAgentTemplate(0).GetNumAtoms() == 4


def test_ord_schema_validates_the_messages(example_pdf):
    validations = pytest.importorskip("ord_schema.validations")
    from google.protobuf import json_format
    from ord_schema.proto import reaction_pb2

    from chemextract.reactions.checking import check_reactions
    from chemextract.reactions.extraction import read_schemes
    from chemextract.reactions.model import Proposal
    from chemextract.reactions.ord import as_ord

    conditions = "Ac2O (2 equiv), H3PO4 (5 mol%), XYZ-12, THF, -5 °C, 30 min, 88%, 90% ee"
    proposal = Proposal(reactants=["m1"], products=["m2"], conditions=conditions)
    (rich,) = check_reactions(read_schemes(example_pdf)[0], [proposal], "").reactions
    author = "Test <test@example.org>"
    for text in (run(example_pdf, "--format", "ord", "--author", author).stdout, json.dumps(as_ord(rich, author))):
        message = json_format.Parse(text, reaction_pb2.Reaction())
        assert validations.validate_message(message).errors == []
    assert message.outcomes[0].products[0].measurements[0].percentage.value == 88
    assert message.conditions.temperature.setpoint.value == -5


def test_the_tools(example_pdf):
    server, path = create_server([example_pdf.parent]), example_pdf.name
    found = call(server, "extract_reactions", path=path, pages="1").structured_content
    assert ([r["reaction_smiles"] for r in found["reactions"]], found["next_cursor"]) == ([ACETYLATION], None)
    assert call(server, "extract_reactions", path=path, cursor="1:1").structured_content["reactions"] == []
    assert "out of range" in call(server, "extract_reactions", path=path, pages=[9]).content[0].text
    plain, coloured = (call(server, "view_page", path=path, page=1, roles=on).content[0].data for on in (False, True))
    assert plain != coloured


def test_check_reactions_takes_ids_and_refuses_typed_structures(example_pdf):
    proposals = [
        {"reactants": ["m1"], "products": ["m5"], "substituents": {"R1": "Me", "R2": "OH"}, "conditions": "THF, 70%"},
        {"reactants": ["m1"], "products": ["CCO"]},
        {"reactants": ["m1"], "products": ["m1"]},
        {"reactants": ["m1"], "products": ["m2"], "substituents": {"R9": "Me"}},
    ]
    server = create_server([example_pdf.parent])
    checked = call(server, "check_reactions", path=example_pdf.name, page=1, reactions=proposals).structured_content
    (good,) = checked["reactions"]
    assert (good["products"][0]["smiles"], good["yield_percent"]) == ("CC(=O)Nc1ccc(O)cc1", 70)
    assert [problem.split(":")[0] for problem in checked["problems"]] == ["reaction 2", "reaction 3", "reaction 4"]
