"""dbt's docs site as one page, with this site's own schedule on its overview."""

from typing import Any

from jinja2.utils import htmlsafe_json_dumps

from mes_curator.apps.docs_site.artifacts import compiled_manifest, read_catalog, read_page
from mes_curator.apps.pages.files import SIGNATURE
from mes_curator.core.dbt.protocol import Plan
from mes_curator.core.project.record import ESSENTIAL
from mes_curator.core.schedule import in_order
from mes_curator.core.store.session import Session
from mes_curator.core.store.type_state import TypeState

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
    """Only reads the database. No model is built, and no hook runs."""
    package = session.plan["package"]
    catalog = read_catalog(session.dbt)
    manifest = compiled_manifest(session.dbt, [t["id"] for t in session.plan["types"].values()])
    manifest["metadata"]["send_anonymous_usage_stats"] = False
    _hide_inner_macros(manifest, package)
    if overview := manifest["docs"].get(f"doc.{package}.__overview__"):
        has_state = all(f"model.{package}.{table}" in catalog["nodes"] for table in _STATE)
        types = session.state.types() if has_state else _default_types(session)
        table = _types_table(types, session.plan)
        overview["block_contents"] = overview["block_contents"].replace(_TYPES_GO_HERE, table)
        if package != manifest["metadata"]["project_name"]:
            # The front page stays the team's own, and ours is that of the package.
            overview["name"] = f"__{package}__"

    # dbt's own --static leaves the JSON unescaped, so a </script> in a comment breaks the page.
    page = read_page()
    for old, new in (
        ('<meta charset="utf-8">', f'<meta charset="utf-8">{SIGNATURE}{_POLICY}'),
        (_BROKEN_ICON, 'href="data:,"'),
        ('"CATALOG.JSON INLINE DATA"', htmlsafe_json_dumps(catalog)),
        ('"MANIFEST.JSON INLINE DATA"', htmlsafe_json_dumps(manifest)),
    ):
        page = page.replace(old, new, 1)
    return page


def _hide_inner_macros(manifest: dict[str, Any], package: str) -> None:
    """Hundreds of them would bury those that a model may call."""
    for macro in manifest["macros"].values():
        path = macro["original_file_path"].replace("\\", "/")
        is_shipped = path.startswith((*ESSENTIAL, "macros/marts/"))
        if macro["package_name"] == package and is_shipped and not macro["description"]:
            macro["docs"]["show"] = False


def _default_types(session: Session) -> list[TypeState]:
    models = session.plan["types"]
    return [
        TypeState.from_row(row, models[row["staging_type_id"]]) for row in session.plan["defaults"]
    ]


def _types_table(types: list[TypeState], plan: Plan) -> str:
    rows = [
        f"| [{type_.name}](#!/model/{plan['types'][type_.name]['id']}) "
        f"| {'reference' if type_.is_reference else 'event'} "
        f"| {_frequency(type_)} | {_DELETES[type_.delete_source]} |"
        for type_ in in_order(types)
    ]
    return "\n".join(["| Type | Kind | Curated | A delete in MES is |", "| --- " * 4 + "|", *rows])


def _frequency(type_: TypeState) -> str:
    if not type_.is_enabled:
        return "disabled"
    return f"every {type_.frequency_minutes:g} min" if type_.frequency_minutes else "every cycle"
