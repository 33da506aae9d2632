"""`python -m tests.bench [NAME…]` measures us against the peers; `scale`, on large inputs."""

import argparse
import json
import os
import pkgutil
import platform
import re
import sys
import tempfile
import time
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
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the peers' code is compiled too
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
    from .rig import NotMeasured, print_heading, print_row

    results, skipped = [], []
    print_heading("Work", "Ours, a second", "Against", "Theirs, a second", "Ratio", "Target")
    for name in names:
        try:
            for row in pkgutil.resolve_name(f"{__package__}.{TABLE[name]}")():
                target = ""
                if row.target:
                    target = f"{row.target:g}x, {'met' if row.ratio >= row.target else 'missed'}"
                    work = f"{row.work}, against {row.against}"
                    results.append({"work": work, "ratio": row.ratio, "target": row.target})
                ours, theirs = (f"{r:,.{0 if r >= 100 else 1}f}" for r in (row.ours, row.theirs))
                ratio = f"{row.ratio:.2f}x"
                print_row(row.work, f"{ours} {row.unit}", row.against, theirs, ratio, target)
        except NotMeasured as cause:
            skipped.append(f"\nSKIPPED {name}: {cause}\n")
    print(*skipped, sep="", end="")
    (ROOT / "bench.json").write_text(json.dumps(results, indent=2) + "\n")


def machine():
    import psutil

    from fdeledger.database import connection

    setting = "SELECT split_part(current_setting(%s), ' ', 1)"
    version, fsync, commit = (
        connection().execute(setting, [name]).fetchone()[0]
        for name in ("server_version", "fsync", "synchronous_commit")
    )
    assert fsync == commit == "on"
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{os.cpu_count()} cores ({model[1] if model else platform.machine()}), "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, Python {platform.python_version()}, "
        f"Postgres {version} with fsync on. Load at the start: {os.getloadavg()[0]:.1f}."
    )


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"{', '.join(TABLE)}; or scale {SCALES}")
    names = parser.parse_args().names
    scaling = names[:1] == ["scale"]
    names, known = (names[1:], SCALES) if scaling else (names, TABLE)
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no benchmark {unknown[0]!r}: choose from {', '.join(known)}")
    sys.stdout.reconfigure(line_buffering=True)
    began = time.monotonic()
    with own_ledger():
        print(machine())
        measure = pkgutil.resolve_name(f"{__package__}.scale:measure") if scaling else table
        measure(names or list(known))
    print(f"\nThis took {time.monotonic() - began:.0f} s.")


if __name__ == "__main__":
    main()
