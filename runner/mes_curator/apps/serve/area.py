"""The part of the plant that `?entity=` names. Every page passes it on. No I/O."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlencode

from mes_curator.apps.pages.entities import Entity, chosen_entities, labels
from mes_curator.base.errors import SetupError


@dataclass(frozen=True)
class Area:
    # As links give it. Empty for the whole plant.
    name: str = ""
    # As an open board asks for it: by its id where it can, which outlasts a new name.
    key: str = ""
    # The entities in it. None is all.
    ent_ids: set[int] | None = None
    # Why it is not known.
    problem: str | None = None

    def has(self, ent_id: int) -> bool:
        return self.ent_ids is None or ent_id in self.ent_ids

    def link(self, route: str = "./", **parameters: object) -> str:
        query = urlencode({"entity": self.name, **parameters} if self.name else parameters)
        return f"{route}?{query}" if query else route


def find_area(entities: Sequence[Entity], typed: str) -> Area:
    if not (typed := typed.strip()):
        return Area()
    try:
        chosen = chosen_entities(entities, [typed])
    except SetupError as error:
        return Area(typed, typed, problem=str(error))

    def or_typed(text: str) -> str:
        """A name can stand for several entities, and one entity's name can be another's id."""
        with suppress(SetupError):
            if chosen_entities(entities, [text]) == chosen:
                return text
        return typed

    inside = [each for each in entities if each.ent_id in chosen]
    top = next((each for each in inside if each.parent_ent_id not in chosen), inside[0])
    return Area(or_typed(labels(entities)[top.ent_id]), or_typed(str(top.ent_id)), chosen)


def area_names(entities: Sequence[Entity], lines: Iterable[Entity]) -> list[str]:
    """Of the entities that have a line below them, in the order of the plant's tree."""
    above = {line.parent_ent_id for line in lines}
    while more := {each.parent_ent_id for each in entities if each.ent_id in above} - above:
        above |= more
    areas, names = [each for each in entities if each.ent_id in above], labels(entities)
    areas.sort(key=lambda each: (each.ent_path or each.name).casefold())
    return [names[each.ent_id] for each in areas]
