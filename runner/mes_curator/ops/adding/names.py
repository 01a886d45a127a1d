"""A type's name, which is also that of its two files and of its curated table."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, count

from mes_curator.base.errors import SetupError
from mes_curator.ops.adding.inventory import Inventory
from mes_curator.ops.adding.sql_words import SQL_WORDS

HISTORY_ENDINGS = ("_versions", "_departures")
# `dbt build --select events` means the folder.
FOLDERS = ("reference", "events", "marts", "state", "models", "mes_curator")
WINDOWS_DEVICE = r"con|prn|aux|nul|(com|lpt)\d"


class Names:
    """The names that are in use, in any letter case. Each that is handed out joins them."""

    def __init__(self, inventory: Inventory, file_stems: Iterable[str], longest: int) -> None:
        self._longest = longest
        # {name: what has it}
        self._owners = {stem.lower(): "a file of the project" for stem in file_stems}
        self._owners |= {name.lower(): "a model in a YAML file" for name in inventory.described}
        self._owners |= dict.fromkeys(FOLDERS, "a folder of the project")
        for node in inventory.nodes:
            self._take(node.name.lower(), node.place.table.lower(), node.is_type)

    def obstacle(self, name: str) -> str | None:
        """Why a new type cannot have this name."""
        if not re.fullmatch(r"[a-z0-9_]+", name):
            return "a name is made of the letters from a to z, digits and _"
        if name[0].isdigit():
            return "a name cannot start with a digit"
        if len(name) > self._longest:
            return f"a name has at most {self._longest} characters"
        if re.fullmatch(WINDOWS_DEVICE, name):
            return f"Windows allows no file named {name}"
        if name in self._owners:
            return f"{name} is the name of {self._owners[name]}"
        for table in (name + ending for ending in HISTORY_ENDINGS):
            if table in self._owners:
                return f"its history would go in {table}, the name of {self._owners[table]}"
        return None

    def take_given(self, typed: str) -> str:
        name = typed.strip().lower()
        if obstacle := self.obstacle(name):
            raise SetupError(f"--name cannot be '{typed}': {obstacle}.")
        self._take(name, name)
        return name

    def take_for(self, table: str) -> tuple[str, str | None]:
        """A free name for the type of `table`, and why it is not simply the table's."""
        plain = plain_name(table)
        wanted = chain([plain], numbered(f"mes_{plain}"))
        candidates = (_shortened(each, self._longest) for each in wanted)
        name = next(each for each in candidates if not self._reason_against(each))
        reason = self._reason_against(plain)
        self._take(name, name)
        return name, reason

    def _reason_against(self, name: str) -> str | None:
        return f"{name} is a word of SQL" if name in SQL_WORDS else self.obstacle(name)

    def _take(self, name: str, table: str, is_type: bool = True) -> None:
        self._owners |= dict.fromkeys((name, table), "another type" if is_type else "a model")
        for ending in HISTORY_ENDINGS if is_type else ():
            self._owners[table + ending] = f"a history table of {name}"


def plain_name(table: str) -> str:
    """Letters that have no form in ASCII leave a digest, so that such tables stay apart."""
    if re.fullmatch(r"[A-Za-z0-9_]+", table):
        return table.lower()
    decomposed = unicodedata.normalize("NFKD", table).casefold()
    letters = "".join(each for each in decomposed if not unicodedata.combining(each))
    words = re.findall(r"[a-z0-9]+", letters)
    if not words or any(each.isalnum() and not each.isascii() for each in letters):
        words = [*(words or ["table"]), _digest(table)]
    return "_".join(words)


def naming_order(table: str) -> tuple[bool, str, str]:
    """A table whose name serves as it is comes first, and so keeps it."""
    return plain_name(table) != table, plain_name(table), table


def numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}_{number}" for number in count(2))


def _shortened(name: str, longest: int) -> str:
    ending = f"_{_digest(name)}"
    return name if len(name) <= longest else name[: longest - len(ending)].rstrip("_") + ending


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]
