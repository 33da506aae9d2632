"""For any sequence of commands, what is folded from the ledger is what is live."""

import os
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fdeledger.engagement.base import digest
from fdeledger.engagement.run import Run
from fdeledger.errors import Forbidden, Invalid, NotFound
from fdeledger.ledger import store
from ingest.runs import contacts, workspace
from ingest.runs.session import holding
from sandboxes.paths import escape
from sandboxes.site import Site
from tests.support import shell, start

PATHS = st.sampled_from(["a", "a/b", "a/b/c", "system/x%41", "system", "data/x", "é"])
SCRIPTS = st.one_of(
    st.builds("echo {} > {}".format, st.integers(0, 9), PATHS),
    st.builds("mkdir -p {}".format, PATHS),
    st.builds("rm -rf {}".format, PATHS),
    st.builds("mv {} {}".format, PATHS, PATHS),
    st.builds("ln -s {} {}".format, PATHS, PATHS),
    st.builds("chmod {} {}".format, st.sampled_from(["000", "500", "755"]), PATHS),
    st.just(r"printf 'a\0b' > $(printf 'odd\274')"),
    st.just("echo 1 > a; bin/ask ben burn; echo 2 > a"),
)
COMMANDS = st.one_of(
    st.tuples(
        st.just(contacts.ask),
        st.sampled_from(["ada", "ben", "cy", "nobody"]),
        st.sampled_from(["night", "burn"]) | st.text(max_size=8),
    ),
    st.tuples(st.just(contacts.wait), st.floats(-5, 400)),
    st.tuples(st.sampled_from([contacts.read_inbox, contacts.trial])),
    st.tuples(st.just(workspace.write_file), PATHS, st.binary(max_size=8)),
    st.tuples(st.just(workspace.delete_file), PATHS),
    st.tuples(st.just(shell), SCRIPTS),
    st.tuples(st.just(shell), SCRIPTS),
)


def on_disk(root):
    """The live workspace, read without the product's own scanner."""
    found = {}
    for parent, folders, files in os.walk(root / "workspace"):
        for name in folders + files:
            path = os.path.join(parent, name)
            if os.path.islink(path):
                content = digest(os.fsencode(os.readlink(path)))
            elif os.path.isdir(path):
                content = ""
            else:
                with open(path, "rb") as file:
                    content = digest(file.read())
            found[escape(os.path.relpath(path, root))] = content
    return found


@settings(max_examples=15, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(COMMANDS, min_size=6, max_size=20))
def test_the_folded_state_equals_the_live_state(caller, commands):
    run = start(caller)

    with holding(caller, run) as session:
        for action, *arguments in commands:
            with suppress(Invalid, NotFound, Forbidden):
                action(session, *arguments)
        shell(session, "true")
        live = session.run

    folded = Run.fold(store.read(caller.org, run))
    assert folded == live
    assert {path: entry.digest for path, entry in folded.files.items()} == on_disk(
        Site.of_run(run).root
    )
