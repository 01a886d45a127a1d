"""Keeps the configuration's passwords and licence out of text that drivers and engines echo."""

import json
import re
from contextlib import suppress
from urllib.parse import unquote

from mes_curator.base.secrets import pattern_of

_SECRET_NAME = r"[\w-]*(?:LICEN[CS]ESTRING|PASSWORD|PWD|SECRET|TOKEN|_KEY|_PIN)\w*"
_STRING = r'(?:[^"\\]|\\.)'
# These read the text and not the parsed JSON, so that they also work when it is malformed.
_SECRETS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf'"{_SECRET_NAME}"\s*:\s*"({_STRING}+)',
        rf'"\s*(?!sqlite3)\w+:\\?/\\?/[^:"]*:({_STRING}+)@',
        rf'[?&]{_SECRET_NAME}=([^&"]+)',
    )
]


class Secrets:
    def __init__(self, configuration: str) -> None:
        found = {secret for pattern in _SECRETS for secret in pattern.findall(configuration)}
        for secret in list(found):
            with suppress(ValueError):
                found.add(json.loads(f'"{secret}"'))
        found |= {unquote(secret) for secret in found}
        # A connection string runs its parts together, so fewer of its words pass for chance.
        longest_first = sorted(found, key=len, reverse=True)
        patterns = [pattern_of(secret, 5, letter=r"[^\W_]") for secret in longest_first]
        # An error text can be cut short in the middle of a licence.
        starts = [rf"{re.escape(secret[:12])}[^\s\"']*" for secret in found if len(secret) > 24]
        self._pattern = re.compile("|".join([re.escape(configuration), *patterns, *starts]))

    def hide(self, text: str) -> str:
        """Return the text on one line, with *** for each secret."""
        return " ".join(self._pattern.sub("***", text).split())
