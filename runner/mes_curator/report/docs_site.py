"""dbt's docs site as one page, with this site's own schedule on its overview."""

import logging
from pathlib import Path
from typing import Any

from dbt.task.docs import DOCS_INDEX_FILE_PATH
from jinja2.utils import htmlsafe_json_dumps

from mes_curator.messages import brief
from mes_curator.report.files import SIGNATURE
from mes_curator.schedule import TypeState, in_order
from mes_curator.session import Session

log = logging.getLogger(__name__)

# dbt's page carries a tracker. The manifest turns it off, and this policy would stop it anyway.
_POLICY = (
    '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; '
    "script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; "
    'img-src data: blob:; font-src data:">'
)
_BROKEN_ICON = """href="${require('./assets/favicons/favicon.ico')}\""""
_TYPES_GO_HERE = "<!-- types -->"
_STATE = ("staging_type_config", "staging_write_status", "staging_type_result")
_DELETES = {
    "log": "curated, from the delete log",
    "compare": "curated, by comparing keys",
    None: "not curated: the row stays",
}


def render(session: Session) -> str:
    """Reads only the database's catalog and the schedule. No model is compiled and no hook runs."""
    catalog = _catalog(session)
    manifest = session.dbt.manifest.writable_manifest().to_dict()
    manifest["metadata"]["send_anonymous_usage_stats"] = False
    project = manifest["metadata"]["project_name"]
    if overview := manifest["docs"].get(f"doc.{project}.__overview__"):
        has_state = all(f"model.{project}.{table}" in catalog["nodes"] for table in _STATE)
        table = _types_table(
            session.state.types() if has_state else _default_types(session), project
        )
        overview["block_contents"] = overview["block_contents"].replace(_TYPES_GO_HERE, table)

    # dbt's own --static leaves the JSON unescaped, so a </script> in a comment breaks the page.
    page = Path(DOCS_INDEX_FILE_PATH).read_text(encoding="utf-8")
    for old, new in (
        ('<meta charset="utf-8">', f'<meta charset="utf-8">{SIGNATURE}{_POLICY}'),
        (_BROKEN_ICON, 'href="data:,"'),
        ('"CATALOG.JSON INLINE DATA"', htmlsafe_json_dumps(catalog)),
        ('"MANIFEST.JSON INLINE DATA"', htmlsafe_json_dumps(manifest)),
    ):
        page = page.replace(old, new, 1)
    return page


def _catalog(session: Session) -> dict[str, Any]:
    call = session.dbt.invoke(["docs", "generate", "--no-compile"])
    catalog = call.result.to_dict() if call.result else {"nodes": {}, "sources": {}}
    for problem in [call.exception] if call.exception else catalog.pop("errors") or []:
        log.warning(
            "Some columns will have no data type. dbt could not read them: %s", brief(problem)
        )
    return catalog


def _default_types(session: Session) -> list[TypeState]:
    models = session.plan["types"]
    return [
        TypeState.from_row(row, models[row["staging_type_id"]]) for row in session.plan["defaults"]
    ]


def _types_table(types: list[TypeState], project: str) -> str:
    rows = [
        f"| [{type_.name}](#!/model/model.{project}.{type_.name}) "
        f"| {'reference' if type_.is_reference else 'event'} "
        f"| {_frequency(type_)} | {_DELETES[type_.delete_source]} |"
        for type_ in in_order(types)
    ]
    return "\n".join(["| Type | Kind | Curated | A delete in MES is |", "| --- " * 4 + "|", *rows])


def _frequency(type_: TypeState) -> str:
    if not type_.is_enabled:
        return "disabled"
    return f"every {type_.frequency_minutes:g} min" if type_.frequency_minutes else "every cycle"
