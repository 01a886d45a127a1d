"""The entities that a page shows, and their names. No I/O."""

import difflib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from mes_curator.base.errors import SetupError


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


def _plain(text: str) -> str:
    return " ".join(text.replace("/", " / ").casefold().split())
