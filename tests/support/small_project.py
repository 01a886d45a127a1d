"""A site's own project with two types and no marts, for tests that have to parse many edits."""

import shutil
from contextlib import closing, contextmanager

from mes_curator.core.project.location import packaged_project
from support.site import Site

SOURCES = """
sources:
  - name: mes
    database: "{{ var('mes_database', target.database) }}"
    schema: "{{ var('mes_schema', 'dbo') }}"
    tables:
      - name: uom
      - name: item_prod
      - name: item_cons
      - name: staging_db_deleted_log
"""
TYPE = """
models:
  - name: {name}
    config:
      unique_key: [{key}]
"""


def write_project(folder):
    packaged = packaged_project()
    shutil.copytree(packaged / "macros", folder / "macros")
    shutil.copytree(packaged / "models" / "state", folder / "models" / "state")
    shutil.copy(packaged / "dbt_project.yml", folder)
    (folder / "models" / "sources.yml").write_text(SOURCES)
    for group, name, key in [("events", "item_prod", "row_id"), ("reference", "uom", "uom_id")]:
        (models := folder / "models" / group).mkdir()
        shutil.copy(packaged / "models" / group / f"{name}.sql", models)
        (models / f"{name}.yml").write_text(TYPE.format(name=name, key=key))
    return folder


def write(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)


def replace(folder, name, old, new):
    text = (folder / name).read_text()
    assert old in text
    (folder / name).write_text(text.replace(old, new))


def configure(folder, name, arguments):
    (folder / name).write_text(f"{{{{ config({arguments}) }}}}\n" + (folder / name).read_text())


@contextmanager
def site_of(backend, folder, output=None, **variables):
    """The database of `backend`, under the project in `folder` as it is now."""
    profile, variables = backend.output | (output or {}), backend.vars | variables
    with (
        closing(type(backend)(profile, folder / "profile", folder, variables)) as edited,
        closing(Site(edited)) as site,
    ):
        yield site


def dbt_messages(call):
    """Whatever plain dbt said of its failure."""
    results = getattr(call.result, "results", [])
    return " ".join([str(call.exception or ""), *(str(each.message) for each in results)])
