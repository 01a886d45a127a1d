"""A site that the release of format 2 made and curated is upgraded, and its figures come right."""

import json
import shutil

import pytest
from click.testing import CliRunner

from mes_curator import cli
from support import released
from support.backend import write_profile
from support.history import delete, departures
from support.plant import RUN, Plant, just_now, pick
from support.small_project import replace, site_of

PURGED, ACCEPTED = range(1000, 1200), range(2000, 2200)
DELETED_NOTES = "select count(*) from curated.note where is_deleted = true"
EDITS = [
    ("models/events/item_prod.sql", "mes_columns() }}", "mes_columns() }}, 2 * qty_prod as twice"),
    ("macros/marts/oee.sql", "{{ quality }} as quality", "0.5 as quality"),
]


def curate_with_format_2(site, folder, old):
    write_profile(folder, site.backend.output)
    for edit in EDITS:
        replace(folder, *edit)
    site.sql("create table mes.note (line int)")
    site.sql("insert into mes.note values (1), (2), (3), (4), (5), (6), (7), (8)")
    old("add note line")
    plant = Plant(site)
    plant.line(1, rate=100, unit=3)
    for days, keys in {400: ACCEPTED, 300: PURGED, 1: [1, 2]}.items():
        start = just_now(days=days)
        plant.shift(1, start)
        plant.event(1, start, RUN)
        for key in keys:
            plant.made(1, 400 / len(keys), start, row_id=key)
    plant.job(1, "A", just_now(days=200), just_now(days=199), rate=100, unit=3)
    old("run --once --no-marts")
    site.update("job_history", "1 = 1", wo_id="B")
    delete(site, ACCEPTED, "bad import")
    old("verify --repair --accept-deletes item_prod -s item_prod")
    delete(site, PURGED, "archive")
    site.delete("item_prod", 2)
    site.sql("delete from mes.note where line <= 5")
    old("run --once --force")


def succeeds(site, line):
    run = site.command(*line.split())
    assert run.exit_code == 0, run.output


@pytest.mark.on("postgres", "sqlserver")
def test_a_site_with_edits_and_with_held_and_accepted_deletes(site, tmp_path, tmp_path_factory):
    release = released.install(released.FORMAT_2, source := tmp_path_factory.mktemp("format 2"))
    variables = json.dumps(site.backend.vars, separators=(",", ":"))
    with released.commands(release, tmp_path) as old:
        old("init .")
        if site.backend.is_babelfish:
            shutil.copy(source / "source/tests/sqlserver/babelfish.sql", tmp_path / "macros")
        curate_with_format_2(site, tmp_path, lambda line: old(f"{line} --vars {variables}"))
    assert site.value("select format_version from curated.staging_curator_format") == 2
    assert site.value(DELETED_NOTES) == 5
    assert site.rows("curated_marts.fct_oee_shift")

    assert CliRunner().invoke(cli.main, ["upgrade", str(tmp_path)]).exit_code == 0
    with site_of(site.backend, tmp_path) as upgraded:
        succeeds(upgraded, "run --once --force")

        assert site.value(DELETED_NOTES) == 0
        deleted = dict.fromkeys([2, *ACCEPTED], "deleted")
        assert departures(site) == deleted | dict.fromkeys(PURGED, "held")
        runs = site.sql("select wo_id, departure from curated.job_history_departures")
        assert runs == [("A", "replaced")]
        made = pick(site.rows("curated_marts.fct_oee_shift"), "shift_start_utc good_qty")
        assert [qty for _, qty in made] == [0, 400, 200]
        assert not (tmp_path / "macros/curator").exists()
        assert site.sql("select distinct quality from curated_marts.fct_oee_shift") == [(0.5,)]
        site.update("item_prod", "row_id = 1", qty_prod=7)

        upgraded.configure(purge_context="archive")
        succeeds(upgraded, "run --once --force --accept-deletes note -s note -s item_prod")
        assert departures(site) == deleted | dict.fromkeys(PURGED, "purged")
        succeeds(upgraded, "verify")
        assert site.value("select twice from curated.item_prod where row_id = 1") == 14
