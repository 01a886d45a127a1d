"""A run reads only what has changed, and gives what a rebuild gives."""

import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from datetime import timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

from mes_curator.apps.fleet import replay
from mes_curator.apps.fleet.parts import Converter
from mes_curator.apps.fleet.project_files import copy_fleet_project
from mes_curator.core.dbt.inputs import TICK_SECONDS
from support.fleet import DAY, HeadOffice, oee_day, retyped, rounded, write_plant, write_table

KILLED_AT = """
import os, sys
from mes_curator.apps.fleet.roll_up import ENGINES
from mes_curator.cli import main
step = sys.argv.pop(1)
for engine in ENGINES.values():
    def and_die(*arguments, do=getattr(engine, step)):
        do(*arguments)
        os._exit(9)
    setattr(engine, step, and_die)
main()
"""


def add_day(plant, **values):
    delta = DeltaTable(plant / "fct_oee_day")
    rows = [oee_day(**values) | {"plant_id": plant.name}]
    write_deltalake(delta, pa.Table.from_pylist(rows), mode="append")


def kept_values(office):
    folder = office.trino.warehouse if office.trino else office.folder
    files = [x for x in folder.rglob("*.parquet") if not office.trino or office.schema in str(x)]
    return str([pq.read_table(file).to_pylist() for file in files])


def test_only_new_files_are_read_and_nothing_is_kept_of_those_that_left(office, lake, monkeypatch):
    zoned = pa.timestamp("us", "UTC")
    write_plant(lake, "a", dim_entity=[{"ent_id": 1, "ent_name": "Ann Smith"}])
    write_plant(lake, "b", edit=retyped(shift_start_utc=zoned, date_in_utc=zoned))
    # As another program may write it.
    rows = pa.Table.from_pylist([oee_day()])
    shutil.rmtree(lake / "b" / "fct_oee_day")
    write_deltalake(lake / "b" / "fct_oee_day", rows, partition_by=["shift_day"])
    office.run(lake)
    assert "Ann Smith" in kept_values(office)
    read, convert = [], Converter.convert

    def noting(self, plant_id, source, part):
        read.append((plant_id, source.table))
        return convert(self, plant_id, source, part)

    monkeypatch.setattr(Converter, "convert", noting)
    add_day(lake / "a", ent_id=2, good=360)
    DeltaTable(lake / "a" / "dim_entity").update(new_values={"ent_name": "erased"})

    office.run(lake)

    assert read == [("a", "fct_oee_day"), ("a", "dim_entity")]
    days = "select plant_id, ent_name, shift_day, oee from fleet_oee_day order by 1, ent_id"
    expected = [("a", "erased", DAY, 0.54), ("a", None, DAY, 0.27), ("b", "Filler", DAY, 0.54)]
    assert office.sql(days) == expected
    assert len(office.sql("select distinct oldest_in_utc from fleet_stock")) == 1
    assert "Ann Smith" not in kept_values(office)
    read.clear()
    office.run(lake, "--full-refresh")
    # Trino keeps the rows of each plant's two largest tables, as well as their sums.
    assert len(read) == (21 if office.trino else 17) and office.sql(days) == expected


class Story:
    """Each method whose name starts with `do_` is one thing that happens between two runs."""

    def __init__(self, office, lake, seed):
        self.office, self.lake, self.random = office, lake, random.Random(seed)
        self.numbers, self.broken = iter(range(2, 999)), {}
        copy_fleet_project(office.folder)
        for _ in range(4):
            self.do_come()

    def plant(self):
        return self.random.choice(sorted(set(self.lake.iterdir()) - self.broken.keys()))

    def edit(self, name, old, new):
        file = self.office.folder / name
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new, 1))
        # The SQL of a project that has only just been edited is not kept.
        time.sleep(2 * TICK_SECONDS)

    def do_come(self):
        days = [oee_day(n, good=self.random.randrange(900)) for n in (1, 1000, 1001)]
        write_plant(self.lake, f"p{next(self.numbers)}", fct_oee_day=days)

    def do_come_with_text_ids(self):
        write_plant(self.lake, "lettered", dim_entity=[{"ent_id": "L1", "ent_name": "Lettered"}])

    def do_go(self):
        shutil.rmtree(self.plant())

    def do_rename(self):
        self.plant().rename(self.lake / f"p{next(self.numbers)}")

    def do_add_rows(self):
        add_day(self.plant(), ent_id=next(self.numbers), day=DAY + timedelta(1))

    def do_change_rows(self):
        DeltaTable(self.plant() / "fct_production").update({"good_qty": "good_qty + 1"})

    def do_delete_rows(self):
        DeltaTable(self.plant() / "fct_utilization").delete("reas_cd = 2")

    def do_empty_a_table(self):
        DeltaTable(self.plant() / "fct_inventory_on_hand").delete()

    def do_replace_a_table(self):
        plant = self.plant()
        shutil.rmtree(plant / "dim_item")
        write_table(self.lake, plant.name, "dim_item", pa.table({"item_id": ["A", "B"]}))

    def do_expire_a_log(self):
        table = self.plant() / "fct_downtime_reason"
        for _ in range(2):
            DeltaTable(table).update({"stop_count": "stop_count + 1"})
        delta = DeltaTable(table)
        delta.create_checkpoint()
        delta.vacuum(0, dry_run=False, enforce_retention_duration=False)
        for version in range(delta.version() - 2):
            (table / "_delta_log" / f"{version:020}.json").unlink(missing_ok=True)

    def do_damage_a_file(self):
        plant = self.plant()
        (file,) = plant.glob("fct_oee_shift/*.parquet")
        self.broken[plant] = file, file.read_bytes()
        file.write_bytes(bytes(file.stat().st_size))

    def do_edit_a_model(self):
        self.edit("models/fleet_stock.sql", "sum(qty_left)", "2 * sum(qty_left)")

    def do_edit_a_source(self):
        self.edit(
            "models/lake.yml", "is_failure, data_type: bigint", "is_failure, data_type: varchar"
        )

    def do_edit_a_var(self):
        self.edit("dbt_project.yml", "period_days: 14", "period_days: 1")

    def do_edit_a_seed(self):
        self.edit("seeds/reason_map.csv", "\n", "\n,Fault,Breakdown\n")

    def do_kill_a_run(self):
        self.do_come()
        step = self.random.choice(["put", "rows_of", "tidy"])
        command = [sys.executable, "-c", KILLED_AT, step, "fleet", "--from", self.lake]
        run = subprocess.run([*command, "--profiles-dir", "."], cwd=self.office.folder)
        assert run.returncode == 9

    def mend(self):
        while self.broken:
            Path.write_bytes(*self.broken.popitem()[1])


def marts(office):
    of_the_run = ("read_at_utc", "lag_seconds")
    return {
        mart: Counter(
            tuple((name, rounded(x)) for name, x in row.items() if name not in of_the_run)
            for row in office.rows(f"select * from {mart}")
        )
        for mart in office.tables()
    }


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1])
def test_whatever_happens_a_run_equals_a_rebuild(office, lake, tmp_path, monkeypatch, seed):
    replays, builds = [], replay.builds
    monkeypatch.setattr(replay, "builds", lambda *x: replays.append(builds(*x)) or replays[-1])
    story = Story(office, lake, seed)
    events = [name for name in vars(Story) if name.startswith("do_")]
    story.random.shuffle(events)
    office.run(lake)
    before = marts(office)

    for first in range(0, len(events), 3):
        story.mend()
        for event in events[first : first + 3]:
            getattr(story, event)()
        rebuilt = HeadOffice(tmp_path / f"rebuilt-{first}")
        # The var keeps the rebuild's SQL apart from that which the office repeats.
        afresh = ("--full-refresh", "--vars", "{is_rebuild: true}")
        for each, options in ((office, ()), (rebuilt, afresh)):
            project = ("--project-dir", office.folder, *options)
            each.run(lake, *project, exit_code=1 if story.broken else 0)

        after = marts(office)
        assert after == marts(rebuilt), events[: first + 3]
        assert after != before, events[first : first + 3]
        before = after
    assert office.trino or sum(replays) >= 2
