"""The web service, with a worker and the sealer beside it."""

import ctypes
import http.client
import ipaddress
import logging
import multiprocessing
import pkgutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from typing import Any

import click
from django.conf import settings
from django.db import connections

from fdeledger import database, logs, terminal
from fdeledger.errors import Invalid

log = logging.getLogger(__name__)

_PR_SET_PDEATHSIG = 1
_RESTART_SECONDS = 2
_STOP_SECONDS = 10
_prctl = ctypes.CDLL(None).prctl


def _end_with_parent() -> None:
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _load(target: str) -> Any:
    _end_with_parent()
    return pkgutil.resolve_name(target)


class _Companion(threading.Thread):
    """Keeps one of our commands running."""

    def __init__(self, command: str) -> None:
        super().__init__(name=command, daemon=True)
        self._stopping = threading.Event()

    def run(self) -> None:
        argv = [sys.executable, "-P", "-m", "fdeledger", self.name]
        while not self._stopping.is_set():
            with subprocess.Popen(
                argv,
                stdin=subprocess.DEVNULL,
                stdout=sys.stderr,
                start_new_session=True,
                preexec_fn=_end_with_parent,
            ) as process:
                while process.poll() is None and not self._stopping.wait(0.5):
                    pass
                if process.returncode is None:
                    process.terminate()
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_STOP_SECONDS)
                    process.kill()
                    return
            log.error("%s ended with status %s; starting it again", self.name, process.returncode)
            self._stopping.wait(_RESTART_SECONDS)

    def stop(self) -> None:
        self._stopping.set()
        self.join()


def _address(host: str, port: int) -> tuple[ipaddress.IPv4Address | ipaddress.IPv6Address, int]:
    """Checked here, because the server would share a port that is in use without a word."""
    try:
        address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        raise Invalid(f"--host takes an IP address, such as 127.0.0.1, not {host!r}.") from None
    if not address.is_loopback and not settings.PUBLIC_URL:
        raise Invalid(
            "Beyond loopback, tokens would travel in the clear. Put an HTTPS proxy in front, and "
            "set FDELEDGER_URL to its address."
        )
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        with socket.create_server((str(address), port), family=family) as probe:
            return address, probe.getsockname()[1]
    except OSError as error:
        raise Invalid(f"Cannot listen on port {port}: {error.strerror}. Try --port.") from None


def _announce(place: str, lines: list[str]) -> None:
    """Print the address once it answers."""
    while True:
        with suppress(OSError), closing(http.client.HTTPConnection(place)) as probe:
            probe.request("GET", "/healthz")
            probe.getresponse()
            break
        time.sleep(0.1)
    click.echo("\n".join(lines))


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--web-only", is_flag=True, help="Workers and the sealer run elsewhere.")
def serve(port: int, host: str, web_only: bool) -> None:
    """Start the web service, a worker and the sealer. Ctrl-C stops them."""
    from granian import Granian
    from granian.constants import HTTPModes, Interfaces

    address, port = _address(host, port)
    str(settings.SECRET_KEY)  # refuses now if it is missing
    org = terminal.organisation()
    database.setup_django()
    from fdeledger.accounts import grants

    local = "127.0.0.1" if address.is_unspecified else str(address)
    place = f"[{local}]:{port}" if ":" in local else f"{local}:{port}"
    url = settings.PUBLIC_URL or f"http://{place}"
    lines = [f"Serving at {url}/", f"REST: {url}/api/v1/docs/", f"MCP:  {url}/mcp"]
    if invited := grants.invite_first_administrator(org, terminal.actor()):
        lines.append(f"Create the first administrator (works once): {url}/join/{invited.secret}/")
    connections.close_all()

    logs.configure()
    multiprocessing.set_start_method("spawn")  # this process has threads
    server = Granian(
        "fdeledger.wsgi:application",
        address=str(address),
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        blocking_threads=settings.WEB_THREADS,
        log_enabled=False,
        respawn_failed_workers=True,
        workers_kill_timeout=_STOP_SECONDS,
    )
    with ExitStack() as running:
        for companion in map(_Companion, () if web_only else ("worker", "sealer")):
            companion.start()
            running.callback(companion.stop)
        threading.Thread(target=_announce, args=(place, lines), daemon=True).start()
        server.serve(target_loader=_load)
