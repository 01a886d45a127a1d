"""Each build says which window it read, and the scan reads the same one."""

from datetime import timedelta

from support.site import MARKS, ago


def test_each_kind_of_window_is_named_and_logged(site):
    def window(key):
        site.insert("uom", uom_id=key)
        log = site.command("run", "--once", "--force", "-s", "uom").stderr
        return log.split("Window read: ")[1]

    logged = [window(1), window(2)]
    site.last_ran("uom", hours=2)
    logged.append(window(3))
    site.set_marks("uom", last_mes_polled_at_utc=None)
    logged.append(window(4))
    site.sql("delete from curated.uom")
    logged.append(window(5))
    site.insert("uom", uom_id=6)
    site.command("verify", "--repair", "-s", "uom")

    kinds = ["first_load", "lookback", "sweep", "reload", "restore"]
    assert logged == [f"{kind} for uom.\n" for kind in kinds]
    stored = site.sql("select window_kind from curated.staging_run_log order by finished_at_utc")
    assert [kind for (kind,) in stored] == [*kinds, "verify"]


def test_plain_dbt_logs_the_window_with_its_start(site):
    site.curate("uom")
    start, lines = site.marks("uom")["curated_through_utc"] - timedelta(minutes=5), []

    def listen(event):
        lines.extend([event.info.msg] if event.info.level == "info" else [])

    site.dbt.invoke(["run", "--select", "uom"], on_event=listen, by_runner=False)

    assert f"uom: reading the lookback window, from {start:%Y-%m-%d %H:%M:%S} UTC." in lines


def test_the_scan_answers_only_for_a_lookback(site):
    def is_built(**minutes_ago):
        marks = dict.fromkeys(MARKS, ago(minutes=2))
        site.set_marks("uom", **marks | {mark: ago(minutes=n) for mark, n in minutes_ago.items()})
        return "Window read: " in site.command("run", "--once", "--force", "-s", "uom").stderr

    site.curate("uom")

    assert not is_built() and not is_built(last_swept_at_utc=59)
    assert is_built(last_swept_at_utc=60) and is_built(last_swept_at_utc=-3)
    assert is_built(last_mes_polled_at_utc=30) and is_built(last_mes_polled_at_utc=-3)
    assert site.marks("uom")["last_mes_polled_at_utc"] <= ago()
    assert is_built(last_mes_polled_at_utc=-3, curated_through_utc=-3)
