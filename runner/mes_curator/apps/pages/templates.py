"""Jinja for a page of the curator's, with the parts and the filters that all its pages share."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, Template

from mes_curator.apps.pages.files import SIGNATURE
from mes_curator.base.printing import duration, length, quantity


@cache
def template(package: str, name: str) -> Template:
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(each, ".") for each in (package, __package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["signature"] = SIGNATURE
    templates.filters.update(
        percent=percent,
        points=lambda fraction: f"{fraction * 100:+z.1f}",
        number="{:z,.0f}".format,
        tenths="{:z,.1f}".format,
        duration=duration,
        time_span=length,
        quantity=quantity,
    )
    return templates.get_template(name)


def percent(fraction: float | None) -> str:
    return "n/a" if fraction is None else f"{fraction:.1%}"
