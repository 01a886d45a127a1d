"""An operator who gives one command after the other, and purges when the gate lets him."""

from collections import Counter

from support.soak.plant import DELETE, UNNAMED, SoakPlant
from support.soak.redo import WITH_INFO
from support.true_plant import LOGGED, PURGED

# The right verdict for each context, by how a type's deletes are found.
LOG = (("purge", UNNAMED), ("delete", DELETE))
COMPARED = (("delete", ""),)
NO_CONTEXT = "curator: missing from MES"


class Operator:
    def __init__(self, site, plant, random):
        self._site, self._plant, self._random = site, plant, random
        self.running, self.done = None, Counter()

    def begin(self):
        if not self.running:
            self._name, command = self._choose()
            self.running = self._site.launch("command", *command)

    def look(self):
        """A command may fail, since faults strike it too."""
        if not self.running or (code := self.running.exit_code) is None:
            return
        allowed = (0, 1, 2, self.running.must_exit_with)
        assert code in allowed, f"{self.running.host} exited with {code}:\n{self.running.log}"
        self._site.tell(f"{self.running.host} exited with {code}.")
        self.done[f"{self._name}{', failed' if code else ''}"] += 1
        if self._plant.gated and code == 0:
            self._plant.note_what_was_polled()
            self._plant.act(self._random.choice([SoakPlant.purge, SoakPlant.purge_and_reuse]))
        self.running = self._plant.gated = None

    def decide_what_is_held(self):
        """With no faults."""
        for decision in self._open_decisions():
            self._site.command(*decision)

    def _choose(self):
        random, plant = self._random, self._plant
        paused = "select 1 from curated.staging_type_config where not is_enabled"
        if self._site.sql(paused) and random.random() < 0.5:
            return "resume", ("resume", "--all")
        for decision in self._open_decisions():
            if random.random() < 0.5:
                return "deletes --as", decision
        if random.random() < 0.35 and (date := plant.next_purge_date()):
            plant.note_what_was_polled()
            plant.act(lambda _: plant.edit_with_no_stamp(before=date))
            plant.gated = date
            return "the purge's gate", ("verify", "--before", date.isoformat(), "--repair")
        table = random.choice([*PURGED, "item_prod", "item_prod"])
        commands = {
            "reload": ("reload", table),
            "reload --since": ("reload", table, "--since", plant.now.date().isoformat()),
            "deletes --undo": ("deletes", random.choice(LOGGED), "--undo", "--yes"),
            "pause": ("pause", table),
            "retry": ("retry", table),
            "verify": ("verify", "--select", table),
            "verify --repair": ("verify", "--repair", "--select", table),
            "status": ("status", "--json"),
            "run --once": ("run", "--once", *WITH_INFO),
            "publish": ("publish", "--to", self._site.lake, "--wait", 0),
            "redo --retry-all": ("redo", "--retry-all", *WITH_INFO),
        }
        return random.choice(list(commands.items()))

    def _open_decisions(self):
        for table in LOGGED:
            for verdict, context in COMPARED if table in self._site.compared else LOG:
                if self._is_held(table, context):
                    yield "deletes", table, "--as", verdict, "--context", context, "--yes"

    def _is_held(self, table, context):
        held = f"select 1 from curated.{table}_departures where departure = 'held'"
        is_standing = (
            "corrected_at_utc is null and (ended_at_utc is null or displaced_at_utc is not null)"
        )
        return self._site.sql(
            f"{held} and {is_standing} and delete_context = %s", context or NO_CONTEXT
        )
