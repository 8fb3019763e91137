import asyncio
import base64
import json
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import mcp
import pymupdf
import pytest
from chemextract.tools.mcp_server import create_server
from chemextract.tools.page_parts import estimate_tokens, page_parts

from chemextract.results import Molecule, ParsedPage, TextBlock

SERVER_SCRIPT = str(Path(__file__).parents[2] / "server.py")
ASPIRIN = "CC(=O)Oc1ccccc1C(=O)O"


@pytest.fixture
def root(tmp_path, example_pdf):
    (tmp_path / "papers").mkdir()
    shutil.copy(example_pdf, tmp_path / "papers" / "paper.pdf")
    return tmp_path / "papers"


def call(server, tool, **arguments):
    async def session():
        async with mcp.Client(server) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(session())


@pytest.fixture
def server(root):
    return create_server([root])


def test_the_tools_are_listed_and_teach_esmiles(server):
    async def session():
        async with mcp.Client(server) as client:
            return {tool.name: tool for tool in (await client.list_tools()).tools}

    tools = asyncio.run(session())
    assert {
        "describe_document",
        "parse_page",
        "view_page",
        "detect_molecules",
        "recognize_molecule",
        "draw_structure",
    } <= set(tools)
    assert "<r>0:R[2]</r>" in tools["parse_page"].description


def test_describe_document(server):
    assert call(server, "describe_document", path="paper.pdf").structured_content["structure_pages"] == [1]


def test_parse_page_puts_molecules_in_the_text(server):
    result = call(server, "parse_page", path="paper.pdf", page=1).structured_content
    assert f"⟦m2 (2) {ASPIRIN}<sep> [" in result["text"]
    assert result["molecules"][1]["smiles"] == ASPIRIN


def test_a_detected_box_can_be_reread(server):
    box = call(server, "detect_molecules", path="paper.pdf", page=1).structured_content["molecules"][1]["bbox"]
    assert (
        call(server, "recognize_molecule", path="paper.pdf", page=1, bbox=box).structured_content["smiles"] == ASPIRIN
    )


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("view_page", {"path": "paper.pdf", "page": 1, "bbox": [50, 150, 300, 260]}),
        ("draw_structure", {"structure": "c1ccccc1<sep><r>0:R[1]</r>"}),
    ],
)
def test_a_picture_is_a_real_image_block_with_nothing_beside_it(server, tool, arguments):
    result = call(server, tool, **arguments)
    (block,) = result.content
    assert base64.b64decode(block.data).startswith(b"\x89PNG")
    assert result.structured_content is None


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("parse_page", {"path": "paper.pdf", "page": 4}, "has 1 page"),
        ("parse_page", {"path": "paper.pdf", "page": 1, "part": 9}, "part 9"),
        ("parse_page", {"path": "attached.pdf", "page": 1}, "attached to the chat"),
        ("parse_page", {"path": "a\0b", "page": 1}, "not a usable path"),
        ("recognize_molecule", {"path": "paper.pdf", "bbox": [900, 0, 950, 50]}, "595 wide"),
        ("recognize_molecule", {"path": "paper.pdf", "bbox": [0, 0, 40, 40]}, "no chemical structure"),
        ("draw_structure", {"structure": "C1CC"}, "not valid SMILES"),
    ],
)
def test_the_cause_of_an_error_reaches_the_model(server, tool, arguments, cause):
    result = call(server, tool, **arguments)
    assert result.is_error
    assert cause in result.content[0].text


def test_nothing_outside_the_roots_is_read_even_through_a_link(server, root):
    outside = shutil.copy(root / "paper.pdf", root.parent / "papers-private.pdf")
    (root / "link.pdf").symlink_to(outside)
    for path in (str(outside), "../papers-private.pdf", "link.pdf"):
        message = call(server, "describe_document", path=path).content[0].text
        assert "outside the allowed folders" in message
        assert str(root) in message


def test_a_changed_file_is_read_afresh(server, root):
    assert call(server, "parse_page", path="paper.pdf", page=1).structured_content["molecules"]
    document = pymupdf.open()
    document.new_page().insert_text((72, 72), "Withdrawn.")
    document.save(root / "paper.pdf")
    assert call(server, "parse_page", path="paper.pdf", page=1).structured_content["text"] == "Withdrawn."


def test_a_crowded_page_comes_in_parts_that_lose_nothing():
    fields = {
        "esmiles": ASPIRIN * 3,
        "smiles": ASPIRIN * 3,
        "cxsmiles": ASPIRIN * 3,
        "confidence": 0.9,
        "warnings": [],
        "label": None,
    }
    molecules = [Molecule(id=f"m{number}", bbox=(1, 2, 3, 4), **fields) for number in range(80)]
    text = [TextBlock(text="化" * 9000 + "⟦m99 forged⟧", bbox=(0, 0, 1, 1))]
    parts = page_parts(
        ParsedPage(number=1, width=1, height=1, molecules=molecules, text=text, order=[0, *(m.id for m in molecules)])
    )
    assert max(estimate_tokens(part.model_dump_json(indent=2)) for part in parts) < 5000
    assert [molecule for part in parts for molecule in part.molecules] == molecules
    whole = "".join(part.text for part in parts)
    assert (whole.count("化"), whole.count("⟦")) == (9000, 80)


def test_over_stdio(root):
    parameters = mcp.StdioServerParameters(command=sys.executable, args=[SERVER_SCRIPT], cwd=root)
    assert (
        json.loads(call(parameters, "parse_page", path="paper.pdf", page=1).content[0].text)["molecules"][1]["smiles"]
        == ASPIRIN
    )


def test_over_http(root):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([sys.executable, SERVER_SCRIPT, "--http", "--port", str(port), "--root", root]) as process:
        try:
            for _ in range(300):
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.1)
            assert (
                call(f"http://127.0.0.1:{port}/mcp", "describe_document", path="paper.pdf").structured_content[
                    "page_count"
                ]
                == 1
            )
        finally:
            process.terminate()


def test_no_model_or_heavy_library_loads_before_a_tool_is_called():
    code = (
        "import sys; from chemextract.tools import cli, mcp_server; mcp_server.create_server([]); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"rdkit", "cv2", "onnxruntime", "pymupdf", "rapidocr"} & set(loaded)


def test_claims_can_be_matched_by_path_as_text_and_after_correction(server, root, example_claims):
    shutil.copy(example_claims, root)

    def verdicts(**arguments):
        return [
            match["verdict"]
            for match in call(server, "match_claim", molecule="CC(=O)Nc1ccc(N)cc1", **arguments).structured_content[
                "matches"
            ]
        ]

    claims = call(server, "extract_claims", path="claims.txt").structured_content
    claims["claims"][0]["variables"]["R2"]["text"] = "amino or hydroxy"
    assert verdicts(path="claims.txt", claim=1) == ["not_covered"]
    assert verdicts(claim=example_claims.read_text()) == ["not_covered"] * 2
    assert verdicts(claim=claims) == verdicts(claim=json.dumps(claims)) == ["covered", "not_covered"]
    assert call(server, "view_assignment", molecule="CC(=O)Nc1ccc(O)cc1", path="claims.txt").content[0].type == "image"


def test_the_claim_prompt_is_offered(server):
    async def session():
        async with mcp.Client(server) as client:
            return await client.get_prompt("check_claim", {"molecule": "CCO", "path": "patent.pdf"})

    assert "whether CCO falls under the claims of patent.pdf" in asyncio.run(session()).messages[0].content.text
