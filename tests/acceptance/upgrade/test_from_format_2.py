"""A site that the release of format 2 made and curated is upgraded, and its figures come right."""

from contextlib import closing
from functools import partial

import pytest

from support import released
from support.backend import write_profile
from support.history import delete, departures
from support.plant import RUN, Plant, just_now, pick
from support.process import curator
from support.site import Site
from support.small_project import replace

PURGED, ACCEPTED = range(1000, 1200), range(2000, 2200)
EDITS = [
    ("models/events/item_prod.sql", "mes_columns() }}", "mes_columns() }}, 2 * qty_prod as twice"),
    ("macros/marts/oee.sql", "{{ quality }} as quality", "0.5 as quality"),
]


@pytest.mark.on("postgres")
def test_a_site_with_edits_and_with_held_and_accepted_deletes(backend, tmp_path, tmp_path_factory):
    backend.reset()
    release = released.install(released.FORMAT_2, tmp_path_factory.mktemp("format 2"))
    old, new = (partial(curator, cwd=tmp_path, env=env) for env in (release, None))
    assert old("init", ".").returncode == 0
    write_profile(tmp_path, backend.output)
    for edit in EDITS:
        replace(tmp_path, *edit)

    with closing(Site(backend)) as site:
        site.sql("create table mes.note as select generate_series(1, 8) as line")
        assert old("add", "note").returncode == 0
        plant = Plant(site)
        plant.line(1, rate=100, unit=3)
        for days, keys in {400: ACCEPTED, 300: PURGED, 1: [1, 2]}.items():
            start = just_now(days=days)
            plant.shift(1, start)
            plant.event(1, start, RUN)
            for key in keys:
                plant.made(1, 400 / len(keys), start, row_id=key)
        assert old("run", "--once").returncode == 0
        delete(site, ACCEPTED, "bad import")
        accept = ("--repair", "--accept-deletes", "item_prod", "-s", "item_prod")
        assert old("verify", *accept).returncode == 0
        delete(site, PURGED, "archive")
        site.delete("item_prod", 2)
        site.sql("delete from mes.note where line <= 5")
        assert old("run", "--once", "--force").returncode == 0
        assert site.value("select count(*) from curated.note where is_deleted") == 5

        assert new("upgrade").returncode == 0
        assert new("run", "--once", "--force").returncode == 0

        assert site.value("select count(*) from curated.note where is_deleted") == 0
        deleted = dict.fromkeys([2, *ACCEPTED], "deleted")
        assert departures(site) == deleted | dict.fromkeys(PURGED, "held")
        made = pick(site.rows("curated_marts.fct_oee_shift"), "shift_start_utc good_qty")
        assert [qty for _, qty in made] == [0, 400, 200]
        assert not (tmp_path / "macros/curator").exists()
        assert site.sql("select distinct quality from curated_marts.fct_oee_shift") == [(0.5,)]
        site.update("item_prod", "row_id = 1", qty_prod=7)

        named = ("--vars", "{purge_context: archive}")
        assert new("run", "--once", "--force", "--accept-deletes", "note", *named).returncode == 0
        assert departures(site) == deleted | dict.fromkeys(PURGED, "purged")
        assert new("verify", *named).returncode == 0
        assert site.value("select twice from curated.item_prod where row_id = 1") == 14
