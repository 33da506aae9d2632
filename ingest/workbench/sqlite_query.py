"""Runs in a sandbox, on the standard library alone, and prints a `viewers.Grid`.

Its input is a line of JSON, then the database, then the database's write-ahead log.
"""

import json
import sqlite3
import sys
from itertools import islice
from pathlib import Path
from typing import Any

COPY = "/dev/shm/copy"
TABLES = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY rowid LIMIT 200"


def cell(value: object, characters: int) -> object:
    if isinstance(value, bytes):
        return f"[{len(value)} bytes]"
    text = str(value)
    return None if value is None else text[:characters] + "…" * (len(text) > characters)


def fill(grid: dict[str, Any], request: dict[str, Any]) -> None:
    database = sqlite3.connect(COPY)
    database.text_factory = lambda raw: raw.decode(errors="replace")
    database.execute("PRAGMA query_only = ON")
    grid["tables"] = [
        (name, 'SELECT * FROM "{}"'.format(name.replace('"', '""')))
        for (name,) in database.execute(TABLES)
    ]
    if not grid["sql"].strip() and grid["tables"]:
        grid["sql"] = grid["tables"][0][1]
    cursor, width = database.execute(grid["sql"]), request["columns"]
    rows = [
        [cell(value, request["characters"]) for value in row[:width]]
        for row in islice(cursor, request["skip"], request["skip"] + request["rows"] + 1)
    ]
    grid["columns"] = [column[0] for column in cursor.description or ()][:width]
    grid["rows"], grid["more"] = rows[: request["rows"]], len(rows) > request["rows"]


def main() -> None:
    request = json.loads(sys.stdin.buffer.readline())
    Path(COPY).write_bytes(sys.stdin.buffer.read(request["size"]))
    Path(f"{COPY}-wal").write_bytes(sys.stdin.buffer.read())
    grid = {"sql": request["sql"]}
    try:
        fill(grid, request)
    except (sqlite3.Error, sqlite3.Warning, ValueError) as error:
        grid["error"] = f"SQLite says: {error}"
    json.dump(grid, sys.stdout)


if __name__ == "__main__":
    main()
