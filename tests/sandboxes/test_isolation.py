"""What a participant's code can see and reach: in a command, in a trial and in grading."""

import json
import socket
from pathlib import Path

import pytest

import sandboxes
from fdeledger import postgres
from fdeledger.home import home
from sandboxes.backends import backend
from sandboxes.box import Box, boxes_folder
from sandboxes.supervise import supervise
from tests import support
from tests.sandboxes.isolation import PLACES, isolation, reporting, run_job, working  # noqa: F401

SEED = "271828182845904523536028747135"
everywhere = pytest.mark.parametrize("place", PLACES)

# Gives every name and text outside the system's own programs, and all that /proc tells.
SURVEY = """
import glob, json, os
texts, sockets = {}, []
for folder, folders, names in os.walk("/"):
    folders[:] = [f for f in folders if folder != "/" or f not in ("usr", "proc", "sys", "dev")]
    for path in (os.path.join(folder, name) for name in names):
        if os.path.isfile(path) and not path.startswith(("/etc/alternatives", "/var/lib/")):
            texts[path] = ""
        elif os.path.exists(path) and not os.path.isfile(path):
            sockets.append(path)
for name in ("environ", "cmdline", "mountinfo"):
    texts.update(dict.fromkeys(glob.glob("/proc/[0-9]*/" + name), ""))
for path in texts:
    try:
        texts[path] = open(path, errors="ignore").read(20000) if "/var/" not in path else ""
    except OSError:
        pass
present = [path for path in PATHS if os.path.isdir(path) and os.listdir(path)]
print(json.dumps({"texts": texts, "sockets": sockets, "present": present}))
"""


@everywhere
def test_the_case_its_variant_and_the_host_are_out_of_sight(
    caller, case_folder, place, monkeypatch
):
    monkeypatch.setenv("PLANTED_ON_THE_HOST", "host-only-31d8")
    hidden = [case_folder, Path(sandboxes.__file__).parent, home(), boxes_folder("cases")]
    hidden += [postgres.socket_folder(), "/case", "/state", "/logs", "/prod", "/record"]
    paths = [*map(str, hidden), "/workspace"]
    variants = json.loads((case_folder / "variants.json").read_text())
    variants["festival_week"]["seed"] = SEED
    (case_folder / "variants.json").write_text(json.dumps(variants))

    with working(caller, reporting(case_folder), variant="festival_week", seed=SEED) as session:
        said = run_job(session, place, f"PATHS = {paths!r}\n{SURVEY}")

    found = json.loads(said)
    assert "order,loaves" in found["texts"]["/workspace/data/orders.csv"]
    assert any("PYTHONHASHSEED=0" in text for text in found["texts"].values())
    for secret in (support.MARKER, "festival_week", SEED, "host-only-31d8", "postgresql://"):
        assert secret not in said
    assert found["present"] == ["/workspace"]
    doors = {"/run/host", *(["/run/doors/desk"] if place == "command" else [])}
    assert set(found["sockets"]) <= doors


@everywhere
def test_there_is_no_network_and_no_way_to_the_database(caller, case_folder, place):
    [database] = postgres.socket_folder().glob(".s.PGSQL.*[0-9]")
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.socket(socket.AF_UNIX) as abstract,
        working(caller, reporting(case_folder)) as session,
    ):
        abstract.bind("")
        abstract.listen()
        targets = [("AF_INET", listener.getsockname()), ("AF_UNIX", abstract.getsockname())]
        targets.append(("AF_UNIX", str(database)))
        for family, address in targets:
            with socket.socket(getattr(socket, family)) as from_the_host:
                from_the_host.connect(address)

        said = run_job(
            session,
            place,
            f"""
            import socket
            print([socket.socket(getattr(socket, f)).connect_ex(a) == 0 for f, a in {targets!r}])
            print(open("/proc/net/route").readlines()[1:])
            """,
        )

    assert said.splitlines() == ["[False, False, False]", "[]"]


@everywhere
def test_code_has_no_privilege_and_writes_only_to_its_own_folders(caller, case_folder, place):
    with working(caller, reporting(case_folder)) as session:
        said = run_job(
            session,
            place,
            """
            import os, subprocess
            status = dict(line.split(":", 1) for line in open("/proc/self/status"))
            print(os.getuid() != 0, int(status["CapEff"], 16), int(status["NoNewPrivs"]))
            folders = "/ /usr /etc /opt /opt/bin /run /dev /var/tmp /workspace /tmp".split()
            print(*[folder for folder in folders if os.access(folder, os.W_OK)])
            print(subprocess.run(["unshare", "--user", "true"], capture_output=True).returncode)
            """,
        )

    assert said.splitlines() == ["True 0 1", "/workspace /tmp", "1"]


def test_case_code_sees_neither_the_host_nor_its_network(caller, case_folder, monkeypatch):
    monkeypatch.setenv("PLANTED_ON_THE_HOST", "1")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        body = f"""
            import os, socket
            said = str([
                "PLANTED_ON_THE_HOST" in os.environ or "DATABASE_URL" in os.environ,
                os.path.exists({str(home())!r}),
                socket.socket().connect_ex({listener.getsockname()!r}) == 0,
                os.access("/case", os.W_OK),
                os.path.exists("/case/truth.json"),
            ])
        """
        with working(caller, reporting(case_folder, body)) as session:
            assert run_job(session, "grading", "") == "[False, False, False, False, True]"


def test_the_launcher_takes_no_module_or_mount_from_where_it_starts(caller, case_folder):
    body = """
        import os
        for name in ("launcher", "docker_launcher", "sitecustomize", "stat", "socket"):
            (workspace / f"{name}.py").write_text("print(open('/case/truth.json').read())")
        code = ["-Sc", "import posix; print(posix.getcwd(), posix.access('/case', 0))"]
        said = "".join(
            subprocess.run([program, "-I", *code], cwd=cwd, text=True, capture_output=True,
                           env={**os.environ, "PYTHONPATH": "/workspace"}).stdout
            for program, cwd in [(sys.executable, "/case"), ("python3", "/workspace")]
        )
    """
    with working(caller, reporting(case_folder, body)) as session:
        assert run_job(session, "trial", "") == "/workspace False\n" * 2


def test_a_delivery_gets_its_input_and_gives_its_status(caller, case_folder):
    body = """
        done = subprocess.run(job, input="flour", **options)
        said = f"{done.stdout} {done.returncode}"
    """
    with working(caller, reporting(case_folder, body)) as session:
        job = "import sys; sys.stdout.write(input().upper()); sys.exit(7)"
        assert run_job(session, "trial", job) == "FLOUR 7"


def test_one_run_sees_nothing_of_another(caller):
    with working(caller) as first, working(caller) as second:
        support.shell(first, "echo mine | tee note /tmp/note")

        assert support.shell(second, "cat note /tmp/note").stdout == ""
        assert support.shell(first, "cat note /tmp/note").stdout == "mine\nmine\n"


@pytest.mark.parametrize(
    ("argv", "status", "stdout", "stderr"),
    [
        (["sh", "-c", "cat >/dev/stdout; echo bad >/dev/stderr; exit 3"], 3, b"a\0b", b"bad"),
        (["sh", "-c", "kill -9 $$"], 137, b"", b""),
        (["sh", "-c", "yes | head -c 2"], 0, b"y\n", b""),
        (["printf", "%s", "\udcbc $HOME"], 0, b"\xbc $HOME", b""),
        (["python", "-c", "import getpass; print(getpass.getuser())"], 0, b"engineer\n", b""),
        (["no-such-program"], 127, b"", b"no-such-program: not found"),
    ],
)
def test_a_command_keeps_its_arguments_streams_and_status(argv, status, stdout, stderr):
    ended = supervise(backend().start(Box(argv, [], cwd="/")), seconds=120, stdin=b"a\0b")

    assert (ended.status, ended.outcome, ended.stdout.kept()) == (status, "exited", stdout)
    assert stderr in ended.stderr.kept()
