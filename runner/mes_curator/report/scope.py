"""Which entities and days a report covers. No I/O."""

import difflib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from mes_curator.errors import SetupError
from mes_curator.report.content import Period

USUAL_DAYS = 14
MOST_DAYS = 3660


@dataclass(frozen=True)
class Entity:
    ent_id: int
    ent_name: str | None = None
    parent_ent_id: int | None = None
    ent_path: str | None = None
    target_oee: float | None = None

    @property
    def name(self) -> str:
        return (self.ent_name or "").strip() or f"Entity {self.ent_id}"

    @property
    def target(self) -> float | None:
        """As a fraction. A site can store a percentage or a fraction, and none aims at 1%."""
        if not self.target_oee or self.target_oee < 0:
            return None
        return float(self.target_oee) / (100 if self.target_oee > 1 else 1)


def chosen_entities(entities: Sequence[Entity], typed: Iterable[str]) -> set[int]:
    """The entities that were typed, by name, path or id, with everything below them."""
    chosen: set[int] = set()
    for text in typed:
        key = _plain(text)
        found = {
            x.ent_id for x in entities if key in (_plain(x.name), _plain(x.ent_path or x.name))
        }
        found = found or {x.ent_id for x in entities if key == str(x.ent_id)}
        if not found:
            names = {_plain(entity.name): entity.name for entity in entities}
            close = difflib.get_close_matches(key, names, n=8, cutoff=0)
            raise SetupError(
                f"There is no entity {text!r}. Give a name, a path or an id from "
                "dim_entity. The nearest names: "
                f"{', '.join(repr(names[x]) for x in close) or 'none'}."
            )
        chosen |= found
    while below := {x.ent_id for x in entities if x.parent_ent_id in chosen} - chosen:
        chosen |= below
    return chosen


def labels(entities: Sequence[Entity]) -> Mapping[int, str]:
    """Each entity's name, or its path where two share a name, as the fillers of two lines do."""
    uses = Counter(entity.name for entity in entities)
    return {x.ent_id: x.name if uses[x.name] == 1 else x.ent_path or x.name for x in entities}


def chosen_period(first: date | None, last: date | None, newest: date) -> Period:
    last = last or max(newest, first or newest)
    period = Period(first or last - timedelta(days=USUAL_DAYS - 1), last)
    if period.length.days > MOST_DAYS:
        raise SetupError(
            f"{period} is {period.length.days:,} days, and a report covers at most "
            f"{MOST_DAYS:,}. Narrow it with --from and --to."
        )
    return period


def _plain(text: str) -> str:
    return " ".join(text.replace("/", " / ").casefold().split())
