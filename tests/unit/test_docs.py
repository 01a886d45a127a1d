"""The links and the paths in the docs lead somewhere."""

import re
from pathlib import Path

import pytest

from support import command_reference

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md"))]
# A site's own files, and those of earlier releases.
ELSEWHERE = re.compile(
    r"labor|pallets|scrap_|macros/(curator|site|settings|marts/(inputs|stale)\.sql)"
)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_and_path_exists(page):
    text, broken = page.read_text("utf-8"), []
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    named = re.findall(r"`((?:macros|models|runner|tests)/[\w/.]+)`", text)

    assert broken == []
    assert [
        each for each in named if not (ROOT / each).exists() and not ELSEWHERE.search(each)
    ] == []


def test_every_page_is_two_links_from_the_readme_at_most():
    def linked(page):
        paths = re.findall(r"\]\((?!http)([^)#]+\.md)", page.read_text("utf-8"))
        return {(page.parent / path).resolve() for path in paths}

    near = linked(ROOT / "README.md") | {ROOT / "README.md"}

    assert set(PAGES) - near.union(*map(linked, near)) == set()


def test_every_page_that_the_code_names_exists():
    parts = ("runner", "macros", "models", "fleet", "deploy", "benchmarks")
    texts = (path.read_bytes() for part in parts for path in (ROOT / part).rglob("*.*"))
    named = {name.decode() for text in texts for name in re.findall(rb"docs/[\w/-]+\.md", text)}

    assert named and [name for name in named if not (ROOT / name).exists()] == []


def test_the_reference_of_commands_is_what_make_docs_writes():
    assert command_reference.PAGE.read_text("utf-8") == command_reference.text()
