"""Whichever runs and events change in one cycle, the lake gets every changeover that they move."""

import random

import pytest

from support.lake import Published
from support.plant import CHANGEOVER, JAM, RUN, Plant, at, build, use_only

TYPES = "ent util_reas shift_history util_history job job_history"


@pytest.mark.slow
@pytest.mark.on("duckdb", "postgres")
@pytest.mark.parametrize("seed", range(8))
def test_the_lakes_changeovers_stay_the_copys(site, tmp_path, seed):
    use_only(site, *TYPES.split(), marts=["fct_changeover"])
    chance, plant, lake = random.Random(seed), Plant(site), Published(site, tmp_path / "lake")
    starts, runs = chance.sample(range(192), 80), []

    def add_run():
        start = starts.pop() / 4
        key = {"ent_id": 1, "wo_id": f"W{start}", "oper_id": "10", "seq_no": 0}
        times = {"job_start_utc": at(start), "job_end_utc": at(start + chance.choice([0.25, 1]))}
        item, position = chance.choice("ABC"), chance.choice([0, 0, 1, 2])
        plant.add("job_history", **key, **times, job_pos=position, item_id=item)
        runs.append(key["wo_id"])

    def edit_run():
        edit = chance.choice([{"item_id": chance.choice("ABCD")}, {"job_pos": chance.randrange(3)}])
        site.update("job_history", f"wo_id = '{chance.choice(runs)}'", **edit)

    def add_event():
        plant.event(1, at(chance.randrange(2880) / 60), chance.choice([RUN, JAM, CHANGEOVER]))

    plant.line(1)
    for hour in range(0, 48, 8):
        plant.shift(1, at(hour))
    for change in [add_run, add_event] * 40:
        change()
    build(site)
    lake.publish()

    for _ in range(6):
        for change in chance.choices([add_run, edit_run, add_event], k=3):
            change()
        build(site)
        assert lake.publish()["fct_changeover"].read == "changes"
        assert lake.differing() == []
    assert len(lake.rows("fct_changeover")) > 10
