"""Health, metrics, wrong requests, and what requests cost the database."""

import html
import json
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import sqlalchemy as sa
from prometheus_client.parser import text_string_to_metric_families

from mes_curator.apps.serve import health, metrics, monitors
from support.board import get, get_when, promtool, serving
from support.site import ago

ROOT = Path(__file__).parents[3]
WRONG = {
    "?entity=Lime 2": (404, "There is no entity 'Lime 2'"),
    "?line=1": (400, "no parameter 'line'"),
    "shift": (400, "Give line as the ent_id"),
    "shift?line=²&day=2025-03-03": (400, "a whole number"),
    "shift?line=1": (400, "Give either day"),
    "shift?line=1&line=2&day=2025-03-03": (400, "Give line once"),
    "shift?line=1&day=3/3/2025": (400, "Give day as in 2026-03-02."),
    "shift?line=1&start=9999-12-31T23:59:59": (400, "in the years 1900 to 2999"),
    "shift?line=1&start=0001-01-01T00:00%2B05:00": (400, "Give start as in"),
    "shift?line=1&day=2025-03-04": (
        404,
        "has no shift with any time or output that starts on 4 Mar",
    ),
    f"shift?line={10**17}&day=2025-03-03": (404, "has no shift"),
    "trace": (400, "Give the lot's name"),
    "trace?lot=a%00b": (400, "Give the lot's name"),
    "trace?lot=F%261&bak=1": (400, "no parameter 'bak'"),
    "trace?lot=F%261&direction=up": (400, "one of: forward, back"),
    "trace?lot=F%261&format=xls": (400, "one of: html, csv, json"),
    "trace?lot=<b>": (404, "No lot '<b>'"),
    "nowhere": (404, "There is no such page."),
}


def samples(text):
    return {
        (sample.name.removeprefix("mes_curator_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def test_the_pages_answer_and_a_wrong_request_gets_a_clear_4xx(plant):
    with serving(plant.session, every=60, allowed_hosts=["board.example", "[::1]"]) as url:
        board, hall = get(url).text, get(f"{url}?entity=+hall").text
        assert (board.count('class="card"'), hall.count('class="card"')) == (2, 1)
        assert "Productive" in board and 'role="alert"><b>' not in board
        assert "50.0%" in get(f"{url}shift?line=1&start=2025-03-03T07:00%2B01:00").text
        assert len(json.loads(get(f"{url}trace?lot=f%261&format=JSON").text)["lots"]) == 2

        for path, (status, message) in WRONG.items():
            answer = get(url + path.replace(" ", "+").replace("²", "%C2%B2"))
            assert answer.status == status and message in html.unescape(answer.text), path
            assert "<b>" not in answer.text
        unknown = get(f"{url}trace?lot=none&format=+JSON")
        assert unknown.status == 404 and "No lot 'none'" in json.loads(unknown.text)["error"]
        assert unknown.headers["Content-Type"] == "application/json"
        assert get(url, method="POST").status == 405
        assert [get(url, Host=x).status for x in ("Board.Example", "[::1]:80")] == [200, 200]
        refused = get(url, Host="elsewhere.example")
        assert refused.status == 400 and "--allow-host" in refused.text


@pytest.mark.on("postgres")
def test_fifty_boards_and_their_monitors_send_no_statement(plant, monkeypatch):
    monkeypatch.setattr("mes_curator.apps.serve.watch.SECONDS_BETWEEN_GLANCES", 600)
    statements = []

    def note(_connection, _cursor, statement, *_):
        statements.append(statement)

    with serving(plant.session, every=600) as url, ThreadPoolExecutor(50) as boards:
        assert [get(url + path).status for path in ("", "healthz")] == [200, 200]
        sa.event.listen(plant.session.engine, "before_cursor_execute", note)
        try:
            answers = list(boards.map(get, [url, f"{url}healthz", f"{url}metrics"] * 50))
            assert {answer.status for answer in answers} == {200} and statements == []
            assert get(f"{url}trace?lot=F%261").status == 200 and statements
        finally:
            sa.event.remove(plant.session.engine, "before_cursor_execute", note)


@pytest.mark.on("postgres", "sqlserver")
def test_health_and_metrics_follow_the_strict_status(plant):
    lake = (
        "insert into curated.staging_lake_status (lake_uri, current_through_utc) values (:uri, :at)"
    )
    plant.sql(lake, uri='s3://a"b', at=ago(hours=1))
    marks = plant.marks("job")
    with serving(plant.session) as url:
        assert json.loads(get_when(f"{url}healthz", lambda x: x.status == 200).text)["ok"]
        plant.last_ran("job", hours=2)
        try:
            answer = get_when(f"{url}healthz", lambda answer: answer.status == 503)
            text = get(f"{url}metrics").text
            strict = json.loads(plant.command("status", "--strict", "--json").stdout)
        finally:
            plant.set_marks("job", **marks)

    assert json.loads(answer.text)["reasons"] == strict["reasons"] != []
    found = samples(text)
    assert found["type_lag_seconds", "job"] == pytest.approx(7200, abs=100)
    assert found["lake_lag_seconds", 's3://a"b'] == pytest.approx(3600, abs=100)
    expected = {
        ("healthy",): 0,
        ("check_failing", "late"): 1,
        ("lease_held",): 0,
        ("type_late", "job"): 1,
        ("type_failures", "job"): 0,
        ("type_rows_last_hour", "upserted", "job"): 2,
        ("mart_lag_seconds", "fct_oee_loss"): 0,
        ("redo_failed_rows", "set_aside"): 0,
    }
    assert {key: found[key] for key in expected} == expected
    assert ("type_lag_seconds", "wo") not in found and ("redo_backlog",) not in found
    subprocess.run([promtool(), "check", "metrics"], input=text, text=True, check=True)


@pytest.mark.on("postgres")
def test_a_check_that_hangs_does_not_leave_its_last_answer_standing(plant, monkeypatch):
    may_read, read = threading.Event(), health.read_health
    monkeypatch.setattr(health, "read_health", lambda session: may_read.wait() and read(session))
    monkeypatch.setattr(monitors, "WAIT_SECONDS", 0)
    may_read.set()
    with serving(plant.session) as url:
        get_when(f"{url}healthz", lambda answer: answer.status == 200)
        may_read.clear()
        monkeypatch.setattr(health, "MOST_AGE_SECONDS", 0)
        answer, found = get(f"{url}healthz"), samples(get(f"{url}metrics").text)
        may_read.set()

    assert answer.status == 503 and "No check has ended" in answer.text
    assert found == {("status_known",): 0, ("healthy",): 0, ("check_failing", "unchecked"): 1}


def test_the_alert_rules_pass_promtool_and_the_docs_have_every_metric():
    folder = ROOT / "deploy" / "prometheus"
    for command in (["check", "rules", "alerts.yml"], ["test", "rules", "alerts.test.yml"]):
        subprocess.run([promtool(), *command], cwd=folder, check=True)

    used = set(re.findall(r"mes_curator_(\w+)", (folder / "alerts.yml").read_text("utf-8")))
    described = (ROOT / "docs/how-to/board.md").read_text("utf-8")
    assert used and used <= set(metrics.GAUGES)
    assert [name for name in metrics.GAUGES if f"`{name}`" not in described] == []
