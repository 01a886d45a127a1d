"""The project's Jinja, as syntax trees."""

from dbt_common.clients.jinja import get_environment
from jinja2 import nodes

from mes_curator.core.project.location import packaged_project

ROOT = packaged_project()


def parse(text):
    return get_environment().parse(text)


def trees(pattern):
    return {path: parse(path.read_text(encoding="utf-8")) for path in sorted(ROOT.glob(pattern))}


def macros(pattern="macros/**/*.sql"):
    """By name. A materialization is one too."""
    return {
        macro.name.removeprefix("dbt_macro__"): macro
        for tree in trees(pattern).values()
        for macro in tree.find_all(nodes.Macro)
    }


def called_names(tree):
    return {call.node.name for call in tree.find_all(nodes.Call) if type(call.node) is nodes.Name}
