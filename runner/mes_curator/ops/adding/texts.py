"""The text of a new type's model and of its YAML."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

import yaml

from mes_curator.ops.adding.catalog import ROW_KEY, Catalog, Column
from mes_curator.ops.adding.choices import USUAL_CHANGE_COLUMN, how_often
from mes_curator.ops.adding.inventory import Inventory
from mes_curator.ops.adding.plan import NewType
from mes_curator.ops.adding.sql_words import needs_quotes

ADDED_COLUMNS = ("is_deleted", "deleted_at_utc", "delete_context", "curated_at_utc")
# For a project that has no source named mes.
USUAL_EXPRESSIONS = {
    "database": "{{ var('mes_database', none) | default(target.database, true) | string | trim }}",
    "schema": "{{ var('mes_schema', 'dbo') | string | trim }}",
}
# The days without an edit after which `dbt source freshness` warns.
QUIET_DAYS = {"reference": 365, "events": 30}
WIDTH = 94
WITH_DELETES = """\
-- {comment}
with changed as (

    {changed}

),

-- The keys that have left MES. A purged row stays live, and so does one that is back.
-- The rule behind is_real_delete is in macros/engine/departures/verdict.sql. The build asks it
-- again for all these rows together, and holds back deletes that look like a purge or an accident.
deletes as (

    select
        {deleted_key}
        deleted_at_utc,
        delete_context,
        is_real_delete as is_deleted
    from {mes_deletes} as judged

)

select
    changed.*,
    deletes.*
from changed
full join deletes
    on {same_key}
"""


def model_text(new: NewType, inventory: Inventory) -> str:
    def call(macro: str) -> str:
        return f"{{{{ {_qualified(macro, inventory)}() }}}}"

    select = f"select {call('mes_columns')}"
    source = f"from {{{{ source({new.source[0]!r}, {new.source[1]!r}) }}}}"
    if not new.key.value:
        comment = "Every row, since the table has no key. An edit is a deleted row and a new one."
        return f"-- {comment}\n{select}, {call('row_identity')} as {ROW_KEY}\n{source}\n"
    if change := new.change_column.value:
        column = change.name if change.name.isidentifier() else "change column"
        comment = f"Rows whose {column} is at or after the watermark."
        lines = [select, source, f"where {call('change_column')} >= {call('watermark')}"]
    else:
        comment, lines = "Every row, since the table has no change column.", [select, source]
    keys = {_sql(each.name): _sql(f"deleted_{each.name.lower()}") for each in new.key.value}
    return WITH_DELETES.format(
        comment=comment,
        changed="\n    ".join(lines),
        deleted_key="\n        ".join(f"{name}," for name in keys.values()),
        mes_deletes=call("mes_deletes"),
        same_key="\n    and ".join(f"changed.{key} = deletes.{name}" for key, name in keys.items()),
    )


def _sql(name: str) -> str:
    return as_text('"' + name.replace('"', '""') + '"' if needs_quotes(name) else name)


def yaml_text(new: NewType, inventory: Inventory, catalog: Catalog) -> str:
    model = {
        "name": new.name,
        "description": "\n\n".join(map(_paragraph, (_subject(new), _method(new)))) + "\n",
        "config": _config(new, inventory),
        "data_tests": [_qualified("valid_key", inventory)],
        "columns": list(_columns(new, inventory, catalog)),
    }
    blocks: list[dict[str, Any]] = [{"models": [model]}]
    if not new.is_source_declared:
        blocks.append({"sources": [_source(new, inventory)]})
    options: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "width": 10_000}
    return "\n".join(yaml.dump(block, Dumper=_Dumper, **options) for block in blocks)


def as_text(text: str) -> str:
    """dbt renders every value of a YAML file as Jinja. This renders as `text`."""
    return re.sub(r"\{(?=[{%#])", '{{ "{" }}', text)


def _qualified(name: str, inventory: Inventory) -> str:
    return f"{inventory.package}.{name}" if inventory.package else name


def _one_line(text: str | None) -> str:
    return " ".join("".join(each if each.isprintable() else " " for each in text or "").split())


def _paragraph(text: str) -> str:
    return as_text(textwrap.fill(text, WIDTH, break_long_words=False, break_on_hyphens=False))


def _subject(new: NewType) -> str:
    kind = "view" if new.table.is_view else "table"
    return _one_line(new.table.comment) or _one_line(f"The MES {kind} `{new.table.name}`.")


def _method(new: NewType) -> str:
    order = "before the event" if new.folder.value == "reference" else "after the reference"
    when = f"By default it is curated {how_often(new.frequency.value)}, {order} types."
    stays = "A row that MES deletes gets `is_deleted`, and one that it purges stays live."
    if not new.key.value:
        return (
            f"{when} It has no key, so the whole table is compared as a bag of rows. Two equal "
            "rows stay two, and an edit is a row with `is_deleted` and a new one."
        )
    if not new.has_watermark:
        return f"{when} It has no change column, so the whole table is compared. {stays}"
    return f"{when} {stays}"


def _config(new: NewType, inventory: Inventory) -> dict[str, Any]:
    meta: dict[str, Any] = {
        "is_reference_type": new.folder.value == "reference",
        "curate_frequency": new.frequency.value,
    }
    change = new.change_column.value
    if not (change and new.key.value and change.name.lower() == USUAL_CHANGE_COLUMN):
        meta["change_column"] = as_text(change.name) if change else False
    if new.key.value:
        meta["delete_source"] = "compare"
    if new.event_column:
        meta["event_column"] = as_text(new.event_column.name)
    key = tuple(as_text(column.name) for column in new.key.value) or (ROW_KEY,)
    # In a copy, dbt_project.yml says this of the types' folders.
    as_type = {"materialized": "curate", "incremental_strategy": "curate"}
    return {**(as_type if inventory.package else {}), "unique_key": key, "meta": meta}


def _columns(new: NewType, inventory: Inventory, catalog: Catalog) -> Iterator[dict[str, Any]]:
    def entry(name: str, description: str) -> dict[str, Any]:
        fields = {"name": as_text(name), "quote": needs_quotes(name), "description": description}
        return {key: value for key, value in fields.items() if value}

    def doc(name: str) -> str:
        package = f'"{inventory.package}", ' if inventory.package else ""
        return f'{{{{ doc({package}"{name}") }}}}' if name in inventory.docs else ""

    def usual_description(column: Column) -> str:
        name = column.name.lower()
        if new.has_watermark and column == new.change_column.value:
            finds = "When MES last wrote the row. The curator finds changes by this column."
            return (doc(name) if name == USUAL_CHANGE_COLUMN else "") or finds
        return doc(name) if name == "last_edit_by" else ""

    for column in new.table.columns:
        name = catalog.curated_name(column, is_bag=not new.key.value)
        yield entry(name, as_text(_one_line(column.comment)) or usual_description(column))
    if not new.key.value:
        yield entry(ROW_KEY, "The key that the curator gives the row, since MES gives it none.")
    yield from (entry(name, doc(name)) for name in ADDED_COLUMNS)


def _source(new: NewType, inventory: Inventory) -> dict[str, Any]:
    source_name, name = new.source
    entry: dict[str, Any] = {"name": name}
    if name != new.table.name:
        entry["identifier"] = as_text(new.table.name)
    entry["description"] = as_text(_subject(new))
    change = new.change_column.value
    # dbt's check takes a time, and fails on a date.
    if change and change.type != "date":
        freshness = {"warn_after": {"count": QUIET_DAYS[new.folder.value], "period": "day"}}
        entry["config"] = {"loaded_at_field": _sql(change.name), "freshness": freshness}
    else:
        entry["config"] = {"freshness": None}
    like = inventory.mes_source
    expressions = like.expressions if like else USUAL_EXPRESSIONS
    return {"name": source_name, **expressions, "tables": [entry]}


class _Dumper(yaml.SafeDumper):
    """Writes YAML in the form of the project's own files."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = '"' if "'" in text or not text.isprintable() else None
        is_prose = text.endswith("\n") and text.replace("\n", "").isprintable()
        return self.represent_scalar(self.DEFAULT_SCALAR_TAG, text, "|" if is_prose else style)

    def represent_tuple(self, items: tuple[str, ...]) -> yaml.SequenceNode:
        return self.represent_sequence(self.DEFAULT_SEQUENCE_TAG, items, flow_style=True)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(tuple, _Dumper.represent_tuple)
