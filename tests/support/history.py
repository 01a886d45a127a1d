"""What the tests of versions, departures and held deletes share."""

import json

from support.site import ago


def versions(site, table="item_prod", columns="qty_prod"):
    return site.sql(f"select {columns} from curated.{table}_versions order by replaced_at_utc, 1")


def departures(site, table="item_prod", key="row_id"):
    """{key: why it left}, of the open records."""
    query = f"select {key}, departure from curated.{table}_departures where ended_at_utc is null"
    rows = site.sql(query)
    assert len(dict(rows)) == len(rows)
    return dict(rows)


def history(site, *arguments):
    run = site.command("history", "--json", *arguments)
    assert run.exit_code == 0, run.output
    return json.loads(run.stdout)


def compiled(site, text):
    """The SQL of a model that has this text."""
    call = site.plain_dbt("compile", "--inline", text, "--no-populate-cache")
    if not call.success:
        raise ValueError(call.exception)
    return call.result.results[0].node.compiled_code


def query(site, text):
    return site.sql(compiled(site, text).replace(":", r"\:"))


def sweep(site, name):
    site.set_marks(name, last_swept_at_utc=ago(hours=2))
    (result,) = site.cycle(name)["types"]
    assert result["status"] != "failed", result["error"]
    return result


def strict_reasons(site, *types):
    """{check: message} of `status --strict`, with only these types enabled."""
    names = ", ".join(f"'{name}'" for name in types)
    site.sql(
        "update curated.staging_type_config set is_enabled = :no "
        f"where staging_type_id not in ({names})",
        no=False,
    )
    run = site.command("status", "--strict", "--json")
    reasons = {each["check"]: each["message"] for each in json.loads(run.stdout)["reasons"]}
    assert run.exit_code == (1 if reasons else 0)
    return reasons


def listed(keys):
    """A table of `n`. SQL Server's `insert ... values` takes 1,000 rows and 2,100 parameters."""
    return f"(values {', '.join(f'({key})' for key in keys)}) as listed (n)"


def fill(site, keys, table="item_prod", **age):
    rows = f"select n, :at from {listed(keys)}"
    site.sql(f"insert into mes.{table} (row_id, last_edit_at) {rows}", at=ago(**age))


def delete(site, keys, context, table="item_prod"):
    """Many rows at once, logged as the trigger does."""
    first = site.value("select coalesce(max(row_id), 0) from mes.staging_db_deleted_log") + 10**6
    entries = f"select {first} + n, :at, '{table}', concat(n, ''), :context from {listed(keys)}"
    site.sql(f"insert into mes.staging_db_deleted_log {entries}", at=ago(), context=context)
    site.sql(f"delete from mes.{table} where row_id in ({', '.join(map(str, keys))})")
