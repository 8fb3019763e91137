import asyncio
import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
from chemextract.tools.mcp_server import create_server
from mcp import Client

from chemextract import NoStructureError, api
from chemextract.documents import open_document
from chemextract.engines.page_reading import reread
from chemextract.engines.second_opinion import SecondOpinion
from chemextract.results import Recognition


def reading(smiles, confidence):
    return Recognition(esmiles=f"{smiles}<sep>", smiles=smiles, cxsmiles=smiles, confidence=confidence, warnings=[])


def engine(name, answers):
    """Each crop is a key of `answers`."""
    return SimpleNamespace(name=name, batch_size=2, read=lambda crops: (answers[crop] for crop in crops))


def test_only_unsure_drawings_are_reread_and_a_disagreement_is_reported():
    first = [
        reading("CCO", 0.95),
        reading("CCN", 0.6),
        reading("CCO", 0.6),
        reading("CCS", 0.6),
        NoStructureError("no"),
    ]
    second = {1: reading("CCC", 0.5), 2: reading("OCC", 0.9), 3: NoStructureError("nothing valid")}
    sure, disputed, agreed, alone, empty = SecondOpinion(engine("a", first), engine("b", second)).read(iter(range(5)))
    assert [sure, agreed, empty] == first[::2]
    assert disputed.smiles == "CCN" and disputed.warnings == ["b disagrees: it reads CCC (confidence 0.50)"]
    assert disputed.confidence == pytest.approx(0.3 / 0.7, abs=1e-3)
    assert (alone.confidence, alone.warnings) == (0.6, ["b gave no second opinion: nothing valid"])


def test_the_graph_engine_can_give_the_second_opinion(run, molparser, known):
    image, name = next(iter(known)), f"molparser:{molparser}"
    done = run("recognize", image, "--engine", name, "--second-opinion", "graph", "--format", "jsonl")
    assert json.loads(done.stdout)["warnings"] == api.recognize(image, engine=name).warnings


def test_a_box_that_the_engine_cannot_read_is_reported_and_not_filled_in(known):
    image = next(iter(known))
    failing = SimpleNamespace(read=lambda crops: [NoStructureError("nothing valid") for _ in crops])
    with open_document(image) as document:
        page = reread(document.page(1), api.parse(image, ocr=False).pages[0], failing)
    assert page.molecules == page.in_reading_order() == [] and "could not be read: nothing valid" in page.warnings[0]


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["--engine", "molparser"], 1, "molparser has no default weights"),
        (["--engine", "molparser:no/such"], 1, "must be a folder or molparser-mobile-v2"),
        (["--engine", "molparser:markushgrapher-2"], 1, "must be a folder"),
        (["--second-opinion", "markushgrapher"], 1, "CHEMEXTRACT_MARKUSHGRAPHER"),
        (["--second-opinion", "graph"], 1, "another engine"),
        (["--engine", "osra"], 2, "osra"),
        (["--engine", "graph:folder"], 2, "takes no weights"),
    ],
)
@pytest.mark.parametrize("command", ["recognize", "parse"])
def test_an_engine_that_cannot_run_says_why_and_nothing_stands_in(run, known, command, options, status, words):
    done = run(command, next(iter(known)), *options)
    assert (done.exit_code, done.stdout) == (status, "") and words in done.stderr


def test_models_list_gives_licences_and_what_is_untried(run):
    assert run("models").stdout == (text := run("models", "list").stdout)
    assert "non-commercial" in text and "has not been run" in text
    rows = json.loads(run("models", "list", "--format", "json").stdout)["models"]
    assert {row["kind"] for row in rows} == {"molparser", "markushgrapher", "chemicalocr", "moldet"}
    assert not any(row["downloaded"] for row in rows)


def test_models_check_passes_models_that_read_the_known_drawings(run, molparser):
    for name in ("graph", f"molparser:{molparser}"):
        done = run("models", "check", name)
        assert (done.exit_code, done.stdout.count(": right")) == (0, 5)


def test_an_mcp_caller_names_the_engine_and_the_user_the_weights(molparser, known, monkeypatch):
    image = next(iter(known))

    async def call(engine):
        async with Client(create_server([image.parent])) as client:
            return await client.call_tool("recognize_molecule", {"path": str(image), "engine": engine})

    assert "no default weights" in asyncio.run(call("molparser")).content[0].text
    assert asyncio.run(call(f"molparser:{molparser}")).is_error
    monkeypatch.setenv("CHEMEXTRACT_MOLPARSER", str(molparser))
    assert asyncio.run(call("molparser")).structured_content["smiles"] == known[image]


def test_the_default_engine_and_the_front_doors_import_no_torch():
    code = (
        "import sys, tools.cli, tools.mcp_server, chemextract.api as a; a.load_engine(); exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
