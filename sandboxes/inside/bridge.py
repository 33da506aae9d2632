"""Carries connections between loopback ports and unix sockets, which can cross between boxes.

As a program: `bridge.py PORT=SOCKET,… COMMAND…` runs the command with those ports open.
"""

from __future__ import annotations

import _socket
import _thread
import os
import sys

# The low-level modules, because this starts ahead of commands and `socket` is slow to import.


def _socket_for(address: int | str) -> tuple[_socket.socket, str | tuple[str, int]]:
    if isinstance(address, int):
        return _socket.socket(), ("127.0.0.1", address)
    return _socket.socket(_socket.AF_UNIX), address


def listen(address: int | str) -> _socket.socket:
    listener, name = _socket_for(address)
    listener.setsockopt(_socket.SOL_SOCKET, _socket.SO_REUSEADDR, 1)
    listener.bind(name)
    listener.listen(128)
    return listener


def connect(address: int | str) -> _socket.socket | None:
    connection, name = _socket_for(address)
    return None if connection.connect_ex(name) else connection


def _pour(source: _socket.socket, sink: _socket.socket) -> None:
    try:
        while chunk := source.recv(65536):
            sink.sendall(chunk)
    except OSError:
        pass
    try:  # noqa: SIM105
        sink.shutdown(_socket.SHUT_WR)
    except OSError:
        pass


def _carry(listener: _socket.socket, to: int | str) -> None:
    while True:
        caller = _socket.socket(fileno=listener._accept()[0])  # type: ignore[attr-defined]
        if callee := connect(to):
            _thread.start_new_thread(_pour, (caller, callee))
            _thread.start_new_thread(_pour, (callee, caller))
        del caller, callee  # each closes once both threads have let go of it


def carry(listener: _socket.socket, to: int | str) -> None:
    """From now on, join every connection to `listener` with a new one to `to`."""
    _thread.start_new_thread(_carry, (listener, to))


def main(routes: str, *command: str) -> None:
    pairs = [route.split("=") for route in routes.split(",")]
    listeners = [(listen(int(port)), path) for port, path in pairs]
    try:
        # Python ignores SIGPIPE and SIGXFSZ. The command must not inherit that.
        child = os.posix_spawnp(command[0], command, os.environ, setsigdef=(13, 25))
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr)
        sys.exit(127)
    for listener, path in listeners:
        carry(listener, path)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    os._exit(status if status >= 0 else 128 - status)


if __name__ == "__main__":
    main(*sys.argv[1:])
