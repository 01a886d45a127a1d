"""A person's name, however it is spaced or capitalised, and texts without it."""

import hashlib
import json
import re
import string
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from mes_curator.base.errors import SetupError
from mes_curator.base.secrets import hide

# macros/engine/build/erased.sql puts the same in a later context.
ERASED = "(erased)"
ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


class Name:
    def __init__(self, typed: str) -> None:
        self.typed = " ".join(typed.split())
        if not self.typed:
            raise SetupError("--value is empty. Give the name as MES has it.")
        hide(self.typed)
        words = r"\s+".join(map(re.escape, self.typed.split()))
        # ann is not in joann, ann.lee, ann-marie or o'ann.
        self._word = re.compile(
            rf"(?<!\w)(?<!\w[.'-])(?!(?<=\()erased\)){words}(?![.-]?\w)", re.IGNORECASE
        )
        # The curator's own words at the start of a context, on which a verdict depends.
        self.own_words: list[str] = []

    def is_all_of(self, text: str) -> bool:
        return " ".join(text.split()).casefold() == self.typed.casefold()

    def removed_from(self, text: str, form: str) -> str | None:
        """The forms are those of the macro erasure_places()."""
        if form in ("value", "key"):
            return None if self.is_all_of(text) else text
        if form == "json":
            with suppress(ValueError):
                before = json.loads(text)
                after = self._removed_within(before)
                return text if after == before else json.dumps(after, ensure_ascii=False)
        own = next((words for words in self.own_words if text.startswith(words)), "")
        return own + self._word.sub(ERASED, text[len(own) :])

    def _removed_within(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._removed_within(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._removed_within(each) for each in value]
        return self.removed_from(value, "text") if isinstance(value, str) else value

    def hashes(self, salt: str, found: Iterable[str], database: str) -> set[str]:
        typed = self.typed
        return salted_hashes(salt, (typed, typed.upper(), typed.title(), *found), database)


def salted_hashes(salt: str, texts: Iterable[str], database: str) -> set[str]:
    """As the macro is_erased() makes them. Some databases' lower() knows only A to Z."""
    spellings = {text.strip(" ") for text in texts}
    lowered = {low for x in spellings for low in (x.lower(), x.translate(ASCII_LOWER))}
    encoding = "utf-16-le" if database == "mssql" else "utf-8"
    return {hashlib.sha256((salt + low).encode(encoding)).hexdigest() for low in lowered}
