"""The steps of `curator add`: read the project and the catalog, decide, write, and parse again."""

import logging
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import yaml

from mes_curator.base.errors import SetupError
from mes_curator.core.dbt.client import Dbt
from mes_curator.core.project.location import ProjectOptions, find_project, packaged_project
from mes_curator.ops.adding.catalog import read_catalog, with_counted_rows
from mes_curator.ops.adding.choices import ENOUGH_ROWS, FOLDERS, Overrides
from mes_curator.ops.adding.files import new_files
from mes_curator.ops.adding.inventory import take_inventory
from mes_curator.ops.adding.lookup import where_to_look
from mes_curator.ops.adding.plan import Additions, NewType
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
        dbt.check_release()
        models_dir, inventory = _models_dir(dbt.project_dir), take_inventory(dbt.manifest)
        catalog = read_catalog(dbt, inventory.mes_source)
        # Files that dbt does not read count too, since none may be overwritten.
        stems = [path.stem for name in FOLDERS for path in models_dir.glob(f"{name}/*")]
        additions = Additions(catalog, inventory, stems)
        tables = with_counted_rows(dbt, catalog, additions.select(typed), ENOUGH_ROWS)

    if catalog.hides_tables and not typed:
        log.warning("%s tables were found. %s", len(catalog.tables), where_to_look(catalog))
    additions.plan(tables, overrides)
    if typed and additions.refused:
        causes = [f"Cannot add {table}. {why}" for table, why in additions.refused.items()]
        raise SetupError("\n".join([*causes, "Nothing was added."]))
    if additions.types and not dry_run:
        texts = {}
        for new in additions.types:
            # The YAML comes first: a project whose model lacks its source entry does not parse.
            folder = models_dir / new.folder.value
            texts[folder / f"{new.name}.yml"] = yaml_text(new, inventory, catalog)
            texts[folder / f"{new.name}.sql"] = model_text(new, inventory)
        with new_files(texts):
            _check_parse(project, additions.types, models_dir)
    return additions, models_dir


def _models_dir(project_dir: Path) -> Path:
    project = yaml.safe_load((project_dir / "dbt_project.yml").read_bytes())
    paths = project.get("model-paths") or ["models"]
    return project_dir / ("models" if "models" in paths else paths[0])


def _check_parse(project: ProjectOptions, added: list[NewType], models_dir: Path) -> None:
    """A site's own settings can spoil a new model. The next command reuses this parse."""
    try:
        with closing(Dbt(project)) as dbt:
            nodes = take_inventory(dbt.manifest).nodes
    except SetupError as error:
        raise SetupError(f"Nothing was added, since with the new files {error}") from error
    types = {node.name for node in nodes if node.is_type and node.is_enabled}
    for new in added:
        if new.name not in types:
            raise SetupError(
                f"Nothing was added, since a model in {models_dir / new.folder.value} does "
                "not become a type. In dbt_project.yml, that folder has to be enabled, and "
                "incremental with the strategy curate. .dbtignore must not list it."
            )
