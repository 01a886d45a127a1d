"""What the options and the files say of a site, before any database is asked."""

import os
import re
from contextlib import closing
from typing import Any

import yaml

from mes_curator.core.dbt.environment import dbt_variable, find_profiles_dir, hide_secrets_of
from mes_curator.core.dbt.plain_profile import read_target
from mes_curator.core.project.location import ProjectOptions, packaged_project, project_var_names

PROFILE = "mes_curator"


def names_a_mes(options: ProjectOptions) -> bool:
    """A dbt project of the site's own does, and so does a var that says where MES is."""
    if options.project_dir or os.path.lexists("dbt_project.yml"):
        return True
    names = [*options.vars, *project_var_names(packaged_project())]
    return any(name.lower().startswith("mes_") for name in names)


def is_meant(options: ProjectOptions) -> bool:
    """Whether anything points to a profile of ours, even to one that is missing or broken."""
    variables = map(dbt_variable, ("PROFILES_DIR", "PROFILE", "TARGET"))
    if options.profiles_dir or options.target or any(variables):
        return True
    if any(os.path.lexists(name) for name in ("profiles.yml", "profiles.yaml")):
        return True
    path = find_profiles_dir(options) / "profiles.yml"
    try:
        profiles = yaml.safe_load(path.read_bytes()) or {}
        return any(re.sub(r"\W", "_", str(name).lower()) == PROFILE for name in profiles)
    except (FileNotFoundError, NotADirectoryError):
        return path.is_symlink()
    except (OSError, ValueError, TypeError, yaml.YAMLError):
        return True


def credentials_of(options: ProjectOptions) -> Any:
    """dbt's adapter signs in. dbt itself is started only for a profile that is not plain."""
    folder = find_profiles_dir(options)
    name, target = dbt_variable("PROFILE") or PROFILE, options.target or dbt_variable("TARGET")
    if (found := read_target(folder, name, target, options.vars)) and found.credentials:
        hide_secrets_of(found.credentials)
        return found.credentials
    from mes_curator.core.dbt import client

    with closing(client.Dbt(options)) as dbt:
        return dbt.credentials
