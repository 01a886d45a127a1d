"""What is due, and in what order."""

import io
import json
import sys

from mes_curator.core.service.journal import Journal
from support.site import ago


def configure(site, name, **values):
    assert site.session
    assignments = ", ".join(f"{column} = :{column}" for column in values)
    update = f"update curated.staging_type_config set {assignments}"
    site.sql(f"{update} where staging_type_id = :name", name=name, **values)


def handled(site, *types, force=False):
    return [each["type"] for each in site.cycle(*types, force=force)["types"]]


def test_the_defaults(site):
    assert site.session
    kinds = site.sql(
        "select is_reference_type, curate_frequency, is_enabled, count(*)"
        " from curated.staging_type_config group by is_reference_type, curate_frequency, is_enabled"
    )
    assert sorted(kinds) == [(False, 0, True, 11), (True, 0, True, 16)]


def test_reference_types_go_first_whatever_the_orders(site):
    for name, order in {"wo": -9, "job": -5, "uom": 7, "ent": 999}.items():
        configure(site, name, processing_order=order)
    expected = ["uom", "ent", "wo", "job"]

    assert handled(site, *sorted(expected)) == expected
    assert sorted(expected, key=lambda name: site.marks(name)["curated_through_utc"]) == expected


def test_a_type_is_due_when_its_frequency_has_passed(site):
    configure(site, "uom", curate_frequency=720)
    assert handled(site, "uom", "wo") == ["uom", "wo"]
    site.set_marks("uom", last_mes_polled_at_utc=ago(minutes=719))
    assert handled(site, "uom", "wo") == ["wo"]
    site.set_marks("uom", last_mes_polled_at_utc=ago(minutes=720))
    assert handled(site, "uom", "wo") == ["uom", "wo"]
    assert handled(site, "uom", "wo", force=True) == ["uom", "wo"]


def test_an_update_is_obeyed_from_the_next_cycle_and_survives_a_restart(site):
    site.cycle("wo", "job")
    configure(site, "wo", is_enabled=False)
    assert handled(site, "wo", "job", force=True) == ["job"]

    run = site.command("run", "--once", "--json", "-s", " WO, Job")

    assert [each["type"] for each in json.loads(run.stdout)["types"]] == ["job"]
    assert "wo: is_enabled is False in staging_type_config and True in its YAML" in run.stderr


def test_a_type_that_keeps_failing_backs_off_unless_forced(site):
    site.sql("alter table mes.uom drop column last_edit_at")
    for _ in range(3):
        assert "retry_at_utc" not in site.cycle("uom", force=False)["types"][0]
    site.sql("alter table mes.uom add last_edit_at timestamp")

    (waiting,) = site.cycle("uom", force=False)["types"]

    assert waiting["status"] == "failed" and waiting["retry_at_utc"]
    assert site.cycle("uom")["types"][0]["status"] == "curated"
    assert site.value("select max(failures) from curated.staging_type_result") == 0


def test_the_run_log_has_work_and_failures_and_is_trimmed_by_age(site):
    site.insert("wo", wo_id="W")
    site.sql("drop table mes.job")
    site.cycle("wo", "job")
    site.cycle("wo")
    log = "select step, status, upserted from curated.staging_run_log order by step"
    assert site.sql(log) == [("job", "failed", 0), ("wo", "curated", 1)]

    age = "update curated.staging_run_log set finished_at_utc = :at where step = 'wo'"
    site.sql(age, at=ago(days=31))
    site.close()
    site.cycle("wo")

    assert site.sql(log) == [("job", "failed", 0)]

    Journal(site.session.state, "a", keep_days=30).trim(ago(days=-400))
    assert site.sql(log) == [("job", "failed", 0)], "The database's clock had jumped ahead."


def test_a_first_load_on_a_terminal_shows_its_progress(site, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")

    site.cycle("uom", "wo")
    shown = terminal.getvalue()
    site.insert("wo", wo_id="W")
    site.cycle("uom", "wo")

    assert "First load" in shown and "2/2" in shown
    assert terminal.getvalue().count("First load") == shown.count("First load")


def test_json_logs_and_one_status_line(site):
    site.insert("wo", wo_id="W")

    run = site.command("run", "--once", "-s", "wo", "--log-format", "JSON")

    assert run.stdout == ""
    *_, last = map(json.loads, run.stderr.splitlines())
    assert last["level"] == "info"
    assert last["message"].startswith("Active: curated wo: 1 upserted, 0 deleted")
