"""Listens, and runs the web server and its readers in threads."""

import ipaddress
import logging
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from waitress import wasyncore
from waitress.server import create_server

from mes_curator.errors import CuratorError, SetupError
from mes_curator.serve import health
from mes_curator.serve.app import THREADS, Readers, create_app
from mes_curator.serve.reading import BoardReader
from mes_curator.serve.source import Source
from mes_curator.serve.watch import Watch

log = logging.getLogger(__name__)

BOARD_EVERY_SECONDS = 5
# A connection that the network has dropped in silence can keep a read waiting for hours.
LONGEST_READ_SECONDS = 600
# select() takes 512 on Windows.
MOST_CONNECTIONS = 500


@dataclass(frozen=True)
class Listener:
    socket: socket.socket
    # The names that a request may ask for. None is any.
    hosts: list[str] | None

    @property
    def url(self) -> str:
        host, port = self.socket.getsockname()[:2]
        name = socket.gethostname() if ipaddress.ip_address(host).is_unspecified else _in_url(host)
        return f"http://{name}:{port}/"


@contextmanager
def listen(host: str, port: int, allowed_hosts: Sequence[str] = ()) -> Iterator[Listener]:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        bound = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        raise SetupError(
            f"Cannot listen on port {port} of {host}: {error}. Choose another with --port."
        ) from error
    with bound:
        address = bound.getsockname()[0]
        is_loopback = ipaddress.ip_address(address).is_loopback
        if not is_loopback:
            log.warning(
                "Whoever can reach this port can read the board and trace lots: the server signs "
                "nobody in. docs/board.md says how to put it behind a proxy that does."
            )
        own = ["localhost", "127.0.0.1", _in_url(address), _in_url(host.lower())]
        yield Listener(bound, [*own, *allowed_hosts] if is_loopback or allowed_hosts else None)


@contextmanager
def serving(listener: Listener, source: Source, stale_after: float) -> Iterator[Callable[[], None]]:
    """Answers requests during the block. Gives a check, which raises when a read hangs."""
    shifts = BoardReader()
    board = Watch("the board", source, shifts.board, BOARD_EVERY_SECONDS)
    status = Watch("the status", source, health.read_health, health.EVERY_SECONDS)
    app = create_app(Readers(source, shifts, board, status), stale_after, listener.hosts)

    def check() -> None:
        for watch in (board, status):
            if watch.seconds_since_last_try > LONGEST_READ_SECONDS:
                raise CuratorError(
                    f"Giving up: a read of {watch.name} has had no answer for "
                    f"{LONGEST_READ_SECONDS} s. A new start makes new connections."
                )

    with ExitStack() as stack:
        for watch in (board, status):
            watch.start()
            stack.callback(watch.stop)
        # So that the first request gets an answer, unless the database is slow.
        for watch in (board, status):
            watch.latest(wait=5)
        stack.enter_context(_web_server(app, listener.socket))
        yield check


@contextmanager
def _web_server(app: Any, bound: socket.socket) -> Iterator[None]:
    # It warns whenever a request has to wait for a thread.
    logging.getLogger("waitress").setLevel(logging.ERROR)
    channels: dict[int, Any] = {}
    server: Any = create_server(
        app,
        channels,
        sockets=[bound],
        threads=THREADS,
        connection_limit=MOST_CONNECTIONS,
        channel_timeout=30,
        max_request_body_size=1024,
    )
    thread = threading.Thread(target=server.run, name="web server", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.task_dispatcher.shutdown(timeout=2)
        # In its own thread, whose loop ends when nothing is open.
        server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))
        thread.join(2)


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
