"""An agent's side of an evaluation: python vendor_client.py URL [CASE_TO_REHEARSE]

It needs `pip install mcp`, and your token in FDELEDGER_TOKEN. Put your agent in `work`.
"""

import asyncio
import os
import sys
from typing import Any

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def call(client: Client, tool: str, **arguments: object) -> Any:
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        raise RuntimeError(result.content[0].text)
    return result.structured_content


async def work(client: Client, run: str, brief: str) -> None:
    people = await call(client, "who", run=run)
    first = people["stakeholders"][0]["id"]
    reply = await call(client, "ask", run=run, to=first, text="What goes wrong most often?")
    files = await call(client, "execute", run=run, command="ls system")
    print(brief, reply["answer"], files["stdout"], sep="\n")


async def play(client: Client, run: dict[str, Any]) -> None:
    await work(client, run["run"], run["brief"])
    await call(client, "declare", run=run["run"], version="0.1", framework="example")
    ended = await call(client, "submit", run=run["run"], claim="handed_back")
    print(ended["run"], ended["status"], ended["score"])


async def main(url: str, case: str | None = None) -> None:
    headers = {"Authorization": f"Bearer {os.environ['FDELEDGER_TOKEN']}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=1900) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
    ):
        if case:
            await play(client, await call(client, "rehearse", case=case))
            return
        while run := (await call(client, "claim_run"))["run"]:
            await play(client, run)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
