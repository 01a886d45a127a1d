"""A DBA, who runs the scripts of `curator setup-sql` on a real server."""

from contextlib import closing, contextmanager

import psycopg2
import yaml

from support import sqlserver

READER, PLANT = "curator_test_reader", "curator_test_plant"
PASSWORD = "Only-for-a-test-1"


def edited(script, old, new):
    assert old in script
    return script.replace(old, new)


class Postgres:
    error = psycopg2.Error
    as_purge = "set mes_curator.context = 'Nightly PURGE'"
    trim = "call curator_log.trim_log({})"
    objects = """
        select concat(nspname, '.', relname, ' ', nullif(relacl, acldefault('r', relowner)))
        from pg_class join pg_namespace as n on n.oid = relnamespace
        where nspname in ('dbo', 'curator_log')
        union all select tgname from pg_trigger
        union all select rolname from pg_roles
        union all select nspname from pg_namespace where nspname !~ '^pg_'
    """

    def __init__(self, backend):
        self.output, self.notices = backend.output, []

    @contextmanager
    def session(self, user=None):
        fields = {
            name: self.output[name] for name in ("host", "port", "dbname", "user", "password")
        }
        login = {"user": user, "password": PASSWORD} if user else {}
        with closing(psycopg2.connect(**fields | login)) as connection:
            connection.autocommit, connection.notices = True, self.notices
            cursor = connection.cursor()

            def run(sql):
                cursor.execute(sql)
                return cursor.fetchall() if cursor.description else []

            yield run

    def without_borrowed_rights(self, script):
        return edited(script, "security definer", "")

    def logging_one_row(self, script):
        return edited(script, "for each row", "for each statement")

    def create_logins(self, run):
        for name in (READER, PLANT):
            run(f"create role {name} login password '{PASSWORD}'")
        run(f"grant usage on schema dbo to {PLANT}")

    def drop_logins(self, run):
        run(f"drop owned by {READER}, {PLANT}; drop role {READER}, {PLANT}")


class SqlServer:
    # The two drivers have no error class in common.
    error = Exception
    as_purge = "exec sp_set_session_context N'mes_curator', N'Nightly PURGE'"
    trim = "exec curator_log.trim_log {}"
    objects = """
        select concat(schema_name(schema_id), '.', name) from sys.objects
        where is_ms_shipped = 0 and type <> 'PK'
        union all select concat(t.name, ' ', i.name)
        from sys.indexes as i join sys.tables as t on t.object_id = i.object_id
        union all select concat(name, '') from sys.database_principals
        union all select concat(name, '') from sys.schemas
    """

    def __init__(self, backend):
        self.output, self.database = backend.output, backend.mes_database

    @contextmanager
    def session(self, user=None):
        login = {"user": user, "password": PASSWORD} if user else {}
        with closing(sqlserver.connect(self.output | login, self.database)) as connection:
            yield lambda sql: sqlserver.run_batch(connection, sql)

    def without_borrowed_rights(self, script):
        """SQL that is run from text is outside the chain of ownership."""
        peek = (
            "exec (''declare @n int = (select count(*) from curator_log.staging_db_deleted_log)'');"
        )
        return edited(script, "set rowcount 0;", f"set rowcount 0; {peek}")

    def logging_one_row(self, script):
        return edited(script, "from deleted\n", "from (select top (1) * from deleted) as deleted\n")

    def create_logins(self, run):
        for name in (READER, PLANT):
            run(f"create login {name} with password = '{PASSWORD}'")
        run(f"create user {PLANT} for login {PLANT}")

    def drop_logins(self, run):
        # A login cannot be dropped while the driver's pool holds a session of it.
        logins = f"login_name in ('{READER}', '{PLANT}')"
        for (number,) in run(f"select session_id from sys.dm_exec_sessions where {logins}"):
            run(f"kill {number}")
        run(f"drop user if exists {PLANT}; drop login {PLANT}; drop login {READER}")


class Dba:
    def __init__(self, site, server, run):
        self.site, self.server, self.run = site, server, run

    def script(self, *options):
        result = self.site.command("setup-sql", "--login", READER, *options)
        assert result.exit_code == 0, result.output
        return result.stdout

    def set_up(self, *options):
        """Run the script, and do as its heading says."""
        script = self.script(*options)
        self.run(script)
        for line in script.splitlines():
            if line.startswith("--     {"):
                self.site.configure(**yaml.safe_load(line.removeprefix("--")))

    def objects(self):
        return sorted(name for (name,) in self.run(self.server.objects))
