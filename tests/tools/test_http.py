import shutil

import pytest
from chemextract.tools.cli import app
from chemextract.tools.http_server import http_app
from chemextract.tools.mcp_server import create_server
from chemextract.tools.roots import version_of
from starlette.testclient import TestClient
from typer.testing import CliRunner

TOKEN = "0123456789abcdef"
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "0"}}


def status(token, **headers):
    with TestClient(
        http_app(create_server([]), "127.0.0.1", ["lab.example"], token), "http://localhost:8000"
    ) as client:
        body = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
        return client.post(
            "/mcp", json=body, headers={"accept": "application/json, text/event-stream"} | headers
        ).status_code


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({}, 200),
        ({"host": "lab.example:8000"}, 200),
        ({"host": "other.example"}, 421),
        ({"origin": "https://other.example"}, 403),
    ],
)
def test_host_and_origin_are_checked(headers, expected):
    assert status("", **headers) == expected


@pytest.mark.parametrize(("given", "expected"), [("", 401), ("Bearer wrong", 401), (f"Bearer {TOKEN}", 200)])
def test_a_token_is_demanded_once_set(given, expected):
    assert status(TOKEN, authorization=given) == expected


@pytest.mark.parametrize("token", ["", "short"])
def test_it_will_not_listen_beyond_loopback_without_a_token(token, monkeypatch):
    monkeypatch.setenv("CHEMEXTRACT_TOKEN", token)
    monkeypatch.setattr("uvicorn.run", lambda *_, **__: pytest.fail("it listened"))
    done = CliRunner().invoke(app, ["serve", "--http", "--host", "0.0.0.0"])
    assert done.exit_code == 2
    assert "CHEMEXTRACT_TOKEN" in done.stderr


def test_a_file_replaced_by_one_of_the_same_size_and_date_is_a_new_version(tmp_path):
    (tmp_path / "a").write_text("one")
    (tmp_path / "b").write_text("two")
    before = version_of(tmp_path / "a")
    shutil.copystat(tmp_path / "a", tmp_path / "b")
    (tmp_path / "b").replace(tmp_path / "a")
    assert version_of(tmp_path / "a") != before
