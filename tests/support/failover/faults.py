"""Strikes two runners with seeded faults while MES is written to, and then compares the tables."""

import random
import signal
import time
from collections import Counter
from itertools import count

from support.failover.fleet import NOW, wait_for
from support.failover.stream import TYPES, Stream

FAULTS = (
    "kill",
    "freeze",
    "restart",
    "stop",
    "crash",
    "cut",
    "kill",
    "freeze",
    "kill",
    "freeze",
)
# The usual lookback and the sweep would heal a lost row before the comparison could see it.
VARS = "{lookback_minutes: 0.05, sweep_minutes: 100000, lock_timeout_seconds: 1}"
OPTIONS = ("--interval", 0.5, "--lease-timeout", 2, "--select", ",".join(TYPES), "--vars", VARS)


class Faults:
    """kill, freeze, stop and cut strike the holder; restart and crash the database."""

    def __init__(self, fleet, seed):
        self.struck, self.in_a_transaction = Counter(), 0
        self._fleet, self._random, self._names = fleet, random.Random(seed), count()
        self._running = {}

    def start_runners(self):
        while len(self._running) < 2:
            runner = self._fleet.start(f"runner{next(self._names)}", *OPTIONS)
            self._running[runner.host] = runner

    def strike(self, times):
        """Each round of ten has the same faults, in an order of its own."""
        for first in range(0, times, len(FAULTS)):
            faults = list(FAULTS[: times - first])
            self._random.shuffle(faults)
            for fault in faults:
                holder = self.working_holder()
                self._choose_the_moment(holder)
                getattr(self, f"_{fault}")(holder)
                self.struck[fault] += 1
                self.start_runners()

    def working_holder(self):
        """Wait for a cycle that ends after this call, and in which no type fails."""
        seen = {runner: len(runner.cycles) for runner in self._running.values()}

        def working():
            for runner, cycles in seen.items():
                assert runner.exit_code is None, f"{runner.host} exited:\n{runner.log}"
                for cycle in runner.cycles[cycles:]:
                    statuses = [result["status"] for result in cycle["types"]]
                    if len(statuses) == len(TYPES) and "failed" not in statuses:
                        return runner
            return None

        return wait_for(working, "a good cycle")

    def _choose_the_moment(self, holder):
        """Transactions are a small part of a cycle, so half of the faults aim for one."""
        is_aimed, pause = self._random.random() < 0.5, self._random.random()

        def is_writing():
            return self._fleet.sessions(holder, "backend_xid is not null and query !~ 'holder_id'")

        if is_aimed:
            wait_for(lambda: is_writing() or self._fleet.holder() != holder.host, "a write", 0.01)
        time.sleep(pause * (0.03 if is_aimed else 0.7))
        self.in_a_transaction += bool(is_writing())

    def _kill(self, holder):
        self._running.pop(holder.host).stop(signal.SIGKILL)

    def _stop(self, holder):
        assert self._running.pop(holder.host).stop() == 0
        assert self._fleet.holder() != holder.host

    def _freeze(self, holder):
        """Until the standby has been through a cycle, with or without the holder's locks."""
        (standby,) = (runner for runner in self._running.values() if runner is not holder)
        holder.send(signal.SIGSTOP)
        standby.reaches("active", after=len(standby.cycles))
        holder.send(signal.SIGCONT)

    def _cut(self, holder):
        self._fleet.sql(
            "select pg_terminate_backend(unnest(%s::int[]))", self._fleet.sessions(holder)
        )

    def _restart(self, _holder, mode="fast"):
        with self._fleet.server_down(mode):
            time.sleep(self._random.random() * 3)

    def _crash(self, holder):
        self._restart(holder, "immediate")


def run_faults(fleet, times, seed):
    """Return what was done. Fails unless the curated tables end right."""
    stream, faults = Stream(fleet, seed), Faults(fleet, seed)
    faults.start_runners()
    faults.working_holder()
    stream.watch_versions()
    with stream.flowing(per_second=30):
        faults.strike(times)
    ((quiet_since,),) = fleet.sql(f"select {NOW}")
    polled = "select 1 from curated.staging_write_status where last_mes_polled_at_utc > %s"
    wait_for(lambda: len(fleet.sql(polled, quiet_since)) == len(TYPES), "a last poll of each type")
    assert stream.differences() == {}
    return {
        "faults": dict(faults.struck),
        "faults in an open transaction": faults.in_a_transaction,
        "runners started": len(fleet.runners),
        "writes": dict(stream.done),
        "versions": fleet.sql("select count(*) from history.replaced")[0][0],
    }
