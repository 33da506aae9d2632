"""A new case's files: the template, and JSON Schemas made from the models that read a case."""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from fdeledger.engagement.script import Script
from fdeledger.errors import Conflict

from .case import Case, Settings, Truth, Variant, library_ids
from .plays import PLAY, Play

TEMPLATE = Path(__file__).parent / "template"
DOCUMENTS: dict[str, Any] = {
    "engagement.json": Settings,
    "npcs.json": Script,
    "truth.json": Truth,
    "variants.json": dict[str, Variant],
    PLAY: Play,
}


class _AsWritten(GenerateJsonSchema):
    """Describes a file as its author writes it, which is looser than what it is read into."""

    def datetime_schema(self, schema: core_schema.DatetimeSchema) -> JsonSchemaValue:
        # Not `format: date-time`, which demands a time zone. The customer's calendar has none.
        return {"type": "string", "pattern": r"^\d{4}-\d\d-\d\dT\d\d:\d\d|\{\{"}

    def tuple_schema(self, schema: core_schema.TupleSchema) -> JsonSchemaValue:
        listed = super().tuple_schema(schema)
        if listed["items"].get("type") in ("string", "number"):
            return {"anyOf": [listed, listed["items"]]}  # a list of one needs no brackets
        return listed


def schema(document: str) -> dict[str, Any]:
    described = TypeAdapter(DOCUMENTS[document]).json_schema(schema_generator=_AsWritten)
    return {"$schema": _AsWritten.schema_dialect, **described}


def create(folder: Path) -> Case:
    """Write a working case into a folder that is new or empty."""
    template = Case.from_folder(TEMPLATE).files
    files = {path: file for path, file in template.items() if not path.startswith("casekit/")}
    for document in DOCUMENTS:
        text = json.dumps(schema(document), indent=2) + "\n"
        files[f"schemas/{Path(document).stem}.schema.json"] = 0o644, text.encode()
    case = Case(folder.resolve().name, files)
    if case.id in library_ids():
        raise Conflict(f"The library has a case named {case.id}. Choose another folder name.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Conflict(f"{folder} already exists. Name a folder that is new or empty.")
    for path, (_, data) in case.files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return case
