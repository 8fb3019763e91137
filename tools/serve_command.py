"""The `serve` command."""

import os
from pathlib import Path
from typing import Annotated

import typer

TOKEN_VARIABLE = "CHEMEXTRACT_TOKEN"
SHORTEST_TOKEN = 16


def serve(
    http: Annotated[bool, typer.Option("--http", help="Use streamable HTTP, not standard input and output.")] = False,
    host: Annotated[str, typer.Option(help=f"With --http. Beyond loopback, set {TOKEN_VARIABLE}.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="With --http.")] = 8000,
    name: Annotated[
        list[str] | None, typer.Option(help="With --http: another name or address by which clients know this machine.")
    ] = None,
    root: Annotated[
        list[Path] | None,
        typer.Option(exists=True, file_okay=False, help="A folder it may read; repeatable. Default: the current one."),
    ] = None,
) -> None:
    """Run the MCP server."""
    from .mcp_server import create_server

    if not root and Path.cwd() == Path(Path.cwd().anchor):  # desktop clients start their servers there
        raise typer.BadParameter(
            "the current folder is the whole disk, so name the folders to read", param_hint="--root"
        )
    server = create_server(root or [Path.cwd()])
    if not http:
        server.run("stdio")
        return
    import uvicorn

    from .http_server import http_app, is_loopback

    token = os.environ.get(TOKEN_VARIABLE, "")
    if len(token) < SHORTEST_TOKEN and (token or name or not is_loopback(host)):
        raise typer.BadParameter(
            f"to serve other machines, set {TOKEN_VARIABLE} to a secret of {SHORTEST_TOKEN} characters or more",
            param_hint="--host",
        )
    typer.echo(f"Serving on http://{host}:{port}/mcp", err=True)
    uvicorn.run(http_app(server, host, name or (), token), host=host, port=port, log_level="warning")
