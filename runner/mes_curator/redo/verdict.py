"""What an engine error means for the row and for the drain."""

import re
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum

LONGEST_BACK_OFF = timedelta(hours=1)


class Kind(Enum):
    BAD_INPUT = "bad input"
    RETRYABLE = "retryable"
    HUNG = "hung"
    FATAL = "fatal"


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    code: int | None
    text: str


_LICENCE_CODES = (999, 9000)
_DATABASE_CODES = (*range(1000, 1006), *range(1009, 1019), 1021)
_KINDS = {
    **dict.fromkeys((7, 33, 37, 2207, 30121), Kind.BAD_INPUT),
    # Version 4 raises 53, "RECORD_ID must be provided", as not initialised. It is about one row.
    **dict.fromkeys((10, 53, 1006, 1007, 1008), Kind.RETRYABLE),
    **dict.fromkeys((48, 54, 87, *_LICENCE_CODES, *_DATABASE_CODES), Kind.FATAL),
}
# "0033E|" in version 3, "SENZ0033|" in version 4. A class name or a time can come first.
_CODE = re.compile(r"SENZ(\d{1,9})[EWI]?\||(?<!\d)(\d{1,9})[EWI]\|")
# Version 3 puts the exception's own classes in front of its text.
_CLASS_NAMES = re.compile(r"^(?:senzing\.[\w.]+:\s*)+")


def judge(error: Exception) -> Verdict:
    """The number decides, since exception classes differ between releases of the SDK."""
    text = _CLASS_NAMES.sub("", str(error)) or type(error).__name__
    number = _CODE.search(text)
    code = int(number[1] or number[2]) if number else None
    classes = " ".join(base.__name__ for base in type(error).__mro__)
    if code is not None and code in _KINDS:
        kind = _KINDS[code]
    # Not version 3's G2UnrecoverableException, which is also raised for one malformed message.
    elif "NotInitialized" in classes or "SzUnrecoverableError" in classes:
        kind = Kind.FATAL
    elif "BadInput" in classes:
        kind = Kind.BAD_INPUT
    else:
        kind = Kind.RETRYABLE
    return Verdict(kind, code, text)


def remedy(verdict: Verdict) -> str:
    """What to do about an error that stops the engine."""
    if verdict.code in _LICENCE_CODES:
        return "Renew the Senzing licence, and restart the curator if it is in the JSON."
    if verdict.code in (*_DATABASE_CODES, 1006, 1007):
        return "Check Senzing's database: its log, its free space and the account's permissions."
    return "Check the engine's configuration and its repository. The next drain starts it afresh."


def back_off(kind: Kind, attempts: int) -> timedelta:
    """5 seconds after the first failure, four times as long after each, and an hour at most.

    A request that hung gets the hour at once, since each try of it stops all work.
    """
    growing = timedelta(seconds=5 * 4 ** min(attempts - 1, 5))
    return LONGEST_BACK_OFF if kind is Kind.HUNG else min(growing, LONGEST_BACK_OFF)
