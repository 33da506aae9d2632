"""Starts commands from a small process: a child's peak memory begins at its parent's."""

import os
import subprocess


def megabytes(argv, org):
    environment = {**os.environ, "FDELEDGER_ORG": org}
    child = subprocess.Popen(
        argv, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, env=environment
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, argv
    return usage.ru_maxrss / 1024
