"""What `curator doctor` makes of a SQL Server's answers, which these tests supply."""

import re

import pytest

from support import scriptdom
from support.doctor import doctor, said

pytestmark = pytest.mark.usefixtures("only_item_prod")

SUBJECTS = ("isolation", "recovery", "log", "tempdb", "escalation", "replica", "version")
FULL = ("as recovery_model", [("FULL",)])
IN_GROUP = ("as is_in_group", [("ONLINE", 1, "READ_ONLY")])


def snapshots_off(database):
    return (rf"(?s)as has_snapshots.*N'{database}'", [(0,)])


def files(kind, size, may_grow, free):
    return (f"type_desc = '{kind}'", [("first_file", size, may_grow, "D:", free)])


def replica(connections="ALL", state="SYNCHRONIZING", is_suspended=0, minutes=0):
    return ("as redo_minutes", [("plant", "SQL2", connections, state, 0, is_suspended, minutes)])


def levels(findings):
    """{subject: its worst level}"""
    pairs = [each.partition(":")[0].split(" ", 1) for each in findings]
    pairs.sort(key=lambda pair: ("ok", "warning", "problem").index(pair[0]))
    return {subject: level for level, subject in pairs if subject in SUBJECTS}


@pytest.mark.parametrize("answers", [[], [IN_GROUP, replica()]])
def test_a_healthy_server_passes_each_check(plant, server, check, answers):
    server.answers += answers

    assert levels(doctor(plant)) == dict.fromkeys(SUBJECTS, "ok")
    check("dm_os_volume_stats", "dm_db_file_space_usage", "lock_escalation_desc", "has_dbaccess")


# For each run of doctor, {subject: (the server's answers, the statement that mends it)}.
PROBLEMS = [
    {
        "isolation": (
            [snapshots_off("MES")],
            "alter database [MES] set read_committed_snapshot on with no_wait;",
        ),
        "recovery": (
            [FULL, ("as is_backed_up", [(0,)])],
            "alter database [mes_curated] set recovery simple;",
        ),
        "replica": (
            [IN_GROUP, replica(connections="READ_ONLY")],
            "alter availability group [plant] modify replica on N'SQL2' "
            "with (secondary_role (allow_connections = all));",
        ),
    },
    {
        "log": (
            [FULL, ("as is_backed_up", [(1,)]), files("LOG", 1000, 4000, 100_000)],
            "alter database [mes_curated] set recovery bulk_logged;",
        ),
        "replica": (
            [IN_GROUP, replica(state="NOT SYNCHRONIZING", is_suspended=1)],
            "alter database [MES] set hadr resume;",
        ),
    },
    {
        "isolation": (
            [snapshots_off("mes_curated")],
            "alter database [mes_curated] set read_committed_snapshot on with rollback immediate;",
        ),
        # 900 MB are free in the file and 5,000 on its disk. The table has 30,000.
        "tempdb": (
            [files("ROWS", 1000, None, 5000)],
            "alter database tempdb modify file (name = N'first_file', size = 30100MB);",
        ),
        "replica": (
            [("as is_in_group", [("OFFLINE", 0, None)])],
            "alter database [MES] set online;",
        ),
    },
]


@pytest.mark.parametrize("problems", PROBLEMS)
def test_a_problem_ends_with_the_statement_that_mends_it(plant, server, check, problems):
    for answers, _ in problems.values():
        server.answers += answers

    findings = doctor(plant)

    assert levels(findings) == dict.fromkeys(SUBJECTS, "ok") | dict.fromkeys(problems, "problem")
    for subject, (_, mend) in problems.items():
        (problem,) = (each for each in findings if each.startswith(f"problem {subject}"))
        assert problem.endswith(mend) and scriptdom.syntax_errors(mend) == []
    check()


@pytest.mark.parametrize(
    "cases",
    [
        [
            ([("as product_version", [("13.0.6300.2", 3)])], "problem version", "2017"),
            ([IN_GROUP, replica(minutes=40)], "problem replica", "lookback_minutes: 80"),
            ([("as table_size", [])], "warning tempdb", "not checked"),
        ],
        [
            ([("as product_version", [("12.0.2000.8", 8)])], "ok version", "12.0"),
            ([("as is_in_group", [("ONLINE", 0, "READ_ONLY")])], "warning replica", "log shipping"),
            ([("as may_grow", [])], "problem tempdb", "could not be checked"),
        ],
        [
            ([("as product_version", [("16.0.1000.6", 4)])], "warning version", "Express"),
            ([IN_GROUP, replica(connections=None)], "problem replica", "grant view any definition"),
        ],
    ],
)
def test_other_answers(plant, server, cases):
    for answers, _, _ in cases:
        server.answers += answers

    findings = doctor(plant)

    assert [words for _, start, words in cases if not said(findings, start, words)] == []


@pytest.mark.parametrize(("schema", "level"), [("curator_log", "problem"), ("dbo", "warning")])
def test_lock_escalation_is_only_a_warning_on_avevas_log(plant, server, schema, level):
    plant.configure(delete_log_schema=schema)
    server.curated["staging_db_deleted_log"] = {"row_id": "bigint"}
    server.answers.append(("select lock_escalation_desc", [("TABLE",)]))

    mend = f"alter table [MES].[{schema}].[staging_db_deleted_log] set (lock_escalation = disable);"
    assert said(doctor(plant), f"{level} escalation", mend)


def test_a_missing_right_hides_no_other_finding(plant, server, monkeypatch):
    run = server.run

    def without_the_right(sql):
        if re.search(r"sys\.dm_(?!exec_sessions)", sql):
            raise RuntimeError("VIEW SERVER STATE permission was denied on object 'server'.")
        return run(sql)

    monkeypatch.setattr(server, "run", without_the_right)
    server.answers.append(snapshots_off("MES"))

    findings = doctor(plant)

    unchecked = dict.fromkeys(("isolation", "log", "tempdb"), "problem")
    assert levels(findings) == dict.fromkeys(SUBJECTS, "ok") | unchecked
    assert said(findings, "problem tempdb", "grant view server state to [curator];")
    assert said(findings, "problem isolation", "is off in MES")


def test_before_the_grants_mes_is_not_opened_and_the_rest_is_checked(plant, server):
    server.answers += [("as has_access", [(0,)]), snapshots_off("MES")]
    server.batches.clear()

    findings = doctor(plant)

    assert said(findings, "problem MES", "cannot open the database MES")
    assert said(findings, "problem isolation", "is off in MES")
    assert levels(findings)["recovery"] == "ok"
    assert [sql for sql in server.batches if '"MES".' in sql] == []


def test_a_site_can_accept_a_risk_and_no_other(plant, server):
    server.answers += [snapshots_off("MES"), FULL, ("as is_backed_up", [(0,)])]
    plant.configure(accept_risks=" Isolation ")

    found = levels(doctor(plant))

    assert (found["isolation"], found["recovery"]) == ("warning", "problem")

    plant.configure(accept_risks=["rights"])
    assert "accept_risks names 'rights'" in plant.command("doctor").output
