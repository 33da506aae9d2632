"""MCP over streamable HTTP: the official SDK, stateless, behind the same guard as REST.

A run's state is in the ledger, so any web process can answer any message.
"""

import functools
import json
from typing import Any

import anyio
from asgiref.sync import async_to_sync, sync_to_async
from django.http import HttpResponse
from mcp import types
from mcp.server.lowlevel.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic_core import to_json
from starlette.types import Message, Scope

from fdeledger import __version__
from fdeledger.accounts import Principal
from fdeledger.api.base import parse
from fdeledger.api.failures import describe
from fdeledger.engagement.base import Blobs
from fdeledger.errors import unknown

from .tools import TOOLS

INSTRUCTIONS = """\
You are an engineer working for a customer. Call claim_run (or rehearse, to practise) and read the
brief. Do the work with the tools, passing the run's id to each, and call submit before the
deadline. Repeat until claim_run gives no run."""


@functools.cache
def _listing() -> types.ListToolsResult:
    tools = [
        types.Tool(
            name=name,
            description=tool.description,
            input_schema=tool.arguments.model_json_schema(),
            annotations=types.ToolAnnotations(read_only_hint=not tool.writes),
        )
        for name, tool in TOOLS.items()
    ]
    return types.ListToolsResult(tools=tools)


def _call(principal: Principal, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
    try:
        if name not in TOOLS:
            raise unknown("tool", name, TOOLS)
        tool, blobs = TOOLS[name], Blobs()
        given = blobs[blobs.add(json.dumps(arguments, ensure_ascii=False))]  # refuses bad Unicode
        result = tool(principal, parse(tool.arguments, given))
    except Exception as error:
        text = describe(error, principal).as_json()
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
    shown = result.model_dump(mode="json") if result else {"done": True}
    content = types.TextContent(text=to_json(shown).decode())
    return types.CallToolResult(content=[content], structured_content=shown)


def _server(principal: Principal) -> Server[Any]:
    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return _listing()

    async def call_tool(context: object, params: types.CallToolRequestParams) -> Any:
        # Back on the request's own thread, which has the database connection.
        return await sync_to_async(_call)(principal, params.name, params.arguments or {})

    return Server(
        "fdeledger",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


@async_to_sync
async def answer(principal: Principal, headers: dict[str, str], body: bytes) -> HttpResponse:
    """Hand one POST to the SDK, which speaks ASGI."""
    scope: Scope = {
        "type": "http",
        "method": "POST",
        "path": "/mcp",
        "query_string": b"",
        "headers": [(k.lower().encode(), v.encode("latin-1")) for k, v in headers.items()],
    }
    unread: list[Message] = [{"type": "http.request", "body": body}]
    response = HttpResponse()

    async def receive() -> Message:
        if not unread:
            await anyio.sleep_forever()
        return unread.pop()

    async def send(message: Message) -> None:
        response.status_code = message.get("status", response.status_code)
        for name, value in message.get("headers", ()):
            response[name.decode()] = value.decode("latin-1")
        response.write(message.get("body", b""))

    manager = StreamableHTTPSessionManager(_server(principal), json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)
    return response
