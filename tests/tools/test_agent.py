"""The agent against a scripted OpenAI-compatible server on loopback."""

import json
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from chemextract.tools.cli import app
from typer.testing import CliRunner

pytest.importorskip("langchain")


def says(text):
    return {"content": text}


def calls(name, arguments):
    arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
    function = {"name": name, "arguments": arguments}
    return {
        "content": None,
        "tool_calls": [{"id": f"call{time.monotonic_ns()}", "type": "function", "function": function}],
    }


@pytest.fixture
def llm(monkeypatch):
    """Answers from `script`: a message, a status, seconds to stall, or raw bytes. The last entry repeats."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            server.keys.append(self.headers["Authorization"])
            step = server.script.pop(0) if len(server.script) > 1 else server.script[0]
            if isinstance(step, float):
                return time.sleep(step)
            choice = (
                {"index": 0, "finish_reason": "stop", "message": {"role": "assistant"} | step}
                if isinstance(step, dict)
                else {}
            )
            body = (
                step
                if isinstance(step, bytes)
                else json.dumps({"id": str(time.monotonic_ns()), "choices": [choice]}).encode()
            )
            self.send_response(step if isinstance(step, int) else 200)
            for name, value in (
                ("Content-Type", "application/json"),
                ("Content-Length", len(body)),
                ("Retry-After-Ms", 5),
            ):
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.keys = [], []
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    monkeypatch.setenv("CHEMEXTRACT_LLM_URL", f"http://127.0.0.1:{server.server_port}/v1")
    monkeypatch.setenv("CHEMEXTRACT_LLM_MODEL", "stand-in")
    yield server
    server.shutdown()


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_without_an_endpoint_it_says_how_to_set_one(example_pdf, monkeypatch):
    monkeypatch.delenv("CHEMEXTRACT_LLM_URL", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", "meant for another program")
    done = run("ask", "What is drawn?", example_pdf)
    assert done.exit_code == 2
    assert "CHEMEXTRACT_LLM_URL" in done.stderr


def test_ask_uses_the_tools_and_outlasts_a_429(llm, example_pdf, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    page = {"path": str(example_pdf), "page": 1}
    llm.script = [429, calls("parse_page", page), calls("view_page", page), says("Aspirin.")]
    done = run("ask", "What is compound 2?", example_pdf)
    assert (done.exit_code, done.stdout.strip()) == (0, "Aspirin.")
    *_, parsed, _, viewed, picture = llm.requests[-1]["messages"]
    assert "CC(=O)Oc1ccccc1C(=O)O" in parsed["content"]
    assert (viewed["role"], picture["role"], picture["content"][0]["type"]) == ("tool", "user", "image_url")
    assert not any("secret" in key for key in llm.keys)


def test_the_model_reads_only_the_files_named(llm, example_pdf, tmp_path):
    named, private = (shutil.copy(example_pdf, tmp_path / name) for name in ("named.pdf", "private.pdf"))
    llm.script = [calls("parse_page", {"path": str(private), "page": 1}), says("No.")]
    run("ask", "?", named)
    assert "outside the allowed" in llm.requests[-1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (429, "status 429"),
        (401, "status 401"),
        (0.6, "did not answer within"),
        (b"<html>", "OpenAI-style"),
        (b"{}", "OpenAI-style"),
    ],
)
def test_a_failing_endpoint_gives_a_clear_error(llm, example_pdf, monkeypatch, step, message):
    monkeypatch.setenv("CHEMEXTRACT_LLM_TIMEOUT", "0.3" if isinstance(step, float) else "30")
    monkeypatch.setattr("chemextract.tools.agent.RETRIES", 1)
    llm.script = [step]
    done = run("ask", "?", example_pdf)
    assert done.exit_code == 1
    assert message in done.stderr


def test_the_agent_repairs_its_reading(llm, example_pdf):
    def check(product):
        reactions = [{"reactants": ["m1"], "products": [product], "conditions": "Ac2O, 90%"}]
        return calls("check_reactions", {"path": str(example_pdf), "page": 1, "reactions": reactions})

    llm.script = [calls("check_reactions", "{broken"), check("m77"), check("m2"), says("Done.")]
    (row,) = map(json.loads, run("reactions", example_pdf, "--agent", "--format", "jsonl").stdout.splitlines())
    assert (row["products"][0]["label"], row["yield_percent"]) == ("2", 90)
    assert "m77" in llm.requests[-2]["messages"][-1]["content"]
    assert llm.requests[0]["messages"][-1]["content"][0]["type"] == "image_url"


def test_a_model_that_gives_no_valid_reading_changes_nothing(llm, example_pdf):
    llm.script = [says("CCO>>CC=O")]
    (row,) = map(json.loads, run("reactions", example_pdf, "--agent", "--format", "jsonl").stdout.splitlines())
    assert row["products"][0]["label"] == "2"
    assert "geometry alone" in row["warnings"][-1]


def test_an_answer_made_without_reading_is_refused(llm, example_pdf):
    llm.script = [says("It is caffeine.")]
    done = run("ask", "What is compound 2?", example_pdf)
    assert (done.exit_code, done.stdout) == (1, "")
