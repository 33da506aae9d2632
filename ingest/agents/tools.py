"""The five tools of a model agent. Its mistakes come back to it as text."""

import functools
import posixpath
import time
from typing import NamedTuple

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError

from fdeledger.documents import explain
from fdeledger.engagement.script import Part
from fdeledger.errors import Forbidden, Invalid, NotFound, unknown
from sandboxes.gateway.model import Json
from sandboxes.world import DEFAULT_COMMAND_SECONDS, Command

from ..runs import view, workspace
from ..runs.session import Session

MAX_RESULT_CHARACTERS = 12_000


class Use(NamedTuple):
    """One use of a tool. By its `key`, it happens once however often the run is resumed."""

    session: Session
    key: str
    until: float


class _Tool(Part):
    def run(self, use: Use) -> str:
        raise NotImplementedError


class _RunCommand(_Tool):
    """Run a bash command in the workspace. No process outlives it, and there is no internet."""

    command: str
    cwd: str | None = Field(None, description="A folder to run it in.")
    timeout_s: PositiveFloat = Field(DEFAULT_COMMAND_SECONDS, description="1800 at most.")

    def run(self, use: Use) -> str:
        argv = ["bash", "-c", self.command]
        if self.cwd:
            argv = ["env", "-C", posixpath.join("/workspace", self.cwd), *argv]
        seconds = min(self.timeout_s, workspace.MAX_COMMAND_SECONDS, use.until - time.monotonic())
        event = workspace.execute(use.session, Command(argv, seconds=seconds), use.key)
        ran = view.ran(use.session, event)
        parts = ran.stdout, ran.stderr and f"[stderr]\n{ran.stderr}", ran.notice
        return "\n".join([*filter(None, parts), f"[exit status {ran.status}]"])


class _ReadFile(_Tool):
    """Read lines of a file in the workspace."""

    path: str
    offset: PositiveInt = Field(1, description="The first line to read, from 1.")
    limit: PositiveInt = Field(400, description="How many lines.")

    def run(self, use: Use) -> str:
        lines = workspace.read_file(use.session, self.path).splitlines(keepends=True)
        shown = lines[self.offset - 1 : self.offset - 1 + self.limit]
        text = b"".join(shown).decode(errors="replace")
        if shown and len(shown) == len(lines):
            return text
        return f"{text}[{len(shown)} of {len(lines)} lines, from line {self.offset}]"


class _WriteFile(_Tool):
    """Create or replace a file in the workspace, making its folders."""

    path: str
    content: str

    def run(self, use: Use) -> str:
        workspace.write_file(use.session, self.path, self.content, use.key)
        return "Written."


class _EditFile(_Tool):
    """Replace exact text in a file. It must occur once, unless replace_all is true."""

    path: str
    old_text: str
    new_text: str
    replace_all: bool = False

    def run(self, use: Use) -> str:
        workspace.edit_file(use.session, **self.model_dump(), key=use.key)
        return "Edited."


class _ListFiles(_Tool):
    """List the files in the workspace, with their sizes in bytes."""

    def run(self, use: Use) -> str:
        files = workspace.list_files(use.session.run.files)
        return "\n".join(f"{one.path}\t{one.size}" for one in files if one.kind != "folder")


_TOOLS: dict[str, type[_Tool]] = {
    "run_command": _RunCommand,
    "read_file": _ReadFile,
    "write_file": _WriteFile,
    "edit_file": _EditFile,
    "list_files": _ListFiles,
}


@functools.cache
def definitions() -> list[Json]:
    found = []
    for name, tool in _TOOLS.items():
        schema = tool.model_json_schema()
        for described in (schema, *schema["properties"].values()):
            del described["title"]
        function = {"name": name, "description": schema.pop("description"), "parameters": schema}
        found.append({"type": "function", "function": function})
    return found


def shortened(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    head = limit * 3 // 5
    return f"{text[:head]}\n[{len(text) - limit} characters left out]\n{text[head - limit :]}"


def run(name: str, arguments: str, use: Use) -> str:
    try:
        if name not in _TOOLS:
            raise unknown("tool", name, _TOOLS)
        result = _TOOLS[name].model_validate_json(arguments).run(use)
    except ValidationError as error:
        result = f"Error: {explain(error, f'the arguments of {name}')}"
    except (Invalid, NotFound, Forbidden) as error:
        result = f"Error: {error}"
    return shortened(result, MAX_RESULT_CHARACTERS)
