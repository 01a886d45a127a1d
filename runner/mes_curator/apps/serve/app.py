"""The routes. Every link is relative, so that a proxy can put them under any path."""

import io
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files
from typing import Any

from flask import Flask, Response, abort, jsonify, request, send_file
from werkzeug.datastructures import Headers
from werkzeug.exceptions import HTTPException, NotFound

from mes_curator.apps.pages.clock import Clock
from mes_curator.apps.pages.events import KINDS
from mes_curator.apps.pages.templates import template
from mes_curator.apps.serve import health, parameters
from mes_curator.apps.serve.area import Area, area_names, find_area
from mes_curator.apps.serve.content import Board
from mes_curator.apps.serve.monitors import WrongHost, app_for_monitors
from mes_curator.apps.serve.reading import BoardReader
from mes_curator.apps.serve.source import Source, for_readers
from mes_curator.apps.serve.watch import Watch
from mes_curator.apps.trace import formats
from mes_curator.apps.trace.content import UnknownLot
from mes_curator.apps.trace.reading import read_trace
from mes_curator.base.errors import CuratorError
from mes_curator.base.secrets import scrubbed
from mes_curator.core.store.session import Session

log = logging.getLogger(__name__)

# Of the requests for a shift or a trace, so many read at once, and so many may read or wait.
# The other threads stay free for the board and the monitors.
MOST_READING, MOST_ADMITTED, THREADS = 4, 56, 64
MOST_SECONDS_IN_LINE = 20
MOST_LOTS_SHOWN = 2_000


@dataclass
class Pages:
    source: Source
    reader: BoardReader
    boards: Watch[Board]
    checks: Watch[health.Health]
    stale_after: float

    def __post_init__(self) -> None:
        self._admitted = threading.Semaphore(MOST_ADMITTED)
        self._reading = threading.Semaphore(MOST_READING)

    def app(self, hosts: Sequence[str] | None) -> Flask:
        """With no `hosts`, it answers under any name."""
        app = app_for_monitors(self.checks, hosts)
        app.get("/")(self.board)
        app.get("/shift")(self.shift)
        app.get("/trace")(self.trace)
        app.get("/board.js")(_script)
        app.register_error_handler(HTTPException, self._refusal)
        return app

    def board(self) -> str | Response:
        parameters.given()
        reading = self.boards.latest(wait=0)
        # An open board asks each second whether there is a newer reading than its own.
        if request.headers.get("If-None-Match") == (version := f'"{reading.began}"'):
            return Response(status=304)
        board = reading.value
        if board and (problem := _area(board).problem):
            abort(404, problem)
        _, reasons = health.judge(self.checks.latest(wait=0))
        return _page(
            "board",
            board,
            version=version,
            error=reading.error and for_readers(reading.error),
            age=board.age + reading.age if board and board.age is not None else None,
            stale_after=self.stale_after,
            # The curator cannot be behind a replica that has stopped.
            is_quiet=any(reason["check"] == "quiet" for reason in reasons),
        )

    def shift(self) -> str:
        ent_id, when, name = parameters.shift()
        with self._session() as session:
            page = self.reader.shift(session, ent_id, when, name)
        if page is None:
            lines = self._board.lines if self._board else []
            line = next((x.entity.name for x in lines if x.entity.ent_id == ent_id), None)
            shift = f"shift {name!r}" if name else "shift"
            then = f"at {when} UTC" if isinstance(when, datetime) else f"on {when.day} {when:%b %Y}"
            lacks = f"has no {shift} with any time or output that starts {then}."
            abort(404, f"{line or f'Line {ent_id}'} {lacks}")
        return _page("shift", self._board, page=page, stale_after=self.stale_after)

    def trace(self) -> str | Response:
        question, form = parameters.trace()
        with self._session() as session:
            trace = read_trace(session, question, self.stale_after)
        if form == "json":
            return Response(formats.as_json(trace), mimetype="application/json")
        if form == "csv":
            file, name = io.BytesIO(formats.as_csv(trace)), formats.file_name(trace)
            return send_file(file, "text/csv", as_attachment=True, download_name=name)
        return _page("trace", self._board, trace=trace, most_shown=MOST_LOTS_SHOWN, formats=formats)

    @property
    def _board(self) -> Board | None:
        return self.boards.latest(wait=0).value

    def _refusal(self, error: HTTPException) -> tuple[str | Response, int, Headers]:
        is_route = error.description == NotFound.description
        message = "There is no such page." if is_route else error.description
        status, headers = error.code or 500, Headers(error.get_headers())
        del headers["Content-Type"]
        if parameters.asks_for_json():
            return jsonify(error=message), status, headers
        # A name that the server does not answer under learns nothing about the plant.
        board = None if isinstance(error, WrongHost) else self._board
        page = _page("refusal", board, title=error.name, message=message, route=request.path)
        return page, status, headers

    @contextmanager
    def _session(self) -> Iterator[Session]:
        with _turn(self._admitted, 0), _turn(self._reading, MOST_SECONDS_IN_LINE):
            try:
                with self.source.reading() as session:
                    yield session
            except UnknownLot as error:
                abort(404, scrubbed(str(error)))
            except CuratorError as error:
                problem = scrubbed(str(error))
                log.error("Cannot answer %s. %s", request.path, problem)
                abort(503, f"The server cannot read the database. {for_readers(problem)}")


@contextmanager
def _turn(places: threading.Semaphore, seconds: float) -> Iterator[None]:
    if not places.acquire(timeout=seconds):
        abort(503, "The server is busy with other shifts and traces. Try again in a minute.")
    try:
        yield
    finally:
        places.release()


def _script() -> Response:
    script = files(__package__).joinpath("board.js").read_bytes()
    return Response(script, mimetype="text/javascript")


def _area(board: Board | None) -> Area:
    return find_area(board.entities if board else [], request.args.get("entity", ""))


def _page(name: str, board: Board | None, **values: Any) -> str:
    """The board gives every page its area, the plant's clock and the choices of its forms."""
    area, lines = _area(board), board.lines if board else []
    return template(__package__, f"{name}.html.jinja").render(
        kinds=KINDS,
        board=board,
        area=area,
        areas=area_names(board.entities, (line.entity for line in lines)) if board else [],
        lines=[line for line in lines if area.has(line.entity.ent_id)],
        plant_clock=board.clock if board else Clock(),
        typed=request.args,
        **values,
    )
