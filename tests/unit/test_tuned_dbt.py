"""Each short cut through dbt or Jinja gives what the long way gives."""

import os
from types import SimpleNamespace
from unittest.mock import Mock, patch

import platformdirs
import pytest
from dbt.clients.jinja import MacroGenerator, MacroStack
from dbt.context.base import BaseContext
from dbt.context.macros import MacroNamespace, MacroNamespaceBuilder
from dbt.contracts.project import Project
from dbt.events.types import JinjaLogDebug, JinjaLogInfo, NothingToDo
from dbt_common.clients import jinja
from dbt_common.dataclass_schema import ValidationError
from dbt_common.events.event_manager import EventManager
from dbt_common.exceptions import CompilationError
from jinja2 import Environment, pass_context
from jinja2.sandbox import SandboxedEnvironment, unsafe

from mes_curator.core.dbt.tuning import hears_only, templates, tune_dbt


@pytest.fixture(autouse=True)
def tuned():
    tune_dbt()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache"


def macro(name, body="", package="plant"):
    return SimpleNamespace(
        name=name,
        package_name=package,
        unique_id=f"macro.{package}.{name}",
        macro_sql=f"{{% macro {name}(n=0) %}}{body}{{% endmacro %}}",
    )


def test_an_event_is_made_only_if_it_is_heard():
    manager, heard = EventManager(), []
    manager.add_callback(hears_only("JinjaLogInfo")(lambda event: heard.append(event.data.msg)))
    unheard = JinjaLogDebug(msg="a")

    manager.fire_event(unheard)
    manager.fire_event(JinjaLogInfo(msg="b"))
    assert heard == ["b"] and "pb_msg" not in vars(unheard)

    manager.add_callback(lambda event: None)
    manager.fire_event(unheard)
    assert heard == ["b", "a"]


def test_a_warning_that_nobody_hears_can_still_be_an_error():
    manager = EventManager()
    manager.warn_error = manager.require_warn_or_error_handling = True

    with pytest.raises(CompilationError):
        manager.fire_event(NothingToDo())


@pytest.mark.parametrize("own_package", ["plant", "utils", "dbt"])
def test_a_node_is_offered_the_macros_that_dbt_would_offer(own_package):
    names = {"plant": "ab", "utils": "bcd", "dbt": "acef", "dbt_postgres": "fg"}
    packages = {p: {n: macro(n, package=p) for n in each} for p, each in names.items()}
    context, given = {}, ("plant", own_package, MacroStack(), ["dbt_postgres", "dbt"], object())

    def fields(member):
        if isinstance(member, dict):
            return {name: fields(each) for name, each in member.items()}
        return vars(member)

    one_by_one = MacroNamespaceBuilder(*given)
    for macros in packages.values():
        one_by_one.add_macros(macros.values(), context)
    plain = MacroNamespace(**vars(one_by_one.build_namespace({}, context)))

    quick = MacroNamespaceBuilder(*given).build_namespace(packages, context)
    assert fields(quick) == fields(dict(plain))
    assert quick.get_from_package("utils", "b").macro is packages["utils"]["b"]


def test_an_inner_macro_returns_and_fails_as_in_dbt():
    def failure(outer):
        with pytest.raises(CompilationError) as caught:
            outer("text")
        return type(caught.value), str(caught.value.exc), caught.value.stack

    macros = [
        macro("outer", "{{ return(inner(n) + [1]) }}"),
        macro("inner", "{{ return([n + 1]) }}"),
    ]
    context, stack, node = {"return": BaseContext._return}, MacroStack(), Mock()
    context |= {each.name: MacroGenerator(each, context, node, stack) for each in macros}

    assert context["outer"](1) == [2, 1]
    node.depends_on.add_macro.assert_called_once_with("macro.plant.outer")
    # Without a stack, each call goes through dbt's own call_macro().
    plain = {"return": BaseContext._return}
    plain |= {each.name: MacroGenerator(each, plain) for each in macros}
    assert failure(context["outer"]) == failure(plain["outer"])
    assert stack.depth == 0


@pytest.mark.parametrize(
    "text",
    [
        "{{ row.name }} {{ row.absent }} {{ row.items() | list }} {{ row._own }} {{ range(2) }}",
        "{{ row.__class__ }} {{ name.__len__ }} {{ row.absent.more }}",
        "{% set name = 'inner' %}{{ name }} {{ reads_name() }}",
        "{% for name in 'ab' %}{{ name.upper() }} {{ reads_name() }} {{ plain(n=1) }}{% endfor %}",
        "{{ '{0.__class__}'.format(name) }}",
        "{{ forbidden() }}",
        "{{ ended() is undefined }}",
    ],
)
def test_the_sandbox_gives_and_refuses_what_jinjas_does(text):
    names = {
        "row": {"name": "wo", "items": 1, "_own": 2},
        "name": "outer",
        "reads_name": pass_context(lambda context: context["name"]),
        "plain": lambda **named: named,
        "forbidden": unsafe(lambda: 1),
        "ended": lambda: next(iter(())),
    }

    def outcome(environment):
        try:
            return environment.from_string(text).render(names)
        except Exception as error:
            return repr(error)

    assert outcome(jinja.get_environment()) == outcome(SandboxedEnvironment())


def test_bad_data_fails_its_schema_each_time():
    for _ in range(2):
        Project.validate({"name": "plant"})
        with pytest.raises(ValidationError):
            Project.validate({"name": "plant", "model-paths": 5})


def was_compiled(text):
    """Whether a new command has to compile it."""
    with patch.object(
        Environment, "compile", autospec=True, side_effect=Environment.compile
    ) as spy:
        templates.kept_code(jinja.get_environment(), text, "plain")
    return spy.called


GREET = macro("greet", "\n{{ greeting(n) }} from the plant").macro_sql


def test_only_a_macros_code_is_kept_between_commands(folder):
    secret = "{{ 'the password' }}"

    assert [was_compiled(text) for text in (GREET, GREET, secret, secret)] == [
        True,
        False,
        True,
        True,
    ]
    (kept,) = folder.iterdir()
    assert b"from the plant" in kept.read_bytes()


def test_it_is_compiled_again_after_an_edit_or_an_upgrade(folder, monkeypatch):
    was_compiled(GREET)
    assert was_compiled(GREET.replace("plant", "line")) and was_compiled(GREET)

    monkeypatch.setattr(templates, "releases", lambda: "the next")
    assert was_compiled(GREET) and len(list(folder.iterdir())) == 1


def test_or_if_its_file_is_damaged(folder):
    was_compiled(GREET)
    (kept,) = folder.iterdir()
    whole = kept.read_bytes()

    for damaged in (b"", whole[:30], whole[:-1], whole.replace(b"the plant", b"the plans")):
        kept.write_bytes(damaged)
        assert [was_compiled(GREET), was_compiled(GREET)] == [True, False]


def test_or_belongs_to_another_account(folder, monkeypatch):
    was_compiled(GREET)
    monkeypatch.setattr(os, "geteuid", lambda: folder.stat().st_uid + 1, raising=False)

    assert was_compiled(GREET)


def test_or_cannot_be_written(folder):
    folder.write_text("a file, where the folder would be")

    assert [was_compiled(GREET), was_compiled(GREET)] == [True, True]
