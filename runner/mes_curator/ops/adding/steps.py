"""The steps of `curator add`: read the project and the catalog, decide, write, and parse again."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from mes_curator.base.errors import SetupError
from mes_curator.core.dbt.client import Dbt
from mes_curator.core.project.location import ProjectOptions, find_project, packaged_project
from mes_curator.ops.adding import plan
from mes_curator.ops.adding.catalog import Catalog, count_rows, read_catalog
from mes_curator.ops.adding.choices import ENOUGH_ROWS, Overrides
from mes_curator.ops.adding.files import Layout, new_files, read_layout
from mes_curator.ops.adding.inventory import Inventory, take_inventory
from mes_curator.ops.adding.lookup import where_to_look
from mes_curator.ops.adding.names import Names
from mes_curator.ops.adding.plan import Additions
from mes_curator.ops.adding.texts import model_text, yaml_text

log = logging.getLogger(__name__)


def add_types(
    project: ProjectOptions, typed: Sequence[str], overrides: Overrides, dry_run: bool
) -> tuple[Additions, Path]:
    """With no table typed, all are added. Also returns the folder of the models."""
    if find_project(project.project_dir).resolve() == packaged_project():
        raise SetupError(
            "`curator add` writes into your own copy of the dbt project, and this is the packaged "
            "one. Run `curator init DIR`, and then this command in DIR, or with --project-dir DIR."
        )
    with closing(Dbt(project)) as dbt:
        _check_macros(dbt)
        layout = read_layout(dbt.project_dir)
        inventory = take_inventory(dbt.manifest, layout.project_name)
        catalog = read_catalog(dbt, plan.mes_source(inventory))
        tables, additions = plan.select_tables(catalog, inventory, typed)
        uncounted = [table.name for table in tables if table.rows is None and table.can_read]
        counts = count_rows(dbt, catalog, uncounted, ENOUGH_ROWS)

    if catalog.hides_tables and not typed:
        log.warning("%s tables were found. %s", len(catalog.tables), where_to_look(catalog))
    tables = [replace(table, rows=counts.get(table.name, table.rows)) for table in tables]
    names = Names(inventory, layout.file_stems(), catalog.longest_name)
    additions.types, refused = plan.plan_types(tables, catalog, inventory, names, overrides)
    additions.refused |= refused
    if typed and additions.refused:
        causes = [f"Cannot add {table}. {why}" for table, why in additions.refused.items()]
        raise SetupError("\n".join([*causes, "Nothing was added."]))
    if additions.types and not dry_run:
        with new_files(_texts(additions, layout, inventory, catalog)):
            _check_parse(project, additions, layout)
    return additions, layout.models_dir


def _check_macros(dbt: Dbt) -> None:
    dbt.check_release()
    if not any(macro.name == "mes_catalog" for macro in dbt.manifest.macros.values()):
        raise SetupError(
            f"The project in {dbt.project_dir} is from a release that has no `curator add`. Run "
            "`curator upgrade` in that folder. If the curator is a package there, give this "
            "release in packages.yml instead."
        )


def _texts(
    additions: Additions, layout: Layout, inventory: Inventory, catalog: Catalog
) -> dict[Path, str]:
    """The YAML comes first: a project whose model lacks its source entry does not parse."""
    texts = {}
    for new in additions.types:
        path = layout.path(new.folder.value, f"{new.name}.sql")
        texts[path.with_suffix(".yml")] = yaml_text(new, inventory, catalog)
        texts[path] = model_text(new, inventory)
    return texts


def _check_parse(project: ProjectOptions, additions: Additions, layout: Layout) -> None:
    """A site's own settings can spoil a new model. The next command reuses this parse."""
    try:
        with closing(Dbt(project)) as dbt:
            nodes = take_inventory(dbt.manifest, layout.project_name).nodes
    except SetupError as error:
        raise SetupError(f"Nothing was added, since with the new files {error}") from error
    types = {node.name for node in nodes if node.is_type and node.is_enabled}
    for new in additions.types:
        if new.name not in types:
            raise SetupError(
                f"Nothing was added, since a model in {layout.models_dir / new.folder.value} does "
                "not become a type. In dbt_project.yml, that folder has to be enabled, and "
                "incremental with the strategy curate. .dbtignore must not list it."
            )
