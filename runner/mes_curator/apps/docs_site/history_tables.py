"""Pages for each type's _versions and _departures tables.

They are no models, so that no parse and no cycle pays for them. Only the docs site has their nodes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from mes_curator.core.dbt.protocol import Plan

Node = dict[str, Any]

ABOUT = {
    "versions": (
        "Each row of {type} as it was before a build changed it. A version was current from its "
        "`curated_at_utc` until its `replaced_at_utc`. The current row is not here. "
        "In a model, `as_of()` gives the table as it was at a time."
    ),
    "departures": (
        "A record for each row of {type} that left MES, with when and why. The row's values stay "
        "in the curated table, or in its versions. A key has at most one open record, which has no "
        "`ended_at_utc`. `curator deletes` lists and decides the rows that are held."
    ),
}
# The columns of history_fields(), in macros/engine/history/tables.sql.
FIELDS = {
    "versions": {
        "replaced_at_utc": "When a build replaced this version.",
        "curator_departure": (
            "Why the row left MES, if this was its last version before that. "
            "`possible` means that the key may have been reused."
        ),
    },
    "departures": {
        "departed_at_utc": "The time of the delete log's entry, or when the row was found missing.",
        "departure": (
            "The verdict. A row that is `purged`, `held` or `missing` still counts. "
            "One that is `deleted` or `replaced` does not."
        ),
        "delete_context": "The context of the delete log's entry.",
        "decided_by": (
            "The rule that gave the verdict: `model`, `key`, `context`, `age`, `old_end`, "
            "`precedent`, `operator` or `shape`. Null for a plain delete, or an unknown cause."
        ),
        "recorded_at_utc": "When this record was written.",
        "ended_at_utc": "When the key came back, or another record corrected this one.",
        "evidence": "How it was found: `log`, `compare` or `sweep`.",
        "happened_at_utc": "When the row's event happened, or else its last edit.",
        "shape": (
            "What it looked like: `purge`, `accident`, `twin` (perhaps an edited key), `known` "
            "(like a purge that was decided) or `several` (perhaps a purge's first batch)."
        ),
        "successor_key": "The row's new key, where no log gave it.",
        "displaced_at_utc": "When another row took the key. The version replaced then is this row.",
        "corrected_at_utc": "When another record replaced this one.",
    },
}


@contextmanager
def in_catalog(nodes: dict[str, Any], plan: Plan) -> Iterator[None]:
    """dbt reads the columns of whole schemas, and keeps those of the tables that have a node."""
    added = {
        id_: replace(model, unique_id=id_, alias=f"{model.alias}_{kind}")
        for model in (nodes[type_["id"]] for type_ in plan["types"].values())
        for kind in ABOUT
        if (id_ := f"{model.unique_id}_{kind}") not in nodes
    }
    nodes.update(added)
    try:
        yield
    finally:
        for id_ in added:
            del nodes[id_]


def add_pages(manifest: dict[str, Any], catalog: dict[str, Any], plan: Plan) -> None:
    for type_ in plan["types"].values():
        model = manifest["nodes"][type_["id"]]
        for kind in ABOUT:
            id_ = f"{type_['id']}_{kind}"
            built = catalog["nodes"].get(id_, {}).get("columns", {})
            page = _page(model, kind) | {"columns": _columns(model, kind, type_["key"], [*built])}
            if manifest["nodes"].setdefault(id_, page) is page:
                manifest["parent_map"][id_], manifest["child_map"][id_] = [type_["id"]], []
                manifest["child_map"][type_["id"]].append(id_)
        model["description"] += f"\n\nIts history: {links(type_['id'])}."


def links(type_id: str) -> str:
    return ", ".join(f"[{kind}](#!/model/{type_id}_{kind})" for kind in ABOUT)


def _page(model: Node, kind: str) -> Node:
    name, alias = f"{model['name']}_{kind}", f"{model['alias']}_{kind}"
    code = f"-- This table has no model. The build of {model['name']} writes it."
    link = f"[{model['name']}](#!/model/{model['unique_id']})"
    return model | {
        "unique_id": f"{model['unique_id']}_{kind}",
        "name": name,
        "alias": alias,
        "relation_name": alias.join(model["relation_name"].rsplit(model["alias"], 1)),
        "fqn": [model["package_name"], "history", name],
        "path": f"history/{name}",
        "original_file_path": f"models/history/{name}",
        "description": ABOUT[kind].format(type=link),
        "config": model["config"] | {"materialized": "table", "unique_key": None, "meta": {}},
        "meta": {},
        "depends_on": {"nodes": [model["unique_id"]], "macros": []},
        "raw_code": code,
        "compiled_code": code,
    }


def _columns(model: Node, kind: str, key: list[str], built: list[str]) -> dict[str, Node]:
    """Those that the table has. Until it is built, those that the type's YAML describes."""
    own = {name.lower(): column["description"] for name, column in model["columns"].items()}
    if kind == "versions":
        own = {f"mes_{name}" if name in FIELDS[kind] else name: own[name] for name in own}
        own["curated_at_utc"] = "When this version became current."
        expected, otherwise = [*own], f"As `{model['name']}` had it in this version."
    else:
        expected, otherwise = key, f"Part of the row's key in `{model['name']}`."
    texts = own | FIELDS[kind]
    return {
        name: {"name": name, "description": texts.get(name.lower()) or otherwise, "tags": []}
        for name in built or [*expected, *FIELDS[kind]]
    }
