"""The one rule for hiding a secret in text, and the secrets that no log line may show."""

import re

_secrets: set[str] = set()


def hide(secret: object) -> None:
    """Keep `secret` out of every later log line and stored message."""
    if secret and str(secret).strip():
        _secrets.add(str(secret))


def scrubbed(text: str) -> str:
    for secret in sorted(_secrets, key=len, reverse=True):
        text = re.sub(pattern_of(secret), "*****", text)
    return text


def pattern_of(secret: str, longest_word: int = 8, letter: str = r"\w") -> str:
    """A short secret inside a longer word is a coincidence, and hiding it would give it away."""
    pattern = re.escape(secret)
    return pattern if len(secret) > longest_word else rf"(?<!{letter}){pattern}(?!{letter})"
