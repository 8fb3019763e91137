import asyncio
import json

import mcp
import pytest
from chemextract.tools.cli import app
from chemextract.tools.mcp_server import create_server
from chemextract.tools.page_parts import estimate_tokens
from typer.testing import CliRunner

from benchmarks.corpus_samples import drawn, write_index
from chemextract.claims.claim_set import Claims

ALCOHOLS = ["C" * length + "O" for length in range(1, 61)]


@pytest.fixture
def index(tmp_path, example_claims):
    (tmp_path / "root").mkdir()
    documents = [("paper.pdf", [drawn(ALCOHOLS)]), ("claims.txt", Claims.from_text(example_claims.read_text()))]
    return write_index(tmp_path / "root" / "index", documents)


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


def call(root, **arguments):
    async def session():
        async with mcp.Client(create_server([root])) as client:
            return await client.call_tool("search_index", arguments)

    return asyncio.run(session())


def test_index_reports_a_bad_file_and_keeps_the_rest(papers, tmp_path):
    papers("good.pdf")
    (papers.folder / "bad.pdf").write_text("<html>Access denied</html>")
    result = run("index", papers.folder, "--into", tmp_path, "--workers", 1, "--format", "json")
    assert result.exit_code == 1 and "bad.pdf is not a PDF" in result.stderr and "2 of 2" in result.stderr
    assert json.loads(result.stdout)["totals"]["molecules"] == 1
    assert "good.pdf  page 1" in run("search", tmp_path, "--substructure", "c1ccccc1").stdout


def test_search_gives_programs_every_hit_and_people_the_first(index):
    lines = run("search", index, "--substructure", "CO", "--format", "jsonl").stdout.splitlines()
    assert len(lines) == 60 and {"source", "page", "bbox"} <= set(json.loads(lines[0]))
    shown = run("search", index, "--substructure", "CO")
    assert shown.stdout.count("paper.pdf") == 50 and "raise --limit" in shown.stderr
    assert "claim 2: covered" in run("search", index, "--covers", "CC(=O)Nc1ccc(O)cc1").stdout
    assert run("search", index, "--substructure", "CO", "--export", index.with_name("hits.csv")).exit_code == 0
    assert len(index.with_name("hits.csv").read_text().splitlines()) == 61


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["--exact", "CCN"], 0),
        (["--exact", "C1CC"], 1),
        ([], 2),
        (["--exact", "C", "--similar", "C"], 2),
        (["--covers", "C", "--role", "product"], 2),
        (["--exact", "C", "--export", "hits.doc"], 2),
    ],
)
def test_exit_status(index, arguments, status):
    assert run("search", index, *arguments).exit_code == status


def test_the_tool_pages_its_hits_within_the_budget(index):
    found, offset = [], 0
    while offset is not None:
        result = call(index.parent, index="index", substructure="CO", offset=offset)
        assert estimate_tokens(result.content[0].text + json.dumps(result.structured_content)) < 10_000
        found += [hit["smiles"] for hit in result.structured_content["hits"]]
        offset = result.structured_content["next_offset"]
    assert found == ALCOHOLS
    claims = call(index.parent, index="index", covers="CC(=O)Nc1ccc(O)cc1").structured_content["hits"]
    assert [hit["verdict"] for hit in claims] == ["covered"] * 2


def test_the_tool_stays_in_its_folders_and_explains_misuse(index, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "index.sqlite").symlink_to(index)
    for path in (str(index), "."):
        assert "outside the allowed folders" in call(tmp_path / "other", index=path, exact="CO").content[0].text
    assert "exactly one of" in call(index.parent, index="index").content[0].text
