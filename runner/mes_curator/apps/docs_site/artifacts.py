"""What dbt gives the docs site: its page, the catalog, and the manifest with compiled SQL."""

import logging
from importlib.resources import files
from typing import Any

from mes_curator.base.messages import brief
from mes_curator.core.dbt.client import Dbt

log = logging.getLogger(__name__)


def read_page() -> str:
    return files("dbt.task.docs").joinpath("index.html").read_text(encoding="utf-8")


def read_catalog(dbt: Dbt) -> dict[str, Any]:
    call = dbt.invoke(["docs", "generate", "--no-compile"])
    catalog: dict[str, Any] = call.result.to_dict() if call.result else {"nodes": {}, "sources": {}}
    for problem in [call.exception] if call.exception else catalog.pop("errors") or []:
        log.warning(
            "Some columns will have no data type. dbt could not read them: %s", brief(problem)
        )
    return catalog


def compiled_manifest(dbt: Dbt, first: list[str]) -> dict[str, Any]:
    """dbt stops at a model that does not compile, so those in `first` have their own call."""
    models = {id_: n for id_, n in dbt.manifest.nodes.items() if n.resource_type == "model"}
    for ids in (first, [id_ for id_ in models if id_ not in first]):
        selected = [".".join(models[id_].fqn) for id_ in ids]
        command = ["compile", "--indirect-selection", "empty", "--select", *selected]
        if ids and (problem := dbt.run_models(command, {}).exception):
            log.warning("Some models will show no compiled SQL: %s", brief(problem))
    return dict(dbt.manifest.writable_manifest().to_dict())
