"""A load in batches, one dbt call at a time, as a runner that is ended after each would take it."""

from mes_curator.core.dbt.protocol import Request
from mes_curator.core.service.builds import Builder
from support.site import ago


def fill(site, table, keys, key="row_id", **values):
    """Rows from two days ago, in one statement."""
    row = {"last_edit_at": ago(days=2).replace(microsecond=0)} | values
    rest = ", ".join(f":{name}" for name in row)
    rows = ", ".join(f"({each}, {rest})" for each in keys)
    site.sql(f"insert into mes.{table} ({key}, {', '.join(row)}) values {rows}", **row)


def begin(site, name, **request):
    """The load's first step, or else the type's usual window."""
    (result,) = Builder(site.session).build([name], Request(load_seconds=0) | request)
    assert result.error is None, result.error
    return result


def one_batch(site, name):
    return begin(site, name, load_seconds=0.001)


def stamps(site, table, key="row_id"):
    return dict(site.sql(f"select {key}, curated_at_utc from curated.{table}"))


def rows_a_batch(site, table):
    query = f"select count(*) from curated.{table} group by curated_at_utc order by curated_at_utc"
    return [count for (count,) in site.sql(query)]
