"""Unix sockets by which a sandbox with no network reaches the host."""

import os
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .box import hand_over

# Answers one connection. Inside, the door `NAME` is `/run/doors/NAME`. The door `llm` is also
# bridged to the gateway's loopback port, where delivered code can reach it.
Door = Callable[[socket.socket], None]
Doors = Mapping[str, Door]

MAX_CALLERS = 32


@contextmanager
def listening(folder: Path, name: str) -> Iterator[socket.socket]:
    path = folder / name
    path.unlink(missing_ok=True)
    # Bound through a descriptor, because a socket's path may be no longer than 107 bytes.
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(f"/proc/self/fd/{descriptor}/{name}")
        finally:
            os.close(descriptor)
        hand_over(path)
        listener.listen(128)
        try:
            yield listener
        finally:
            path.unlink(missing_ok=True)


@contextmanager
def opened(folder: Path, doors: Doors) -> Iterator[dict[socket.socket, Callable[[], None]]]:
    """Listen at each door, giving `supervise` its `callers`.

    Each connection is answered on a thread. Leaving waits for them all, so that no answer is
    recorded after its command, and then raises the first failure among them.
    """
    threads: list[threading.Thread] = []
    failures: list[Exception] = []

    def answer(door: Door, connection: socket.socket) -> None:
        try:
            with suppress(ConnectionError, TimeoutError), connection:
                door(connection)
        except Exception as failure:
            failures.append(failure)

    def acceptor(listener: socket.socket, door: Door) -> Callable[[], None]:
        def accept() -> None:
            connection, _ = listener.accept()
            threads[:] = [thread for thread in threads if thread.is_alive()]
            if len(threads) >= MAX_CALLERS:
                connection.close()
                return
            threads.append(threading.Thread(target=answer, args=(door, connection), daemon=True))
            threads[-1].start()

        return accept

    with ExitStack() as stack:
        listeners = {name: stack.enter_context(listening(folder, name)) for name in doors}
        try:
            yield {listeners[name]: acceptor(listeners[name], doors[name]) for name in doors}
        finally:
            for thread in threads:
                thread.join()
    if failures:
        raise failures[0]
