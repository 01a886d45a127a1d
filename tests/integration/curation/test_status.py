"""`curator status`."""

import json


def status(site):
    run = site.command("status", "--json")
    found = json.loads(run.stdout)
    assert run.exit_code == (0 if found["ok"] else 1)
    return found, {each["type"]: each for each in found["types"]}


def test_status_shows_the_holder_and_each_type(site):
    site.insert("wo", wo_id="W")
    site.runner(host="plant-a", select=("wo",)).cycle()

    found, types = status(site)

    assert (found["ok"], found["holder"], found["redo"]) == (True, "plant-a", None)
    assert 0 <= found["holder_age_seconds"] < 300 and 0 <= types["wo"]["lag_seconds"] < 300
    assert (types["wo"]["status"], types["wo"]["upserted"]) == ("curated", 1)
    assert len(types) == 25 and types["uom"]["lag_seconds"] is None
    assert "Holder: plant-a" in site.command("status").stdout


def test_a_type_is_late_ten_minutes_past_its_frequency(site):
    site.curate("uom")
    site.sql("update curated.staging_type_config set curate_frequency = 5")
    site.last_ran("uom", minutes=14)
    found, _ = status(site)
    assert (found["ok"], found["holder"]) == (True, None)

    site.last_ran("uom", minutes=16)
    found, types = status(site)
    assert (found["ok"], types["uom"]["problem"]) == (False, "late")

    site.sql("update curated.staging_type_config set is_enabled = :no", no=False)
    assert status(site)[0]["ok"]


def test_a_failed_type_fails_the_status_until_it_recovers(site):
    site.sql("alter table mes.wo drop column last_edit_at")
    site.failure("wo")

    run = site.command("status")
    assert run.exit_code == 1 and "wo failed: The MES table" in run.stdout

    site.sql("alter table mes.wo add last_edit_at timestamp")
    site.curate("wo")
    assert status(site)[0]["ok"]
