"""Pass one Django request through the SDK's streamable HTTP transport, which speaks ASGI.

The SDK runs on an event loop that lasts for this one request. Each tool comes back to the request's
own thread, so it has the request's scope and database connection.
"""

import logging
from collections.abc import Callable
from contextvars import ContextVar

import anyio
from asgiref.sync import async_to_sync, sync_to_async
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import Message, Scope

from knowledge import agents
from knowledge.asking import tool
from knowledge.asking.service import Asker
from reviews.web.actions import public_url

# It has no default on purpose. Code that has lost the request's context has also lost its scope and
# would read every repository, so a tool must fail there.
_site: ContextVar[str] = ContextVar("site")

if settings.LOG_LEVEL != "DEBUG":
    # The SDK would add three lines for each request, and quote what a failed call asked for.
    logging.getLogger("mcp").setLevel(max(logging.WARNING, logging.getLogger().level))


@sync_to_async
def _on_the_requests_thread(work: Callable[[str], agents.Json]) -> agents.Json:
    return work(_site.get())


_TOOLS = agents.tools(_on_the_requests_thread)


def exchange(request: HttpRequest, body: bytes) -> HttpResponse:
    """Run one MCP request through the SDK, and return the SDK's response."""
    token = _site.set(public_url(request, ""))
    caller = tool.caller.set(Asker.of(request.user))
    try:
        start, *parts = async_to_sync(_serve)(_asgi_scope(request), body)
    finally:
        tool.caller.reset(caller)
        _site.reset(token)
    return HttpResponse(
        b"".join(part.get("body", b"") for part in parts),
        status=start["status"],
        headers={name.decode(): value.decode("latin-1") for name, value in start["headers"]},
    )


def _asgi_scope(request: HttpRequest) -> Scope:
    """Build the ASGI scope. It has the MCP headers, and never the token or a cookie."""
    given = {name.lower(): value for name, value in request.headers.items()}
    headers = {name: value for name, value in given.items() if name.startswith("mcp-")}
    # The view has checked these two.
    headers |= {"content-type": "application/json", "accept": "*/*"}
    return {
        "type": "http",
        "method": "POST",
        "path": request.path,
        "query_string": b"",
        "headers": [(name.encode(), value.encode("latin-1")) for name, value in headers.items()],
    }


async def _serve(scope: Scope, body: bytes) -> list[Message]:
    unread: list[Message] = [{"type": "http.request", "body": body}]
    sent: list[Message] = []

    async def receive() -> Message:
        if not unread:
            # WSGI never tells that a client has left.
            await anyio.sleep_forever()
        return unread.pop()

    async def send(message: Message) -> None:
        sent.append(message)

    # A session manager runs once and on one event loop, so each request has its own server.
    server = agents.server(_TOOLS)
    server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        # Django checks Host, and the view checks Origin.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    async with server.session_manager.run():
        await server.session_manager.handle_request(scope, receive, send)
    return sent
