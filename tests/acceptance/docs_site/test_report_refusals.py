"""`curator report` with wrong options, with no marts, and with text in no known encoding."""

from contextlib import closing

import pytest

from mes_curator.apps.serve.reading import BoardReader
from support.backend import Backend
from support.plant import JAM, Plant, at, build, use_only
from support.site import Site


def test_what_cannot_be_reported_is_refused(site, tmp_path):
    for options, message in {
        (): "run `curator run --once`",
        ("--from", "2025-03-04", "--to", "2025-03-03"): "Swap them",
        ("--from", "3/3/2025"): "does not match the format",
    }.items():
        result = site.command("report", "-o", str(tmp_path / "report.html"), *options)

        assert result.exit_code == 2 and message in result.output
        assert list(tmp_path.iterdir()) == []


@pytest.mark.on("postgres")
def test_accented_names_in_a_database_with_no_encoding(site, tmp_path):
    site.sql("create database unlabelled encoding 'SQL_ASCII' template template0")
    backend = Backend(site.backend.output | {"dbname": "unlabelled"}, tmp_path)
    backend.reset()
    with closing(backend), closing(Site(backend)) as own:
        use_only(own, "ent", "util_reas", "shift_history", "util_history", "item_cons")
        plant = Plant(own)
        plant.line(1)
        plant.shift(1)
        plant.event(1, at(0), JAM)
        plant.used("W1", "Flour", "F1", 1, into="D1")
        own.sql(r"update mes.ent set ent_name = E'F\xc3\xbcller'")
        own.sql(rf"update mes.util_reas set reas_desc = E'St\xc3\xb6rung' where reas_cd = {JAM}")
        build(own)

        page = tmp_path / "report.html"
        assert own.command("report", "--entity", "füller", "-o", str(page)).exit_code == 0
        (line,) = BoardReader().board(own.session).lines
        assert (line.entity.name, line.state.reason) == ("Füller", "Störung")
        assert "F1 went into at least 1 other lot" in own.command("trace", "f1").output

        own.sql(r"update curated_marts.dim_entity set ent_name = E'F\xfcller'")
        refused = own.command("report", "-o", str(page))
        assert (
            refused.exit_code == 1 and 'invalid byte sequence for encoding "UTF8"' in refused.stderr
        )

    text = page.read_text(encoding="utf-8")
    assert "<h2>Füller</h2>" in text and "Störung causes 100%" in text
