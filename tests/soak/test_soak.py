import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_a_short_soak_loses_and_repeats_nothing():
    short = [
        "--kills",
        "12",
        "--participants",
        "8",
        "--runs",
        "1",
        "--life",
        "80",
        "--seconds",
        "540",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "tests.soak", *short],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout + done.stderr
    assert "12 kills in" in done.stdout
    assert int(re.search(r"(\d+) acts acknowledged", done.stdout)[1]) > 50
