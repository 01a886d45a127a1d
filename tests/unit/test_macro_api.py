"""What a model may call is described, and the curator's own macros name no mart."""

import re

import yaml

from support import jinja

DESCRIBED = {
    macro["name"]: macro
    for path in jinja.ROOT.glob("macros/**/*.yml")
    for macro in yaml.safe_load(path.read_text(encoding="utf-8"))["macros"]
}
MACROS = jinja.macros()


def test_each_macro_that_a_type_or_a_mart_calls_is_described():
    models = jinja.trees("models/*/*.sql")
    called = {
        name
        for path, tree in models.items()
        if path.parent.name != "state"
        for name in jinja.called_names(tree)
    }

    assert {"watermark", "live"} <= called
    assert (called & set(MACROS) | set(jinja.macros("macros/api/*.sql"))) - set(DESCRIBED) == set()


def test_the_described_arguments_are_the_macros_own():
    described = {n: [a["name"] for a in m.get("arguments", [])] for n, m in DESCRIBED.items()}

    assert described == {name: [each.name for each in MACROS[name].args] for name in DESCRIBED}


def test_the_curators_macros_name_no_mart():
    marts = "|".join(path.stem for path in jinja.ROOT.glob("models/marts/*.sql"))
    paths = [path for path in jinja.ROOT.glob("macros/**/*.sql") if "marts" not in path.parts]

    assert len(paths) > 50 and "dim_shift" in marts
    assert [path.name for path in paths if re.search(marts, path.read_text("utf-8"))] == []
