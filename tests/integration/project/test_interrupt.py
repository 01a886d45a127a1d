"""dbt reports Ctrl+C as a call that failed, and a command would go on to its next step."""

import pytest
from dbt.task.run_operation import RunOperationTask


@pytest.mark.on("duckdb")
def test_ctrl_c_during_a_dbt_call_ends_the_command(site, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    dbt = site.session.dbt
    monkeypatch.setattr(RunOperationTask, "_run_unsafe", interrupt)

    with pytest.raises(KeyboardInterrupt):
        dbt.ask("published_tables")
