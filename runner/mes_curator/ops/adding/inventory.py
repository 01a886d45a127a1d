"""What a parsed project holds, as plain values. A macro sees nothing that is disabled."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

BUILT_KINDS = ("model", "seed", "snapshot")
SOURCE = "mes"


class Place(NamedTuple):
    database: str
    schema: str
    table: str


@dataclass(frozen=True)
class Source:
    """One table of a `sources:` block."""

    source_name: str
    name: str
    place: Place
    is_enabled: bool = True
    # The block's `database` and `schema` as they are written, with their Jinja.
    expressions: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Node:
    """A model, a seed or a snapshot."""

    name: str
    place: Place
    is_type: bool = False
    is_enabled: bool = True
    sources: tuple[Source, ...] = ()


@dataclass(frozen=True)
class Inventory:
    nodes: tuple[Node, ...] = ()
    sources: tuple[Source, ...] = ()
    # The models that a YAML file describes, whether or not they exist.
    described: frozenset[str] = frozenset()
    # The names of the curator's doc blocks.
    docs: frozenset[str] = frozenset()
    # The curator's package, where the project is not a copy of it.
    package: str | None = None

    @property
    def mes_source(self) -> Source | None:
        """An entry in the schema where most of the source `mes` is. New ones are like it."""
        entries = [each for each in self.sources if each.source_name == SOURCE]
        schemas = Counter(each.place[:2] for each in entries)
        return max(entries, key=lambda each: schemas[each.place[:2]], default=None)


def take_inventory(manifest: Any) -> Inventory:
    disabled = [each for versions in manifest.disabled.values() for each in versions]
    everything = [*manifest.nodes.values(), *manifest.sources.values(), *disabled]
    sources = tuple(_source(each) for each in everything if each.resource_type == "source")
    package = next(m.package_name for m in manifest.macros.values() if m.name == "runner_plan")
    documents = [getattr(file, "dict_from_yaml", None) or {} for file in manifest.files.values()]
    return Inventory(
        nodes=tuple(_node(n, sources) for n in everything if n.resource_type in BUILT_KINDS),
        sources=sources,
        described=frozenset(str(m["name"]) for each in documents for m in each.get("models") or ()),
        docs=frozenset(d.name for d in manifest.docs.values() if d.package_name == package),
        package=None if package == manifest.metadata.project_name else package,
    )


def _source(source: Any) -> Source:
    written = {"database": source.unrendered_database, "schema": source.unrendered_schema}
    return Source(
        source.source_name,
        source.name,
        Place(source.database, source.schema, source.identifier),
        source.config.enabled,
        {key: text for key, text in written.items() if text},
    )


def _node(node: Any, sources: tuple[Source, ...]) -> Node:
    calls = [tuple(call) for call in getattr(node, "sources", ())]
    return Node(
        node.name,
        Place(node.database, node.schema, node.alias),
        node.config.get("incremental_strategy") == "curate",
        node.config.enabled,
        tuple(each for each in sources if (each.source_name, each.name) in calls),
    )
