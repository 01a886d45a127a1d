"""The HTTP server of the board and of the docs site."""

import ipaddress
import logging
import re
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from flask import Flask, request
from waitress import wasyncore
from waitress.server import create_server

from mes_curator.base.errors import SetupError

log = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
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
                "nobody in. docs/how-to/board.md says how to put it behind a proxy that does."
            )
        own = ["localhost", "127.0.0.1", _in_url(address), _in_url(host.lower())]
        yield Listener(bound, [*own, *allowed_hosts] if is_loopback or allowed_hosts else None)


def asked_host() -> str:
    """Another site can point its own name at this address, so a server checks this one.

    Flask's TRUSTED_HOSTS takes no IPv6 address, and minds letter case.
    """
    return re.sub(r":\d+$", "", request.host.lower())


@contextmanager
def web_server(app: Flask, listener: Listener, threads: int = 4) -> Iterator[None]:
    # It warns whenever a request has to wait for a thread.
    logging.getLogger("waitress").setLevel(logging.ERROR)
    channels: dict[int, Any] = {}
    server: Any = create_server(
        app,
        channels,
        sockets=[listener.socket],
        threads=threads,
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
