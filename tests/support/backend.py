"""A database for the tests, with the project parsed once for it."""

from importlib.resources import files

import yaml

from mes_curator.core.dbt.client import Dbt
from mes_curator.core.project.location import ProjectOptions, packaged_project
from mes_curator.core.store.database import open_engine

MES_SCHEMA = files("mes_curator.apps.demo").joinpath("mes_schema.sql").read_text(encoding="utf-8")


def write_profile(folder, output):
    folder.mkdir(parents=True, exist_ok=True)
    profile = {"mes_curator": {"target": "test", "outputs": {"test": output}}}
    (folder / "profiles.yml").write_text(yaml.safe_dump(profile), encoding="utf-8")
    return folder


class Backend:
    """As it stands this suits DuckDB and PostgreSQL. SQL Server's is in sqlserver.py."""

    # What `mes.` in a test's SQL stands for.
    mes = "dbo"
    is_babelfish = False

    def __init__(self, output, folder, project_dir=None, vars=None):
        self.name, self.output, self.vars = output["type"], output, vars or {}
        self.profiles_dir = write_profile(folder, output)
        self.project_dir = project_dir or packaged_project()
        self.dbt = Dbt(ProjectOptions(self.project_dir, folder, None, dict(self.vars)))
        self.engine = open_engine(self.dbt.credentials)

    def with_project(self, project_dir, folder):
        """The same database under an edited copy of the project. A parse takes seconds."""
        return type(self)(self.output, folder, project_dir, self.vars)

    def close(self):
        self.engine.dispose()
        self.dbt.close()

    def translate(self, sql):
        """A test's SQL, which is written for PostgreSQL."""
        return sql

    def reset(self):
        """An empty MES, and no curated schema."""
        # dbt keeps one DuckDB file open in a process, so another test's has closed our connections.
        self.engine.dispose()
        schemas = ("dbo", "curated", "curated_marts")
        drop = "".join(f"drop schema if exists {name} cascade;" for name in schemas)
        create = MES_SCHEMA.replace("create table ", "create table dbo.")
        with self.engine.connect() as connection:
            connection.exec_driver_sql(f"{drop} create schema dbo; {create}")
