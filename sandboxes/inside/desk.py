#!/usr/bin/env -S python3 -IS
"""Reach the customer's people, calendar and trials. Try `bin/ask --help`."""

import _socket
import sys

# The arguments go to the engagement's desk, which answers with an exit status and text.
name = "pilot" if sys.argv[0].endswith("pilot") else "ask"
desk = _socket.socket(_socket.AF_UNIX)
try:
    desk.connect("/run/doors/desk")
    desk.sendall("\0".join([name, *sys.argv[1:]]).encode(errors="surrogateescape"))
    desk.shutdown(_socket.SHUT_WR)
    reply = b"".join(iter(lambda: desk.recv(65536), b""))
except OSError:
    reply = b""
reply = reply or b"1The customer cannot be reached from here.\n"
(sys.stdout if reply[:1] == b"0" else sys.stderr).buffer.write(reply[1:])
sys.exit(int(reply[:1]))
