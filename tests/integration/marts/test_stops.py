"""fct_stop against a plain model, while events come, move and go."""

import os
import random
from itertools import groupby, pairwise

import pytest

from support.plant import BREAK, FAULT, JAM, RUN, Plant, at, build, pick, use_only

pytestmark = pytest.mark.every_database


def stops_in_mes(site):
    """(line, start, end, reason) by the manual's words."""
    events = site.sql(
        "select ent_id, event_time_utc, reas_cd from mes.util_history order by 1, 2, log_id"
    )
    down = {code for (code,) in site.sql("select reas_cd from mes.util_reas where downtime = true")}
    for line, own in groupby(events, lambda event: event[0]):
        reasons = {time: reason for _, time, reason in own}
        whole = [(start, end, reasons[start]) for start, end in pairwise([*reasons, None])]
        for is_down, run in groupby(whole, lambda span: span[2] in down):
            if is_down:
                spans = list(run)
                longest = max(spans, key=lambda span: (span[1] or at(10**6)) - span[0])
                yield line, spans[0][0], spans[-1][1], longest[2]


@pytest.mark.parametrize("seed", range(int(os.environ.get("CURATOR_TEST_SEEDS", "1"))))
def test_stops_stay_whole_through_random_corrections(site, seed):
    use_only(site, "util_reas", "util_history", marts=["fct_stop"])
    plant, chance = Plant(site), random.Random(seed)

    def somewhere():
        return chance.choice((1, 2)), at(minutes=10 * chance.randrange(200))

    def reason():
        return chance.choice((RUN, RUN, BREAK, JAM, JAM, FAULT, FAULT, 99))

    def move(log_id):
        line, time = somewhere()
        site.update("util_history", f"log_id = {log_id}", ent_id=line, event_time_utc=time)

    events = [plant.event(*somewhere(), reason()) for _ in range(150)]
    for step in range(7):
        build(site)
        stops = pick(site.rows("curated_marts.fct_stop"), "ent_id start_utc end_utc reas_cd")
        assert len(stops) > 20 and stops == list(stops_in_mes(site)), f"step {step}"
        for _ in range(3):
            chance.shuffle(events)
            move(events[0])
            site.update("util_history", f"log_id = {events[1]}", reas_cd=reason())
            site.delete("util_history", events.pop())
            events.append(plant.event(*somewhere(), reason()))
        if step == 3:
            site.update("util_reas", f"reas_cd = {BREAK}", downtime=True)
