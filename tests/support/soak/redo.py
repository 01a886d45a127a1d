"""Senzing's side of the soak: it queues redo requests, and knows what the engine was given."""

import time
from collections import Counter
from urllib.parse import quote

from mes_curator.redo.configuration import VARIABLE
from mes_curator.redo.connection import parse_connection
from support.postgres import PASSWORD, USER
from support.senzing import native
from support.senzing.tables import Queue

ENGINE_MS = 40
WITH_INFO = ("--with-info",)
# How a request begins, which tells the stand-in what to do with it.
GOOD, BAD, RETRIED = "record ", "FAIL:0033E|Unknown record ", "FAIL:0010E|Retry timeout "


class Senzing:
    def __init__(self, server, folder, libraries, schema):
        address = f"postgresql://{USER}:{quote(PASSWORD, safe='')}@127.0.0.1:{server.port}:postgres"
        address += "/?schema=senzing"
        self.queue = Queue(parse_connection(address).url, address, schema, "senzing")
        self.engine, self.sent = native.Native(folder / "engine"), []
        # So many of them were sent by a time at which no clock called their answers young.
        self.old = 0
        self.engine.set("delay_ms", ENGINE_MS)
        self.environment = native.sdk_environment(
            f"senzing{schema}", native.build_library(libraries)
        ) | {VARIABLE: self.queue.configuration(), "STAND_IN_FOLDER": str(self.engine.folder)}

    def send(self, kinds):
        messages = [f"{kind}{number}" for number, kind in enumerate(kinds, len(self.sent))]
        self.queue.add(messages)
        self.sent += messages
        return messages

    def is_working(self):
        received = self.engine.folder / "received"
        return received.exists() and time.time() - received.stat().st_mtime < ENGINE_MS / 1000

    def unfinished(self, site):
        """Schema 4's requests wait in the curator's own table."""
        kept = site.sql("select msg from curated.staging_redo_message")
        return {*self.queue.messages(), *(message for (message,) in kept)}

    def check_nothing_is_lost(self, site, is_mended):
        """Until the engine is mended, it refuses some requests."""
        unfinished, received = self.unfinished(site), Counter(self.engine.received)
        assert not set(received) - set(self.sent), "The engine got a request that nobody sent."
        listed = "select record_id from curated.staging_redo_entity"
        answered = {message for (message,) in site.sql(listed)}
        trimmed = {message for (message,) in site.sql("select record_id from witness.trimmed")}
        answered |= trimmed.intersection(self.sent[: self.old])
        for message in self.sent:
            assert received[message], f"Redo: '{message}' never reached the engine."
            if is_mended or message.startswith(GOOD):
                assert message in answered, f"Redo: the answer to '{message}' was not kept."
            else:
                assert message in unfinished, f"Redo: '{message}' failed, and is gone."
