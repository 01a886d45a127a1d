"""The last outcome of the marts and of redo."""

import sqlalchemy as sa

from mes_curator.core.service.journal import Journal


def outcomes(site):
    return site.sql("select step, status, error from curated.staging_step_result order by step")


def test_a_steps_outcome_stands_until_any_runner_has_the_next(site):
    first, second = (Journal(site.session.state, host, keep_days=1) for host in "ab")
    first.begin_cycle()
    first.record_step("marts", None)
    second.record_step("marts", "It broke.")
    second.record_step("redo", "So did this.")
    assert outcomes(site) == [("marts", "failed", "It broke."), ("redo", "failed", "So did this.")]
    assert site.sql("select step from curated.staging_run_log order by 1") == [
        ("marts",),
        ("redo",),
    ]

    first.begin_cycle()
    first.record_step("marts", None)
    assert outcomes(site) == [("marts", "ok", None), ("redo", "failed", "So did this.")]

    sent = []
    sa.event.listen(site.session.engine, "before_cursor_execute", lambda *call: sent.append(call))
    second.begin_cycle()
    second.record_step("marts", None)
    assert len(sent) == 1
