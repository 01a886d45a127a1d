"""A test's own connection to a PostgreSQL server that may stop and start."""

import psycopg2

from support.postgres import PASSWORD, USER


class Client:
    def __init__(self, server):
        self.server, self._connection = server, None

    def connect(self, autocommit=True):
        connection = psycopg2.connect(
            host="127.0.0.1", port=self.server.port, dbname="postgres", user=USER, password=PASSWORD
        )
        connection.autocommit = autocommit
        return connection

    def cursor(self):
        self._connection = self._connection or self.connect()
        return self._connection.cursor()

    def sql(self, statement, *values):
        with self.cursor() as cursor:
            cursor.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else None

    def disconnect(self):
        """Before the server stops."""
        if self._connection:
            self._connection.close()
        self._connection = None
