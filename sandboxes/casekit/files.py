"""Writing a workspace. The same arguments always give the same bytes."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .instance import params


def write_text(path: str | Path, text: str) -> None:
    """Write UTF-8 text exactly as given, making folders as needed."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode())


def write_json(path: str | Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def write_jsonl(path: str | Path, rows: Iterable[Any]) -> None:
    write_text(path, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))


def write_csv(path: str | Path, rows: Sequence[Mapping[str, Any]], delimiter: str = ",") -> None:
    """Write rows under a header taken from the first row's keys."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    write_text(path, text.getvalue())


def copy_tree(source: str | Path, target: str | Path, **extra: Any) -> None:
    """Copy a folder of text files over `target`, filling in `{{name}}`.

    Names come from the instance's parameters and from `extra`. Other double braces stay.
    """
    values = {**params(), **extra}

    def fill(match: re.Match[str]) -> str:
        return str(values.get(match[1], match[0]))

    for path in sorted(Path(source).rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            text = re.sub(r"\{\{(\w+)\}\}", fill, path.read_bytes().decode())
            write_text(Path(target, path.relative_to(source)), text)
