"""A value in one row stops neither the other lines, nor the report, nor a check."""

import pytest

from mes_curator.apps.report.reading import read_report
from support.plant import RUN, Plant, at, build, pick, use_only

INPUTS = (
    *("ent", "oee_exec", "util_reas", "shift_history"),
    *("job", "job_history", "util_history", "item_prod"),
)
NAN, INF = float("nan"), float("inf")


@pytest.mark.on("duckdb", "postgres")
def test_infinity_and_nan(site, tmp_path):
    use_only(site, *INPUTS)
    plant = Plant(site)
    for line in range(1, 7):
        plant.line(line)
        plant.shift(line)
        plant.event(line, at(0), RUN)
        plant.made(line, 14400)
    site.update("oee_exec", "ent_id = 6", def_prod_rate=1e308, prod_uom=0, batch_size=1e-320)
    plant.job(2, "Open", at(0), "infinity", rate=10, unit=3)
    plant.job(3, "Open too", at(0), "9999-12-31", rate=10, unit=3)
    site.update("shift_history", "ent_id = 4", shift_end_utc="infinity")
    plant.add("shift_history", ent_id=1, shift_start_utc=at(8), shift_end_utc="infinity")
    plant.job(1, "Open in an open shift", at(9), "infinity")
    build(site)

    for line in (2, 3):
        plant.job(line, f"Next {line}", at(2), at(8), rate=100, unit=3)
    plant.shift(4, at(8), shift_start_local="infinity")
    for time in ("infinity", "-infinity", "20000-01-01"):
        plant.add("shift_history", ent_id=5, shift_start_utc=time)
        plant.run(5, "No time", time, None)
        plant.event(5, time, RUN)
        plant.made(5, 1, shift=time)
    site.update("shift_history", "ent_id = 6", shift_start_local="9000-01-01")
    site.update("oee_exec", "ent_id = 5", target_oee=NAN)
    site.update("item_prod", "ent_id = 1", last_edit_at="infinity")
    for qty in (NAN, INF, 1e308, 1e308):
        plant.made(6, qty)
    build(site)

    columns = "ent_id, runtime_seconds, expected_qty, good_qty"
    first = f"select {columns} from curated_marts.fct_oee_shift where shift_start_utc = :start"
    assert sorted(site.sql(first, start=at(0))) == [
        (1, 28800, 28800, 14400),
        (2, 28800, pytest.approx(620), 14400),
        (3, 28800, pytest.approx(620), 14400),
        (4, 28800, 28800, 14400),
        (5, 28800, 28800, 14400),
        (6, 28800, 0, 14400),
    ]
    shifts = site.rows("curated_marts.dim_shift")
    assert pick(shifts, "shift_end_utc", ent_id=1) == [(None,), (at(8),)]
    assert {row["shift_day"] for row in shifts} == {at(0).date()}

    assert any("Line 6 has 4 rows of production" in x for x in read_report(site.session).cautions)
    report = ["report", "-o", str(tmp_path / "report.html")]
    for command in (report, ["status", "--strict"], ["verify"]):
        result = site.command(*command)
        assert result.exit_code == 0, result.output
