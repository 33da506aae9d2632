import pytest
from click.testing import CliRunner

from fdeledger.cli import root


@pytest.fixture
def command(database):
    """The command line, in this process."""

    def invoke(*args, status=0):
        done = CliRunner().invoke(root, list(map(str, args)), catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.stdout

    return invoke
