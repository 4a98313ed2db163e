import os
import socket
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from reviewer.domain import ModelUnavailableError
from reviewer.models.weights import prepared

DIFF = "--- /dev/null\n+++ b/a.py\n@@ -0,0 +1 @@\n+print(missing)\n"


class Refusing(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_error(403)

    do_GET = do_HEAD  # noqa: N815


def review(*flags, **environment):
    command = [sys.executable, "-m", "reviewer", "review", "-", *flags]
    return subprocess.run(command, input=DIFF, text=True, capture_output=True, env=os.environ | environment)


def test_offline_the_default_goes_on_with_the_analyzers_and_says_so():
    done = review()
    assert done.returncode == 0
    for expected in ("The built-in critic did not run", "Undefined name", "Critics: analyzers"):
        assert expected in done.stdout


def test_a_hub_that_cannot_be_reached_is_tried_once():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        done = review(HF_HUB_OFFLINE="0", HF_ENDPOINT=f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert (done.returncode, "Critics: analyzers" in done.stdout, "Retry" in done.stderr) == (0, True, False)


def test_asked_for_by_name_it_announces_the_download_and_fails_with_the_way_out():
    with HTTPServer(("127.0.0.1", 0), Refusing) as hub:
        Thread(target=hub.serve_forever, daemon=True).start()
        done = review("--critic", "builtin", HF_HUB_OFFLINE="0", HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}")
        hub.shutdown()
    assert (done.returncode, done.stdout) == (2, "")
    assert "724 MB" in done.stderr
    assert "REVIEWER_BUILTIN_DIR" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_folder_with_the_wrong_files_is_refused(tmp_path):
    with pytest.raises(ModelUnavailableError, match=r"lacks config\.json"):
        prepared(tmp_path)
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(ModelUnavailableError, match="not those of"):
        prepared(tmp_path)
