"""A site edits its project and vars at random, and runs plain dbt and the runner each time."""

import random
import shutil
from contextlib import suppress

import pytest

from mes_curator.base.errors import SetupError
from support.site import ago
from support.small_project import configure, site_of, write, write_project

CONFIGS = [
    "materialized='table'",
    "materialized='view', incremental_strategy=none",
    "materialized='table', incremental_strategy=none",
    "incremental_strategy='delete+insert', full_refresh=true",
    "full_refresh=true",
    "enabled=false",
    "alias='production'",
    "alias='uom'",
    "schema='marts'",
    "unique_key='wo_id'",
    "on_schema_change='sync_all_columns'",
]
PROJECT_EDITS = [
    ("+materialized: incremental", "+materialized: table"),
    ("+incremental_strategy: curate", "+incremental_strategy: append"),
    ("+full_refresh: false", "+full_refresh: true"),
    ("{{ prepare_target() }}", "select 1"),
    ("start_fails: true", "start_fails: false"),
    ("    events:", "    happenings:"),
]
VARS = [
    {"mes_schema": "trial"},
    {"delete_source": "compare", "purge_age_days": 90},
    {"lookback_minutes": 5000000},
]
DBT_COMMANDS = [("run",), ("run", "--full-refresh"), ("build",), ("build", "--full-refresh")]


def model_of(folder):
    (model,) = (
        file for file in folder.glob("models/**/*.sql") if "Reclassifying" in file.read_text()
    )
    return model


def change_text(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def edit_config(folder, pick, variables):
    configure(folder, model_of(folder), pick.choice(CONFIGS))


def edit_project(folder, pick, variables):
    change_text(folder / "dbt_project.yml", *pick.choice(PROJECT_EDITS))


def edit_folder(folder, pick, variables):
    model, place = model_of(folder), folder / "models" / pick.choice([".", "marts", "reference"])
    place.mkdir(exist_ok=True)
    model.rename(place / model.name)


def edit_names(folder, pick, variables):
    """The type gets another name, and something else may take its table."""
    model = model_of(folder)
    model.rename(model.with_stem("production"))
    change_text(folder / "models/events/item_prod.yml", "name: item_prod", "name: production")
    name, text = pick.choice(
        [
            ("models/item_prod.sql", "select 1 as row_id"),
            (
                "models/other.sql",
                "{{ config(alias='ITEM_PROD', materialized='table') }} select 1 as a",
            ),
            ("seeds/item_prod.csv", "row_id\n1\n"),
        ]
    )
    write(folder, name, text)


def edit_source(folder, pick, variables):
    if pick.random() < 0.5:
        change_text(model_of(folder), "source('mes', 'item_prod')", "source('mes', 'item_cons')")
    else:
        change_text(folder / "models/sources.yml", "{{ var('mes_schema', 'dbo') }}", "trial")


def edit_vars(folder, pick, variables):
    variables.update(pick.choice(VARS))


EDITS = [edit_config, edit_project, edit_folder, edit_names, edit_source, edit_vars]


@pytest.fixture
def rivals(site):
    """Rows with the purged row's key, in another table and in another MES."""
    site.insert("item_cons", row_id=1, wo_id="rival")
    site.sql("create schema trial")
    for table in ("item_prod", "item_cons", "uom", "staging_db_deleted_log"):
        site.sql(f"create table trial.{table} as select * from mes.{table} where 1 = 0")
    row = "(row_id, wo_id, last_edit_at) values (1, 'rival', :at)"
    site.sql(f"insert into trial.item_prod {row}", at=ago())
    yield
    site.sql("drop schema trial cascade")


@pytest.mark.slow
def test_no_edit_loses_a_purged_row(site, purged, rivals, tmp_path):
    pick = random.Random(f"edits on {site.name}")
    # Each kind of edit leads one round, and another may come with it.
    for round_, first in enumerate(EDITS):
        folder, variables = write_project(tmp_path / "plant"), {}
        edits = [first, *pick.sample([e for e in EDITS if e is not first], pick.randint(0, 2))]
        for edit in edits:
            edit(folder, pick, variables)
        site.insert("item_prod", row_id=10 + round_, wo_id="A")
        command = pick.choice(DBT_COMMANDS)

        # A project that dbt cannot parse builds nothing.
        with suppress(SetupError), site_of(site.backend, folder, **variables) as edited:
            edited.plain_dbt(*command)
            edited.command("run", "--once", "--force")
            edited.command("verify", "--repair")

        done = f"{[edit.__name__ for edit in edits]}, {variables}, dbt {command}"
        kept = site.rows("curated.item_prod")[0]
        assert {name: kept.get(name) for name in purged[0]} == purged[0], done
        shutil.rmtree(folder)
