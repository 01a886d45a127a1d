"""What a trace and the server send to SQL Server, through Microsoft's parser."""

from mes_curator.apps.serve.health import read_health
from mes_curator.apps.serve.reading import BoardReader
from mes_curator.apps.trace.content import Question
from mes_curator.apps.trace.reading import read_trace
from support.site import ago

JOB = ("W1", "10", "0")


def test_a_trace_each_way(plant, server, check):
    server.answers += [
        (r"DISTINCT fct_consumption.lot_no", [("L1",)]),
        (
            r"(?s)SELECT fct_consumption.item_id.*n.lot_key IN",
            [("Flour", "L1", 1, 0, 1, "W1|10|0|")],
        ),
        (r"(?s)SELECT fct_consumption.wo_id.*n.lot_key IN", [(*JOB, None, "Flour", "L1", 1)]),
        (r"(?s)FROM .*fct_production.*n.lot_key IN.*GROUP BY", [(*JOB, "Flour", "L1", 0, 1, 0)]),
        (r"(?s)SELECT fct_consumption.wo_id.*fg_lot_key IN", [(*JOB, "L1", 1, "Salt|")]),
        (r"max.dim_shift", [(None,)]),
        ("AS is_behind", []),
    ]
    for is_back in (False, True):
        assert len(read_trace(plant.session, Question("l1", is_back)).lots) == 1

    check(
        *(f"fct_consumption.{name}_key IN (lower(?))" for name in ("lot", "fg_lot", "wo")),
        "fct_production.wo_key IN (lower(?))",
        "fct_inventory_status.lot_key IN (lower(?))",
        "fct_transfer.lot_key IN (lower(?)) option (recompile)",
        "string_agg(concat(CAST(fct_consumption.item_id AS NVARCHAR(max)) COLLATE",
        "max(fct_inventory_status.lot_no)",
        "ORDER BY fct_running_job.ent_id",
    )


def test_the_board_a_shift_and_the_health(plant, server, check):
    start = ago(hours=1)
    shift = (1, start, None, None, start.date(), None, *[1] * 11, None, 2)
    server.answers += [
        ("^SELECT fct_oee_shift.ent_id(?s:.*)AS chosen", [shift]),
        ("AS chosen|AS newest ON|AS is_behind|AS found|AS fct_running_job|DISTINCT dim_shift", []),
        ("AS utc", [(None,)]),
        ("^SELECT dim_shift", []),
        ("^SELECT dim_entity", [(1, "Line", None, None, None)]),
        ("AS earlier", [(None, None)]),
    ]
    reader, session = BoardReader(), plant.session

    assert len(reader.board(session).lines) == 1
    assert reader.shift(session, 1, start) and reader.shift(session, 1, start.date())
    server.answers.append(("^SELECT TOP(?s:.*)staging_run_log", []))
    read_health(session)

    check(
        "fct_oee_loss.reas_type = ",
        "fct_oee_shift.shift_day = ",
        "fct_utilization_event.start_utc = (SELECT max(",
        "ORDER BY found.start_utc DESC",
        "ORDER BY found.duration_seconds DESC",
        "fct_running_job.job_start_utc <= ",
        "max(fct_utilization.end_utc)",
        "DISTINCT dim_shift.shift_desc",
        "AS later",
        "dim_line.is_removed = ",
        "GROUP BY [curated].staging_run_log.step",
    )
