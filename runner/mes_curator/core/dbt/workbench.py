"""dbt's compiler and macros on one connection, with some models moved to another schema.

A dbt command gives each model a connection of its own, so they could not share a snapshot.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from dbt.adapters.factory import get_adapter_by_type
from dbt_common.exceptions import DbtBaseException

from mes_curator.base.errors import CuratorError
from mes_curator.base.messages import brief
from mes_curator.core.dbt.client import Dbt


class Workbench:
    """Works on a copy of the manifest, which has none of the project's hooks."""

    def __init__(self, dbt: Dbt) -> None:
        self._dbt, parsed = dbt, dbt.manifest
        self.nodes = {
            k: node for k, node in parsed.nodes.items() if node.resource_type != "operation"
        }
        self.unit_tests = parsed.unit_tests
        graph = parsed.flat_graph | {"nodes": dict(parsed.flat_graph["nodes"])}
        self._manifest = replace(parsed, nodes=self.nodes, flat_graph=graph)
        self._own_id = next(k for k, n in self.nodes.items() if n.name == "staging_write_status")
        self._contexts: dict[str, Any] = {}

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Closing the connection undoes its open transaction."""
        # With the manifest in hand, this only loads the adapter and the vars.
        self._dbt.invoke(["parse"])
        self._adapter = get_adapter_by_type(self._dbt.credentials.type)
        self._contexts.clear()
        try:
            with self._adapter.connection_named("plan"):
                yield
        finally:
            self._adapter.cleanup_connections()

    def relation(self, id_: str) -> Any:
        return self._adapter.Relation.create_from(self._adapter.config, self.nodes[id_])

    def move(self, id_: str, schema: str) -> None:
        """From now on ref() and `this` name the model's table there."""
        place = {"database": self._dbt.credentials.database, "schema": schema}
        self.nodes[id_] = replace(self.nodes[id_], **place)
        place["relation_name"] = self.nodes[id_].relation_name = str(self.relation(id_))
        graph = self._manifest.flat_graph["nodes"]
        graph[id_] = graph[id_] | place
        self._contexts.clear()

    def call(self, macro: str, *arguments: Any, on: str | None = None, anew: bool = False) -> Any:
        """Call a macro as the node `on` would. It is compiled at the first call, or `anew`."""
        id_ = on or self._own_id
        try:
            if anew or id_ not in self._contexts:
                self._contexts[id_] = self._context(id_)
            context = self._contexts[id_]
            if "curator_settings" in context:
                return context[macro](*arguments)
            return context["mes_curator"]["with_curator_macros"](macro, *arguments)
        except DbtBaseException as error:
            where = f"{self.nodes[on].name}: " if on else ""
            raise CuratorError(where + brief(error)) from error

    def failed_unit_tests(self, ids: list[str]) -> list[str]:
        """Outside connected(): this is a dbt command."""
        names = [".".join(self.unit_tests[id_].fqn) for id_ in ids]
        command = ["test", "--select", *names, "--resource-type", "unit_test", "--no-use-colors"]
        call = self._dbt.invoke(command, manifest=self._manifest)
        if call.exception:
            return [brief(call.exception)]
        return [_failure(run) for run in call.result.results if run.status != "pass"]

    def _context(self, id_: str) -> Any:
        from dbt.compilation import Compiler
        from dbt.context.providers import generate_runtime_model_context

        # Compiling writes to the node, and to its ephemeral inputs.
        for each in [id_, *(k for k, node in self.nodes.items() if node.is_ephemeral_model)]:
            fresh = {"compiled": False, "extra_ctes_injected": False, "extra_ctes": []}
            self.nodes[each] = replace(self.nodes[each], **fresh)
        node, config = self.nodes[id_], self._adapter.config
        # A type's SQL would read MES to compile, and a state table's is not wanted.
        if id_ != self._own_id and node.config.get("incremental_strategy") != "curate":
            node = Compiler(config).compile_node(node, self._manifest, write=False)
        return generate_runtime_model_context(node, config, self._manifest)


def _failure(run: Any) -> str:
    name, path = run.node.name, run.node.original_file_path
    if run.status != "fail":
        return f"The unit test {name} in {path} could not run: {brief(run.message)}"
    return (
        f"The unit test {name} fails: the model now gives other rows than it expects. "
        f"If you meant that, update the test in {path}."
    )
