"""`python -m tests.soak`: kill every part of the service under load, then audit the ledger."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kills", type=int, default=200, help="shared among the four parts")
    parser.add_argument("--life", type=int, default=30, help="most replies before a part's kill")
    parser.add_argument("--participants", type=int, default=32)
    parser.add_argument("--runs", type=int, default=3, help="for each participant")
    parser.add_argument("--seconds", type=int, default=3600, help="give up after this long")
    options = parser.parse_args()

    # Set before Django reads its settings. No other ledger is touched.
    home = Path(tempfile.mkdtemp(prefix="fde-soak-"))
    home.chmod(0o711)
    for name in list(os.environ):
        if name.startswith(("DATABASE_", "REDIS_", "FDELEDGER_")):
            del os.environ[name]
    os.environ["FDELEDGER_HOME"] = str(home)
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    from fdeledger import database
    from fdeledger.home import runtime_path
    from sandboxes.snapshot import wipe

    from .parts import adopting_orphans

    with adopting_orphans():
        database.setup_django()
        from .trial import soak

        problems = soak(home, **vars(options))
    wipe(runtime_path())
    if problems:
        sys.exit("\n".join(["FAILED", *problems[:40], f"The logs and the ledger are in {home}."]))
    shutil.rmtree(home)
    print("PASSED")


if __name__ == "__main__":
    main()
