"""A small plant in production, and an engineer who may only read it."""

import random
from contextlib import contextmanager

from support.plant import JAM, RUN, Plant, at, build, just_now, use_only

ENGINEER, PASSWORD = "curator_test_engineer", "Only-for-a-test-1"
TYPES = (
    "ent",
    "oee_exec",
    "util_reas",
    "shift_history",
    "util_history",
    "item_prod",
    "job",
    "job_history",
)


def fill_plant(site, seed=0):
    """Two lines, with shifts in two months and one that is open. Returns item_prod's keys."""
    chance, plant, made = random.Random(seed), Plant(site), []
    for line in (1, 2):
        plant.line(line)
        for start in (at(0), at(8), at(days=31), just_now(hours=1)):
            plant.shift(line, start)
            plant.event(line, start, RUN)
            plant.event(line, start + (at(minutes=chance.randint(5, 50)) - at()), JAM)
            for is_good in (True, False, chance.random() < 0.5):
                made.append(plant.made(line, chance.randint(1, 99), start, good_prod=is_good))
    use_only(site, *TYPES)
    build(site)
    return made


def all_rows(site):
    """Every table of production, the state tables too."""
    names = [f"{s}.{name}" for s in ("curated", "curated_marts") for name in site.tables(s)]
    return {name: sorted(map(repr, site.rows(name))) for name in names}


@contextmanager
def as_engineer(site, may):
    """A login that reads production and not MES. It `may` "create" schemas, or "own" one."""
    if site.name != "postgres":
        yield site.backend.output
        return
    site.sql(f"create role {ENGINEER} login password '{PASSWORD}'")
    try:
        site.sql(f"grant usage on schema curated, curated_marts to {ENGINEER}")
        site.sql(f"grant select on all tables in schema curated, curated_marts to {ENGINEER}")
        if may == "create":
            site.sql(f"grant create on database postgres to {ENGINEER}")
        else:
            site.sql(f"create schema own authorization {ENGINEER}")
        yield site.backend.output | {"user": ENGINEER, "password": PASSWORD}
    finally:
        site.sql(f"drop owned by {ENGINEER} cascade")
        site.sql(f"drop role {ENGINEER}")
