"""The operator's commands send valid T-SQL."""


def test_the_commands_that_steer_a_service(plant, server, check):
    plant.cycle("item_prod")
    for table in ("item_prod", "item_prod_versions"):
        server.curated[table] |= {"it's old": "int"}
    server.status = {"retired_columns": '["it\'s old"]'}
    others = len(plant.session.state.tables["staging_lake_status"].c) - 1
    server.answers.append((r"SELECT .*lake_uri", [("/lake", *[None] * others)]))
    server.answers.append((r"SELECT \S*redo_id", [("a",)]))
    check()

    for command in (
        ("pause", "item_prod"),
        ("schedule", "item_prod", "--every", "5", "--kind", "event"),
        ("schedule",),
        ("reload", "item_prod", "--since", "2020-01-01"),
        ("fill", "item_prod", "qty_prod", "--from", "it's old"),
        ("redo", "--give-up", "a"),
        ("forget", "marts", "/lake"),
    ):
        assert plant.command(*command).exit_code == 0, command

    check("staging_operator_log", "retry_asked_at_utc=", "2020-01-01", 'cast("it\'s old" as')
