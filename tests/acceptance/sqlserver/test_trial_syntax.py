"""What a runner sends when it tries an edited project, and when it records which one it has."""

from mes_curator.core.service import trial
from mes_curator.core.service.roster import Roster


def test_the_trial_of_each_model_and_the_record_of_the_project(plant, server, check, monkeypatch):
    tried = trial.try_models(plant.session, with_marts=True)

    assert [each.node.name for each in tried.values() if not each.sql] == []
    asked = sum("from curator_model where 1 = 0" in str(batch) for batch in server.batches)
    assert asked == len(tried) > 30
    check("from curator_model where 1 = 0")

    # The stand-in finds a row for every update.
    read = plant.session.state.read
    monkeypatch.setattr(plant.session.state, "read", lambda sql: read(sql)[: sql.is_select])
    runner = plant.runner()
    roster = Roster(runner.lease, runner.options)
    roster.sign(plant.session.state, "abc", "A cause")
    roster.leave(plant.session.state)
    check(
        *(f"{verb} [curated].staging_runner" for verb in ("UPDATE", "INSERT INTO", "DELETE FROM"))
    )
