import os
import subprocess
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.support.browser import App

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def status(app, path, headers):
    with closing(HTTPConnection("127.0.0.1", app.port, timeout=30)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status


def test_only_its_own_pages_are_answered(app):
    assert status(app, "/", {}) == 200
    assert status(app, "/", {"Host": "localhost:9000", "Origin": "http://localhost:9000"}) == 200
    assert status(app, "/", {"Host": "localhost.example"}) == 403
    assert status(app, "/", {"Origin": "null"}) == 403
    assert status(app, "/_stcore/stream", UPGRADE | {"Origin": app.url}) == 101
    assert status(app, "/_stcore/stream", UPGRADE | {"Origin": "http://localhost:9000"}) == 403
    assert status(app, "/_reviewer/review", {"X-Ticket": "unsigned"}) == 403


def test_a_taken_port_is_named(app):
    result = subprocess.run(**app.command("--port", str(app.port)), capture_output=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert f"Cannot listen on port {app.port}: it is in use." in result.stderr


def test_a_bad_database_is_named(tmp_path):
    (tmp_path / "reviewer.db").write_text("These are my notes, and no database.\n" * 9)
    app = App(tmp_path)
    result = subprocess.run(**app.command("--port", str(app.port)), capture_output=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert "file is not a database" in result.stderr


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process.")
def test_it_prints_its_address_and_stops_quietly(tmp_path):
    app = App(tmp_path).start()
    assert app.stop() == (0, "")
    assert app.greeting == f"reviewer is at http://127.0.0.1:{app.port} (Ctrl-C stops it)\n"
