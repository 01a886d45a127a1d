"""What a drain of schema 4 sends to SQL Server, through Microsoft's parser. None of it is run."""

import json
from contextlib import closing
from datetime import datetime
from types import SimpleNamespace

import mssql_python

from mes_curator.core.store.clock import utc_now
from mes_curator.core.store.engines import create_engine
from mes_curator.redo.drain import Redo
from mes_curator.redo.settings import RedoSettings
from support import recording, scriptdom
from support.senzing.tables import failure_table

COLUMNS = ["MSG_ID", "ENT_SRC_KEY", "DSRC_CODE", "MSG"]


class Server(recording.RecordingServer):
    """Holds both the queue, which gives one block, and the curator's tables."""

    def __init__(self):
        super().__init__()
        self.queued = [(1, "7", "__REPAIR__", "good"), (2, "8", "__REPAIR__", None)]
        self.limits_of_counts = []
        self.old_answers = [(number, datetime(2000, 1, 1), utc_now()) for number in (1, 2)]

    def connect(self, *_, **__):
        self.last_opened = super().connect()
        return self.last_opened

    def run(self, sql):
        names, rows = super().run(sql)
        if sql.startswith("SELECT * "):
            return COLUMNS, []
        if names == COLUMNS:
            rows, self.queued = self.queued, []
        elif names == ["change_id", "processed_at_utc", "now"]:
            rows, self.old_answers = self.old_answers, []
        elif sql.startswith("SELECT max("):
            rows = [(2,)]
        elif names == ["MSG_ID"] or "NOT (EXISTS" in sql:
            rows = []
        elif sql.startswith("SELECT count(*)"):
            self.limits_of_counts.append(self.last_opened.timeout)
        return names, rows


def test_every_statement_parses_and_the_count_has_a_limit(monkeypatch):
    scriptdom.syntax_errors("select 1")
    server = Server()
    monkeypatch.setattr(mssql_python, "connect", server.connect)
    curated = create_engine("mssql+mssqlpython://curator:never-sent@127.0.0.1/curated")
    configuration = json.dumps({"SQL": {"CONNECTION": "mssql://g2:never-sent@127.0.0.1:1433:G2"}})
    engine = SimpleNamespace(process_with_info=str, adopt_default_configuration=bool, close=bool)
    settings = RedoSettings(with_info=True)
    redo = Redo(configuration, failure_table(curated), curated, settings, lambda _: engine)
    with closing(redo):
        outcome = redo.drain(None, lambda: True)
        assert (outcome.processed, outcome.failed, outcome.error) == (1, 1, None)
        assert redo.check() == []
        # A delete that finds no row is followed by a look for it.
        monkeypatch.setattr(recording.Cursor, "rowcount", 0)
        server.queued = [(3, "9", "__REPAIR__", "taken by another runner")]
        assert redo.drain(None, lambda: True).processed == 0

    assert [error for sql in set(server.batches) for error in scriptdom.syntax_errors(sql)] == []
    sent = " ".join(" ".join(server.batches).split())
    expected = [
        "[MSG] IS NULL",
        "AS VARBINARY(max))",
        "INSERT INTO staging_redo_message",
        "DELETE FROM staging_redo_message",
        "INSERT INTO staging_redo_entity",
        "DELETE FROM staging_redo_entity WHERE staging_redo_entity.change_id <",
        "NOT (EXISTS",
        "count(DISTINCT",
    ]
    assert [text for text in expected if text not in sent] == []
    assert server.limits_of_counts == [5, 5]
