"""`python -m tests.bench [NAME…]` measures us against the peers; `scale`, on large inputs."""

import argparse
import json
import os
import pkgutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
TABLE = {
    "append": "ledger:append",
    "append8": "ledger:append8",
    "replay": "ledger:replay",
    "rescore": "ledger:rescore",
    "step": "play:step",
    "command": "play:command",
    "ask": "play:ask",
    "help": "play:usage",
    "rest": "web:rest",
}
SCALES = ["files", "run", "campaign"]


@contextmanager
def own_ledger():
    """A new home and Postgres, removed afterwards. Django must not have read its settings yet."""
    folder = Path(tempfile.mkdtemp(prefix="fde-bench-", dir="/var/tmp"))  # /tmp may be memory
    folder.chmod(0o711)
    os.environ.update(FDELEDGER_HOME=str(folder), PYTHONPATH=str(ROOT))
    for name in ("DATABASE_URL", "DATABASE_OWNER_URL", "FDELEDGER_ORG", "REDIS_URL"):
        os.environ.pop(name, None)
    from fdeledger import database, home, postgres
    from sandboxes.snapshot import wipe

    try:
        database.setup_django()
        yield
    finally:
        postgres.stop()
        wipe(home.runtime_path())
        wipe(folder)


def table(names):
    from .rig import NotMeasured

    results = []
    for name in names:
        try:
            for row in pkgutil.resolve_name(f"{__package__}.{TABLE[name]}")():
                met = "" if not row.target else "met" if row.ratio >= row.target else "MISSED"
                print(
                    f"{row.work:36}{row.ours:10,.1f} {row.unit + '/s':12}{row.against:28}"
                    f"{row.theirs:10,.1f}{row.ratio:8.2f}x",
                    f" target {row.target:g}x: {met}" if met else "",
                )
                if row.target:
                    work = f"{row.work}, against {row.against}"
                    results.append({"work": work, "ratio": row.ratio, "target": row.target})
        except NotMeasured as cause:
            print(f"{name}: not measured: {cause}")
    (ROOT / "bench.json").write_text(json.dumps(results, indent=2) + "\n")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"{', '.join(TABLE)}; or scale {SCALES}")
    names = parser.parse_args().names
    scaling = names[:1] == ["scale"]
    names, known = (names[1:], SCALES) if scaling else (names, TABLE)
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no benchmark {unknown[0]!r}: choose from {', '.join(known)}")
    sys.stdout.reconfigure(line_buffering=True)
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with own_ledger():
        measure = pkgutil.resolve_name(f"{__package__}.scale:measure") if scaling else table
        measure(names or list(known))


if __name__ == "__main__":
    main()
