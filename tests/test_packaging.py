"""The product works when installed as users install it, away from the repository."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
UV = ROOT / ".tools/bin/uv"
pytestmark = pytest.mark.slow


def run(*args, **options):
    done = subprocess.run(args, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo_from_another_folder(tmp_path, source):
    package = f"git+file://{ROOT}"
    if source == "wheel":
        run(UV, "build", "--wheel", "--out-dir", tmp_path, ROOT)
        [package] = tmp_path.glob("*.whl")
    pins = tmp_path / "pins.txt"
    pins.write_text(run(UV, "export", "--frozen", "--no-hashes", "--no-emit-project", cwd=ROOT))
    run(UV, "venv", "--python", sys.executable, tmp_path / "env")
    run(UV, "pip", "install", "--python", tmp_path / "env", "--constraint", pins, package)
    command = tmp_path / "env/bin/fdeledger"
    options = {"cwd": tmp_path, "env": {**os.environ, "FDELEDGER_HOME": str(tmp_path / "home")}}

    try:
        output = run(command, "demo", **options)
    finally:
        run(command, "stop", **options)

    for word in ("uplift", "incidents", "logistics", "retail"):
        assert word in output.lower()
