"""Spares dbt the making of a protobuf message for each event that nobody hears."""

from typing import Any

from dbt_common.events.base_types import BaseEvent, DebugLevel, DynamicLevel, InfoLevel
from dbt_common.events.event_manager import EventManager

from mes_curator.core.dbt.tuning import hears_only


def tune() -> None:
    from dbt.tracking import track_behavior_change_warn

    hears_only("BehaviorChangeEvent")(track_behavior_change_warn)
    for level in (DebugLevel, DynamicLevel, InfoLevel):
        level.__init__ = _note_fields
    read_field, fire = BaseEvent.__getattr__, EventManager.fire_event

    def fill_then_read(event: Any, name: str) -> Any:
        _fill(event)
        return read_field(event, name)

    def fire_if_heard(
        manager: Any,
        e: Any,
        level: Any = None,
        node: Any = None,
        force_warn_or_error_handling: bool = False,
    ) -> None:
        # A project's flags can turn a warning into an error.
        may_raise = force_warn_or_error_handling or (level or e.level_tag()) == "warn"
        if may_raise or _is_heard(manager, type(e).__name__):
            fire(manager, e, level, node, force_warn_or_error_handling)

    BaseEvent.__getattr__, EventManager.fire_event = fill_then_read, fire_if_heard


def _note_fields(event: Any, *arguments: Any, **fields: Any) -> None:
    vars(event)["_unfilled"] = arguments, fields


def _fill(event: Any) -> None:
    if noted := vars(event).pop("_unfilled", None):
        BaseEvent.__init__(event, *noted[0], **noted[1])


def _is_heard(manager: Any, name: str) -> bool:
    return bool(manager.loggers) or any(
        name in getattr(listener, "event_names", (name,)) for listener in manager.callbacks
    )
