"""One seeded part of the soak: rounds of writes and faults, then calm, and then the checks.

python -m support.soak.part SEED FAULTS FOLDER
"""

import json
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter, namedtuple
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

from support.soak import checks, damage
from support.soak.faults import Faults
from support.soak.operator import Operator
from support.soak.plant import DURING_THE_LOAD, WEIGHTS, SoakPlant
from support.soak.redo import BAD, GOOD, RETRIED, WITH_INFO
from support.soak.site import Site
from support.true_plant import KEYS

FAULTS_A_ROUND, WRITES_A_FAULT = 16, 6
HOUR = timedelta(hours=1)
# With both clocks so far ahead, redo's 30 days may be over.
FAR_AHEAD = timedelta(days=29)
UNLOADED = """
    select staging_type_id from curated.staging_write_status
    where curated_through_utc is null or load_progress is not null"""
# `ahead` is how far the clocks can go.
Variant = namedtuple("Variant", "has_s3 senzing_schema ahead vars compared")


def variant_of(seed):
    """In batches, a reload or an audit takes several transactions."""
    ahead = timedelta(days=1000 if seed % 7 > 3 else 30)
    variables = {"load_batch_rows": 80} if seed % 3 == 0 else {}
    compared = ("util_history",) if seed % 11 % 2 else ()
    return Variant(seed % 5 == 0, "43"[seed % 2], ahead, variables, compared)


class Part:
    def __init__(self, site, seed):
        self._site, self._random, self._plant = site, random.Random(seed), SoakPlant(site, seed)
        self._faults = Faults(site, self._plant, self._random)
        self._operator = Operator(site, self._plant, self._random)
        self._services, self._writes, self._rounds = [], Counter(), 0

    def run(self, faults):
        site = self._site
        self._first_load(min(faults, FAULTS_A_ROUND))
        self._services = [site.start_service(role) for role in ("runner", "runner", "publisher")]
        self._make_progress()
        while (left := faults - self._faults.kinds.total()) > 0:
            if site.s3 and left <= faults / 2 and not self._faults.kinds["kill of S3"]:
                self._kill_s3()
            else:
                self._round(min(left, FAULTS_A_ROUND))
            self._make_progress()
        self._calm_down()
        named = self._check()
        return {
            "kinds": self._faults.kinds,
            "moments": self._faults.moments,
            "targets": self._faults.targets,
            "writes": self._writes,
            "commands": self._operator.done,
            "sizes": self._sizes() | {"damages that checks named": named},
        }

    def _first_load(self, faults):
        """Two runners begin on an empty database, and are struck until it is loaded."""
        site = self._site
        checks.witness_mes(site)
        self._services = [site.start_service("runner") for _ in range(2)]

        def is_loaded():
            has_marts = site.sql("select to_regclass('curated_marts.fct_production')")[0][0]
            return has_marts and not site.sql(UNLOADED)

        while self._faults.kinds.total() < faults and not is_loaded():
            self._write(DURING_THE_LOAD)
            self._wait(
                lambda: not (is_loaded() or self._faults.try_one(self._services, True)) and "load",
                0.02,
            )
        self._plant.disconnect()
        self._wait(lambda: not is_loaded() and "the first load has not ended")
        self._wait(lambda: [p.host for p in self._processes if _is_unsettled(p)])
        self._wait(self._wait_for("runner", _is_good, "good cycle", begun_after=True))
        for service in list(self._services):
            self._stop(service)
        checks.check_first_load(site)
        checks.witness_copy(site)

    def _round(self, faults):
        self._rounds += 1
        kinds = self._random.choices([GOOD, BAD, RETRIED], [40, 1, 1], k=8)
        self._site.senzing.send(kinds)
        # Few commands outlive a round, so half of them begin after its last fault.
        begins_after = min(self._random.randrange(2 * faults), faults - 1)
        for number in range(faults):
            self._plant.note_what_was_polled()
            self._write(WEIGHTS)
            time.sleep(self._random.random() * 0.1)
            self._wait(
                lambda: not self._faults.try_one(self._processes) and "nothing to strike", 0.02
            )
            if number == begins_after:
                self._operator.begin()

    def _write(self, weights):
        """Each is a transaction of its own."""
        *actions, last = self._random.choices(
            list(weights), list(weights.values()), k=WRITES_A_FAULT
        )
        for action in actions:
            self._writes[action.__name__.replace("_", " ")] += self._plant.act(action)
        self._writes["a late commit"] += self._plant.commit_late(last)

    def _kill_s3(self):
        self._plant.act(SoakPlant.produce)
        publisher = self._services[-1].host
        self._wait(
            lambda: publisher not in [s.name for s in self._site.sessions()] and "no pass", 0.02
        )
        self._faults.stop_s3()

    # Waiting

    @property
    def _processes(self):
        return [*self._services, *filter(None, [self._operator.running])]

    def _wait(self, lacking, every=0.1):
        """Meanwhile it thaws what is frozen, and restarts the services that it has ended."""

        site = self._site

        def tend():
            if min(site.database_clock.offset, site.machine_clock.offset) > FAR_AHEAD:
                site.senzing.old = len(site.senzing.sent)
            for process in self._processes:
                if process.frozen_until and process.frozen_until < time.monotonic():
                    process.thaw()
            for place, service in enumerate(self._services):
                if (code := service.exit_code) is not None:
                    what = f"{service.host} exited with {code}:\n{service.log[-2000:]}"
                    assert code == service.must_exit_with, what
                    self._services[place] = site.start_service(service.role)
            self._operator.look()
            return lacking()

        site.wait_until(tend, every)

    def _wait_for(self, role, is_good, what, begun_after=False):
        """A good cycle or pass that ends after this call, or that also begins after it."""
        seen = {each: len(each.cycles) + begun_after for each in self._services}

        def lacking():
            services = [each for each in self._services if each.role == role]
            ended = [cycle for each in services for cycle in each.cycles[seen.get(each, 0) :]]
            return not any(map(is_good, ended)) and f"no {what}. The last: {ended[-2:]}"

        return lacking

    def _make_progress(self):
        """The clock does not step meanwhile, so no sweep helps the lookback's rows to arrive."""
        cycle = self._wait_for("runner", _is_good, "good cycle")
        one_pass = self._wait_for("publisher", lambda each: not each["error"], "good pass")
        self._wait(lambda: cycle() or one_pass() or checks.lacking_rows(self._site))
        checks.check_watermarks(self._site)

    def _settle(self, pending=f"{UNLOADED} or audit_progress is not null"):
        """Until a whole cycle has found nothing to do."""
        self._wait(self._wait_for("runner", _is_good, "good cycle", begun_after=True))
        self._wait(lambda: self._site.sql(pending))
        self._wait(self._wait_for("runner", _is_idle, "idle cycle", begun_after=True))

    def _stop(self, service):
        self._services.remove(service)
        assert service.stop(signal.SIGTERM) == 0, service.log

    def _calm_down(self):
        """A day passes, since the docs allow the audit that long. Then the operator decides."""
        site = self._site
        self._plant.disconnect()
        self._wait(lambda: [p.host for p in self._processes if _is_unsettled(p)])
        site.command("resume", "--all")
        # On a busy machine a cycle has no time for an audit, until that is a day late.
        self._settle(UNLOADED)
        holder = site.sql("select mes_curator_service_host from curated.staging_curator_status")
        self._stop(min(self._services[:2], key=lambda runner: [(runner.host,)] == holder))
        site.database_clock.offset = max(site.database_clock.offset, timedelta()) + 25 * HOUR
        self._settle()
        self._operator.decide_what_is_held()
        self._settle()

    # The checks

    def _check(self):
        """Returns how many damages the checks then named."""
        site = self._site
        checks.check_watermarks(site)
        checks.check_rows(site, self._plant)
        checks.check_versions(site)
        # Shifts that a step of the clock had reopened are built only once a minute.
        self._wait(lambda: checks.wrong_figures(site, self._plant), every=0.5)
        self._wait(self._wait_for("runner", _is_idle, "idle cycle"))
        self._wait(self._wait_for("publisher", lambda each: not each["error"], "pass", True))
        self._stop(publisher := self._services[-1])
        checks.check_lake(site)
        through = [each for each in publisher.cycles if not each["error"]][-1][
            "current_through_utc"
        ]
        assert through <= site.database_clock.now().isoformat(), f"The lake claims {through}."
        self._check_redo()
        self._stop(self._services[0])
        named = damage.check_the_checks(site, self._plant)
        site.command("verify")
        checks.check_rebuild(site)
        checks.check_logs(site)
        return named + damage.check_the_rebuild(site)

    def _check_redo(self):
        """Once the engine is mended, only bad input may outwait the longest back-off."""
        site, senzing = self._site, self._site.senzing
        senzing.check_nothing_is_lost(site, is_mended=False)
        senzing.engine.set("healed")
        calm = senzing.send([GOOD] * 8)
        for hours in (0, 3):
            site.machine_clock.offset = hours * HOUR
            self._wait(self._wait_for("runner", _is_good, "good cycle", begun_after=True))
        self._wait(lambda: {x for x in senzing.unfinished(site) if not x.startswith(BAD)})
        site.command("redo", "--retry-all", *WITH_INFO)
        self._wait(lambda: senzing.unfinished(site))
        senzing.check_nothing_is_lost(site, is_mended=True)
        got = [message for message in senzing.engine.received if message in calm]
        assert sorted(got) == sorted(calm), f"With no faults, the engine got {got}."

    def _sizes(self):
        site = self._site
        written = "select count(*) from witness.written where schema_name = 'curated'"
        reused = (
            "select count(*) from curated.item_prod_departures where displaced_at_utc is not null"
        )
        rows = [row for table in self._plant.rows.values() for row in table]
        return {
            "rounds": self._rounds,
            "processes": len(site.processes),
            "rows and versions": site.sql(written)[0][0],
            "purged rows": sum(row.is_true and not row.is_in_mes for row in rows),
            "reused keys": site.sql(reused)[0][0],
            "redo requests": len(site.senzing.sent),
            "given to the engine": len(site.senzing.engine.received),
        }


def _is_good(cycle):
    steps = [cycle, *cycle["types"], *cycle["audits"], cycle["marts"] or {}, cycle["redo"] or {}]
    # Marts rightly wait for a type that the operator has paused in the middle of a load.
    has_paused = KEYS.keys() - {each["type"] for each in cycle["types"]}
    has_marts = cycle["marts"] and (cycle["marts"]["status"] != "waiting" or has_paused)
    return cycle["state"] == "active" and has_marts and not any(x.get("error") for x in steps)


def _is_idle(cycle):
    statuses = {each["status"] for each in [*cycle["types"], cycle["marts"] or {"status": None}]}
    return _is_good(cycle) and statuses == {"unchanged"} and not cycle["audits"]


def _is_unsettled(process):
    return process.role == "command" or process.frozen_until or process.must_exit_with is not None


def main(seed, faults, folder):
    """Prints the counts as JSON. The database, the lake and the logs stay in `folder`."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        # `folder` may be in memory, where no library can be loaded. The server is another user.
        libraries = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="curator-soak-")))
        for each in (folder, libraries):
            each.chmod(0o755)
        tempfile.tempdir = str(folder)
        site = Site(stack, folder, libraries, variant_of(seed))
        counts = Part(site, seed).run(faults)
    print(json.dumps(counts | {"cpu_seconds": round(sum(os.times()[:4]) + site.server_seconds)}))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
