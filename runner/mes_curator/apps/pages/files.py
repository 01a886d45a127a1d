"""Writes a page, and replaces only a page that the curator wrote."""

from pathlib import Path

from mes_curator.base.errors import SetupError

# In the head of every page.
SIGNATURE = '<meta name="generator" content="MES Curator">'


def write_page(path: Path, page: str) -> None:
    try:
        if not may_replace(path):
            raise SetupError(
                f"{path} is not a page that the curator wrote. "
                "Move it away, or choose another place with --output."
            )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise SetupError(
            f"Cannot write {path}: {error.strerror}. Choose another place with --output."
        ) from error


def may_replace(path: Path) -> bool:
    if not path.is_file():
        return not path.exists()
    with path.open("rb") as file:
        start = file.read(2048)
    return not start or SIGNATURE.encode() in start
