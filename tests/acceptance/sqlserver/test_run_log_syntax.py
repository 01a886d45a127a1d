"""What a short interval sends to SQL Server, through Microsoft's parser."""

from mes_curator.apps.serve.source import Source
from mes_curator.core.service.run_log import RunLog


def test_a_row_of_the_run_log_is_added_to(plant, check):
    log = RunLog(plant.session.state, "here", interval=5)
    for _ in range(2):
        log.append([{"step": x, "status": "curated", "upserted": 1} for x in ("wo", "job")])

    check("INSERT INTO [curated].staging_run_log", "staging_run_log.upserted + CASE")


def test_the_server_asks_whether_the_marts_were_built(plant, server, check):
    server.answers.append(("SELECT DISTINCT", [("dim_item", None)]))
    source = Source(lambda: plant.session)
    source.open()

    assert source.marts_built() == {("dim_item", None)}
    check("staging_mart_status.built_at_utc")
