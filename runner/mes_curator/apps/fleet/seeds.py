"""dbt reads a CSV strictly. Head office's maps are typed by hand, so it is given tidy copies."""

import csv
import io
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mes_curator.apps.fleet.engine import Engine
from mes_curator.base.errors import SetupError
from mes_curator.base.printing import printable
from mes_curator.core.dbt.client import Dbt

log = logging.getLogger(__name__)


def typed_seeds(dbt: Dbt) -> list[Any]:
    """Those with the meta `typed_by_hand`. Their column_types say which columns they need."""
    seeds = (node for node in dbt.manifest.nodes.values() if node.resource_type == "seed")
    return [node for node in seeds if node.config.meta.get("typed_by_hand")]


def tidy_seeds(dbt: Dbt) -> None:
    for node in typed_seeds(dbt):
        typed = Path(node.root_path, node.original_file_path)
        columns, tidy = list(node.config.column_types), dbt.scratch_dir / typed.name
        rows = read_rows(typed, columns)
        with tidy.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([columns, *rows])
        node.original_file_path = str(tidy)


def unknown_plants_queries(dbt: Dbt, listing: str) -> dict[str, str]:
    """For each map's file, the plants that it names and the table `listing` lacks."""
    maps = [node for node in typed_seeds(dbt) if "plant_id" in node.config.column_types]
    plant = dbt.render("folded", text="plant_id") if maps else ""
    # An empty plant_id means every plant.
    is_unknown = f"{plant} <> '' and {plant} not in (select {plant} from {listing})"
    return {
        x.path: f"select distinct plant_id from {x.relation_name} where {is_unknown}" for x in maps
    }


def warn_of_unknown_plants(engine: Engine, queries: Mapping[str, str]) -> None:
    """A row for a misspelt plant maps nothing."""
    for file, query in queries.items():
        if unknown := ", ".join(sorted(str(row["plant_id"]) for row in engine.sql(query))):
            log.warning("%s names plants that are not in the lake: %s.", file, printable(unknown))


def read_rows(path: Path, columns: Sequence[str]) -> list[list[str]]:
    """Other columns, such as one for notes, and empty rows are left out."""
    try:
        text = path.read_bytes().decode("utf-8-sig").lstrip()
    except UnicodeDecodeError as error:
        raise SetupError(f"{path} is not in UTF-8. In Excel, save it as CSV UTF-8.") from error
    # Excel writes semicolons in countries that have a decimal comma.
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    lines = [(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
    header = ["_".join(cell.lower().split()) for cell in lines[0][1]] if lines else columns
    if any(header.count(name) != 1 for name in columns):
        raise SetupError(f"The first line of {path} has to name the columns {','.join(columns)}.")
    rows = []
    for number, cells in lines[1:]:
        if "".join(cells[len(header) :]).strip():
            raise SetupError(
                f"Line {number} of {path} has more values than there are columns. Put double "
                f"quotes around a value that has a '{delimiter}' in it."
            )
        row = dict(zip(header, cells, strict=False))
        values = [row.get(name, "").strip() for name in columns]
        if any(delimiter in value and "\n" in value for value in values):
            raise SetupError(f"{path} has a double quote that is not closed, by line {number}.")
        rows.append([" ".join(value.split()) for value in values])
    return [row for row in rows if any(row)]
