"""Serves the docs site, to this machine only."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Flask, abort

from mes_curator.apps.pages.server import LOOPBACK, asked_host, listen, web_server


@contextmanager
def serving_page(page: str, port: int) -> Iterator[str]:
    """Gives its address."""
    app = Flask(__name__, static_folder=None)
    for path in ("/", "/index.html"):
        app.add_url_rule(path, path, lambda: page)
    hosts, advice = (LOOPBACK, "localhost"), f"Open this page at {LOOPBACK} or localhost."
    app.before_request(lambda: None if asked_host() in hosts else abort(403, advice))
    with listen(LOOPBACK, port) as listener, web_server(app, listener):
        yield listener.url
