"""What the library's errors become, from a server on loopback that refuses every request."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mes_curator.apps.lake.location import Lake, LakeDown, LakeError
from mes_curator.apps.publish.lake_table import LakeTable
from support.s3 import login_variables


@pytest.mark.parametrize(
    ("status", "code", "kind", "words"),
    [
        (503, "SlowDown", LakeDown, "does not answer"),
        (429, "TooManyRequests", LakeDown, "does not answer"),
        (403, "SignatureDoesNotMatch", LakeError, "Check the keys"),
        (404, "NoSuchBucket", LakeError, "create that bucket"),
    ],
)
@pytest.mark.parametrize("opener", [Lake.open, LakeTable])
def test_a_refusal_is_told_from_an_outage(monkeypatch, opener, status, code, kind, words):
    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(f'<?xml version="1.0"?><Error><Code>{code}</Code></Error>'.encode())

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for name, value in login_variables(server.server_port).items():
            monkeypatch.setenv(name, value)
        try:
            with pytest.raises(LakeError, match=words) as raised:
                opener(Lake.at("s3://bucket/lake"), "leeds", "item")
        finally:
            server.shutdown()

    assert raised.type is kind and f"({code})" in str(raised.value)
