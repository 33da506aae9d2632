"""The launcher under Docker: asks the host to run its arguments in a sibling container."""

from __future__ import annotations

import os
import socket
import sys

import docker_init
import launcher


def main() -> None:
    """The host chooses the mounts, and ends the sibling if this process is killed."""
    argv = ["python3", *sys.argv[1:]]
    request = docker_init.request_file(argv, launcher.environment(), launcher.working_folder())
    host = socket.socket(socket.AF_UNIX)
    host.connect(docker_init.SIBLINGS)
    socket.send_fds(host, [b"!"], [0, 1, 2, request.fileno()])
    os.closerange(0, 2)  # so that the case sees the pipes close when the delivery closes them
    status = host.recv(1)
    launcher.sweep()
    os._exit(status[0] if status else 137)
