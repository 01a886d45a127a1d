"""What a command did to one type, step or lake."""

from dataclasses import dataclass, field
from typing import Any

from mes_curator.core.store.type_state import TypeState


@dataclass(frozen=True)
class Change:
    subject: str
    # For people. The details are for programs, and for the record.
    message: str
    details: dict[str, Any] = field(default_factory=dict)


def next_cycle(type_: TypeState) -> str:
    """When a change to the type takes effect."""
    if type_.is_enabled:
        return "in the next cycle"
    return f"after `curator resume {type_.name}`, since it is paused"
