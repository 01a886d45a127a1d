"""Shows that each check can fail: it has to name a damage that is done on purpose."""

import re

from support.generated_mes import NOW
from support.soak import checks

A_ROW = "row_id = (select min(row_id) from dbo.item_prod)"
A_VALUE = f"update curated.item_prod set qty_prod = 99999 where {A_ROW}"
A_FIGURE = "update curated_marts.fct_oee_shift set good_qty = 99999"
A_VERDICT = """
    update curated.item_prod set is_deleted = false;
    update curated.item_prod_departures set departure = 'purged'"""
A_SKIPPED_ROW = f"""
    update dbo.item_prod set qty_prod = 99999, last_edit_at = {NOW} where {A_ROW};
    update curated.staging_write_status set last_mes_polled_at_utc = last_mes_polled_at_utc;
    update curated.staging_write_status
    set last_mes_polled_at_utc = {NOW}, curated_through_utc = {NOW};
    set constraints all immediate"""


def check_the_checks(site, plant):
    """With no service running, and the lake up to date. Returns how many damages were named."""
    damages = [
        (A_VALUE, lambda: checks.check_rows(site, plant), "item_prod does not count"),
        (A_VERDICT, lambda: checks.check_rows(site, plant), "item_prod wrongly counts, as purged"),
        (
            "delete from curated.item_prod_versions",
            lambda: checks.check_versions(site),
            r"item_prod \(\d+,\): a version is lost",
        ),
        (A_SKIPPED_ROW, lambda: checks.check_watermarks(site), "item_prod lacks .*99999"),
        (A_FIGURE, lambda: checks.check_figures(site, plant), "Line 1 at .*99999"),
        (A_VALUE, lambda: checks.check_lake(site), "item_prod: the lake lacks .*99999"),
        (
            "update curated.staging_redo_entity set record_id = null",
            lambda: site.senzing.check_nothing_is_lost(site, is_mended=True),
            "the answer to .* was not kept",
        ),
    ]
    for damage, check, words in damages:
        site.sql(f"begin; {damage}")
        _must_fail(check, words)
        site.sql("rollback")
    return len(damages)


def check_the_rebuild(site):
    """The rebuild takes this damage back."""
    site.sql(A_FIGURE)
    _must_fail(lambda: checks.check_rebuild(site), "fct_oee_shift had .*99999")
    return 1


def _must_fail(check, words):
    said = "nothing"
    try:
        check()
    except AssertionError as failure:
        said = str(failure)
    assert re.search(words, said), f"A check had to say '{words}' of a damage, and said {said}."
