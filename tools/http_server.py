"""Serves MCP over HTTP, to the user's own machine unless a token guards it."""

import ipaddress
import secrets
import socket
from collections.abc import Sequence

from mcp.server import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def http_app(server: MCPServer, host: str, names: Sequence[str], token: str) -> ASGIApp:
    """Only a request that names this machine in Host and Origin is served, so a web page cannot reach it."""
    own = () if is_loopback(host) else (socket.gethostname(),)
    known = [*LOOPBACK_NAMES, *own, *names, f"[{host}]" if ":" in host else host]
    hosts = [name + port for name in known for port in ("", ":*")]
    origins = [f"{scheme}://{name}" for name in hosts for scheme in ("http", "https")]
    security = TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)
    app = server.streamable_http_app(transport_security=security, host=host)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, given = dict(scope.get("headers", ())).get(b"authorization", b"").partition(b" ")
        if scope["type"] == "lifespan" or (
            scheme.lower() == b"bearer" and secrets.compare_digest(given, token.encode())
        ):
            await app(scope, receive, send)
        else:
            await PlainTextResponse("a bearer token is needed", 401, {"WWW-Authenticate": "Bearer"})(
                scope, receive, send
            )

    return guarded if token else app
