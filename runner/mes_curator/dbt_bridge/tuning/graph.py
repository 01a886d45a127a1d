"""Keeps a call's work on the project's graph from growing with the nodes that it does not build."""

from collections.abc import Iterable
from typing import Any

from dbt.compilation import Compiler, Linker
from dbt.flags import get_flags
from dbt.graph.graph import Graph
from dbt.graph.selector import NodeSelector


def tune() -> None:
    link, summarize = Compiler.compile, Linker.get_graph_summary
    select, subset = NodeSelector.get_nodes_from_criteria, Graph.get_subset_graph

    def link_once(
        compiler: Any, manifest: Any, write: bool = True, add_test_edges: bool = False
    ) -> Any:
        """Once for each set of nodes: --inline adds one."""
        nodes = [(name, *node.depends_on_nodes) for name, node in manifest.nodes.items()]
        linked_nodes, graph = _notes(manifest).get(add_test_edges, (None, None))
        if nodes != linked_nodes or get_flags().WRITE_JSON:
            graph = link(compiler, manifest, write, add_test_edges)
            _notes(manifest)[add_test_edges] = nodes, graph
        return graph

    def select_once(selector: Any, criteria: Any) -> Any:
        """dbt tries each name of --select on each node, three times a call."""
        if criteria.method != "fqn":
            return select(selector, criteria)
        found, key = _notes(selector.full_graph), repr(criteria)
        if key not in found:
            found[key] = select(selector, criteria)
        return tuple(map(set, found[key]))

    def subset_of_descendants(graph: Any, selected: Iterable[str]) -> Any:
        """dbt copies the whole graph, but only a descendant can lie between two selected nodes."""
        chosen = set(selected)
        return subset(graph.subgraph(_with_descendants(graph.graph, chosen)), chosen)

    Compiler.compile, NodeSelector.get_nodes_from_criteria = link_once, select_once
    Graph.get_subset_graph = subset_of_descendants
    # Only a file in the target folder holds it, and it has each node turned into a dict twice.
    Linker.get_graph_summary = lambda *given: summarize(*given) if get_flags().WRITE_JSON else {}


def _notes(subject: Any) -> dict[Any, Any]:
    """They last as long as their subject."""
    notes: dict[Any, Any] = vars(subject).setdefault("_curator_notes", {})
    return notes


def _with_descendants(edges: Any, nodes: set[str]) -> set[str]:
    found, newest = set(nodes), nodes
    while newest := {child for node in newest if node in edges for child in edges[node]} - found:
        found |= newest
    return found
