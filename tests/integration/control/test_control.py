"""The commands by which an operator steers a running service."""

import json

from mes_curator.ops.control.record import record


def test_the_record_has_who_and_when(site, monkeypatch):
    monkeypatch.setenv("SUDO_USER", "o'neil")
    record(site.session.state, "pause", "item", {"why": "é"})

    (row,) = site.rows("curated.staging_operator_log")
    assert row["done_by"].startswith("o'neil@") and row["done_at_utc"]
    assert json.loads(row["details"]) == {"why": "é"}
