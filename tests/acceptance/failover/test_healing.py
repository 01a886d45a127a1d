"""Two services, kills, and changes to MES that no window sees. Nobody runs `verify`."""

import random
import signal
import time

import pytest

from support.failover.fleet import NOW, wait_for

ROWS, PERIOD_SECONDS = 300, 18
OPTIONS = (
    *("--interval", "1", "--lease-timeout", "2", "--select", "item_prod"),
    *("--vars", f"{{audit_hours: {PERIOD_SECONDS / 3600}, load_batch_rows: 100}}"),
)
LONG_AGO = f"{NOW} - interval '40 days'"


def differences(fleet, columns):
    copy = f"select {columns} from curated.item_prod where not is_deleted"
    mes = f"select {columns} from dbo.item_prod"
    return fleet.sql(f"({copy} except {mes}) union all ({mes} except {copy})")


@pytest.mark.slow
def test_the_copy_equals_mes_after_the_first_audit_that_begins_later(fleet):
    chance, columns = random.Random(1), ["row_id", "qty_prod", "last_edit_at"]
    add = "insert into dbo.item_prod (row_id, qty_prod, last_edit_at)"
    fleet.sql(f"{add} select 2 * n, n, {LONG_AGO} from generate_series(1, {ROWS}) as n")
    runners = {host: fleet.start(host, *OPTIONS) for host in ("one", "two")}
    wait_for(
        lambda: any(each.cycles and each.cycles[-1]["types"] for each in runners.values()), "a load"
    )

    for number in range(1, 121):
        key = 2 * chance.randrange(1, ROWS)
        edit = f"update dbo.item_prod set {chance.choice(columns[1:2] + columns[3:])} = {number}"
        fleet.sql(
            chance.choice(
                [
                    f"{edit} where row_id = {key}",
                    f"{edit}, last_edit_at = {NOW} where row_id = {key}",
                    f"{add} values ({key + 1}, 0, {LONG_AGO}) on conflict do nothing",
                ]
            )
        )
        if number % 40 == 0:
            columns.append(f"extra_{number}")
            fleet.sql(f"alter table dbo.item_prod add {columns[-1]} int default {number}")
        if number % 25 == 0 and (host := fleet.holder()):
            runners[host].stop(signal.SIGKILL)
            runners[host] = fleet.start(host, *OPTIONS)
        time.sleep(0.25)

    audits = (
        "select 1 from curated.staging_write_status where staging_type_id = 'item_prod'"
        " and last_audited_at_utc > %s and audit_progress is null"
    )
    wait_for(lambda: fleet.sql(audits, "-infinity"), "the backfill")
    fleet.sql("update dbo.item_prod set qty_prod = -1 where row_id in (2, %s)", 2 * ROWS)
    ((quiet_since,),) = fleet.sql(f"select {NOW}")
    wait_for(lambda: fleet.sql(audits, quiet_since), "a whole audit")

    assert differences(fleet, ", ".join(columns)) == []
