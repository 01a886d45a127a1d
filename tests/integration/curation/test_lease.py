"""The lease table's four cases. tests/acceptance/failover has real processes."""

import pytest

from support.site import ago

LEASE = "select mes_curator_service_host, service_last_ran_utc from curated.staging_curator_status"


def give_lease_to(site, host, renewed):
    assert site.session
    update = "update curated.staging_curator_status"
    site.sql(
        f"{update} set mes_curator_service_host = :h, service_last_ran_utc = :t", h=host, t=renewed
    )


def test_who_takes_the_lease(site):
    runner = site.runner(host="O'Plant 1", select=("wo",))
    for host, seconds, state in [
        ("other", 290, "holding"),
        ("O'Plant 1", 10, "holding"),
        (None, 0, "active"),
        ("other", 310, "active"),
        ("other", None, "active"),
        # The clock has gone back since the holder was last heard.
        ("other", -10, "holding"),
        ("other", -3600, "active"),
    ]:
        runner.lease.release()
        give_lease_to(site, host, None if seconds is None else ago(seconds=seconds))
        before, tables = site.sql(LEASE), site.tables()

        result = runner.cycle()

        assert result.state == state
        if state == "holding":
            assert (result.types, site.sql(LEASE), site.tables()) == ([], before, tables)
        else:
            ((holder, renewed),) = site.sql(LEASE)
            assert holder == "O'Plant 1" and ago(minutes=1) < renewed <= ago()


def test_the_holder_renews_and_a_second_process_of_its_name_holds(site):
    first, second = (site.runner(host="plant", select=("wo",), force=True) for _ in range(2))
    first.cycle()
    ((_, renewed),) = site.sql(LEASE)

    assert (second.cycle().state, first.cycle().state) == ("holding", "active")
    assert site.sql(LEASE)[0][1] > renewed
    second.lease.release()
    assert site.sql(LEASE)[0][0] == "plant"


def test_a_clean_exit_frees_the_lease(site):
    assert site.command("run", "--once", "-s", "wo").exit_code == 0
    ((host, renewed),) = site.sql(LEASE)
    assert host is None and renewed


def test_holding_is_no_failure_and_force_does_not_override_it(site):
    give_lease_to(site, "other", ago())

    run = site.command("run", "--once", "--force", "--json")

    assert run.exit_code == 0 and '"state": "holding"' in run.stdout
    assert "Unless it is renewed, it lapses in " in run.stderr
    assert "other has the lease" in run.stderr and "`curator retry TYPE`" in run.stderr
    assert site.sql(LEASE)[0][0] == "other"


def test_a_runner_that_loses_the_lease_stops_before_the_next_type(site, monkeypatch):
    runner, invoke = site.runner(select=("uom", "wo")), site.dbt.invoke

    def lose_it_meanwhile(*arguments, **others):
        give_lease_to(site, "other", ago())
        return invoke(*arguments, **others)

    monkeypatch.setattr(site.dbt, "invoke", lose_it_meanwhile)
    result = runner.cycle()

    assert (result.state, [each.name for each in result.types]) == ("holding", ["uom"])
    assert "wo" not in site.tables()


@pytest.mark.parametrize("table", ["staging_curator_status", "staging_type_result"])
def test_a_state_row_that_an_operator_deleted_comes_back(site, table):
    site.curate("wo")
    site.sql(f"delete from curated.{table}")

    assert site.cycle("wo")["state"] == "active"
    assert site.rows(f"curated.{table}")
