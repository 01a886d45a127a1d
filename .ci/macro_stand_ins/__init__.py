"""For sqlfluff: stand-ins of the right shape for the macros, which need dbt and a database."""

from collections.abc import Callable
from types import SimpleNamespace


def _gives(value: object) -> Callable[..., object]:
    return lambda *_arguments, **_options: value


change_column = mes_columns = _gives("last_edit_at")
live = lives = mes_deletes = over_time = _gives("a_subquery")
earlier = later = open_end = or_never = shift_start_by = utc_now = watermark = _gives("now()")
duration = state_format_version = units_per_second = _gives("1")
next_run_start = rate_of_earlier_job = reject_class = small_stop_seconds = stop_class = _gives("1")
is_in_line_shift = _gives("true")
past_middle = value_in_total = _gives("1")
add_days = add_minutes = date_part = previous_run_start = shift_day_at = _gives("now()")
whole_number = _gives(14)
optional_day = _gives("current_date")
boolean_literal = is_stale = is_usable_time = is_valid_at = _gives("true")
folded = name_key = own_text = text_literal = _gives("'text'")
across_entities = measure_columns = measure_totals = oee_ratios = _gives("1 as oee")
restatements_to_read = _gives("restated")
inlined = _gives("not materialized")
recursive = _gives("recursive")
type_defaults = _gives([{"processing_order": 1, "curate_frequency": 1}] * 2)
dbt = SimpleNamespace(date_trunc=_gives("now()"))


def mapped(things: str, *_arguments: object) -> str:
    return f"select * from {things}"
