"""Batches answered by a scripted server: by hand, as files, or through a Batch API on loopback.

    answer(folder, server)  # requests.jsonl -> responses.jsonl
    with BatchApi(server) as api:
        run("review", ..., "--batch-dir", folder, "--batch-submit", "--base-url", api.url)
        api.end()

The `server` is a `tests.support.endpoint.Server`, whose rules and reply function apply to each line.
"""

import json
import threading
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from .endpoint import KEY, Received

URL = "/v1/chat/completions"


def requests_in(folder):
    return [json.loads(line) for line in (folder / "requests.jsonl").read_text().splitlines()]


def jsonl(lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


def result(request, server):
    """As `vllm run-batch` writes it if that is the server's kind, and else as OpenAI does."""
    raw = server.respond(Received(request["url"], {"authorization": f"Bearer {KEY}"}, request["body"]))
    apart = server.kind == "vllm" and raw.status != 200
    response = {"status_code": raw.status, "request_id": "req", "body": None if apart else raw.body}
    return {"id": "line", "custom_id": request["custom_id"], "response": response, "error": raw.body if apart else None}


def answer(folder, server):
    """Overwrite the results, in reverse order. Returns how many there are."""
    results = [result(request, server) for request in reversed(requests_in(folder))]
    failed = [line for line in results if line["response"]["status_code"] != 200 and server.kind != "vllm"]
    (folder / "responses.jsonl").write_text(jsonl(line for line in results if line not in failed))
    (folder / "errors.jsonl").write_text(jsonl(failed))
    return len(results)


class BatchApi:
    """A batch stays in progress until `end`."""

    def __init__(self, server, *, most_requests=50_000, most_bytes=200_000_000):
        self.server, self.most_requests, self.most_bytes = server, most_requests, most_bytes
        self.files, self.batches = {}, {}
        self.hang_up = None
        """Set it to "before" or "after" making a batch, to lose the connection there."""
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.api = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._http.shutdown()
        self._http.server_close()

    def requests(self, batch):
        return [json.loads(line) for line in self.files[batch["input_file_id"]].splitlines()]

    def end(self, *, expire_after=None, fail=None):
        for batch in (batch for batch in self.batches.values() if batch["status"] == "in_progress"):
            if fail:
                batch |= _failed(fail)
                continue
            requests = self.requests(batch)
            results = [result(request, self.server) for request in requests[:expire_after]]
            good = [line for line in results if line["response"]["status_code"] == 200]
            expired = {"response": None, "error": {"code": "batch_expired", "message": "The window expired."}}
            bad = [line for line in results if line not in good]
            bad += [{"custom_id": request["custom_id"], **expired} for request in requests[len(results) :]]
            batch["status"] = "completed" if expire_after is None else "expired"
            batch["output_file_id"] = self._keep(jsonl(reversed(good)).encode()) if good else None
            batch["error_file_id"] = self._keep(jsonl(bad).encode()) if bad else None

    def respond(self, method, target, headers, body):
        if headers["authorization"] != f"Bearer {KEY}":
            return _refusal(401, f"Incorrect API key provided: {headers['authorization']}.")
        match method, urlsplit(target).path.split("/")[1:]:
            case "POST", ["v1", "files"]:
                return self._upload(headers["content-type"], body)
            case "GET", ["v1", "files", name, "content"] if name in self.files:
                return 200, self.files[name]
            case "POST", ["v1", "batches"]:
                made = None if self.hang_up == "before" else self._create(json.loads(body))
                return None if self.hang_up else made
            case "GET", ["v1", "batches"]:
                return self._list(parse_qs(urlsplit(target).query))
            case "GET", ["v1", "batches", name] if name in self.batches:
                return 200, self.batches[name]
        return _refusal(404, "Not found.")

    def _keep(self, content):
        self.files[name := f"file-{len(self.files) + 1}"] = content
        return name

    def _upload(self, kind, body):
        parts = message_from_bytes(f"content-type: {kind}\r\n\r\n".encode() + body).get_payload()
        form = {part.get_param("name", header="content-disposition"): part for part in parts}
        content = form["file"].get_payload(decode=True)
        if form["purpose"].get_payload() != "batch" or not form["file"].get_filename().endswith(".jsonl"):
            return _refusal(400, "A batch needs a .jsonl file with the purpose batch.")
        if len(content) > self.most_bytes:
            return _refusal(413, "The file is too large.")
        return 200, {"id": self._keep(content), "object": "file"}

    def _create(self, body):
        if body["completion_window"] != "24h" or body["endpoint"] != URL or body["input_file_id"] not in self.files:
            return _refusal(400, "Invalid batch.")
        if any(len(name) > 64 or len(value) > 512 for name, value in body.get("metadata", {}).items()):
            return _refusal(400, "Invalid metadata.")
        batch = body | {"id": f"batch_{len(self.batches) + 1}", "object": "batch", "status": "in_progress"}
        lines = self.requests(batch)
        rules = {
            "Too many requests, or none.": 0 < len(lines) <= self.most_requests,
            "Duplicate custom_id.": len({line["custom_id"] for line in lines}) == len(lines),
            "More than one model.": len({line["body"]["model"] for line in lines}) == 1,
            "Wrong method or url.": all((line["method"], line["url"]) == ("POST", URL) for line in lines),
        }
        broken = next((rule for rule, kept in rules.items() if not kept), None)
        self.batches[batch["id"]] = batch | (_failed(broken) if broken else {})
        return 200, batch | {"status": "validating"}

    def _list(self, query):
        """Newest first, and one to a page so that paging is needed."""
        names = list(reversed(self.batches))
        rest = names[names.index(query["after"][0]) + 1 :] if "after" in query else names
        return 200, {"object": "list", "data": [self.batches[name] for name in rest[:1]], "has_more": len(rest) > 1}


def _failed(message):
    return {"status": "failed", "errors": {"object": "list", "data": [{"code": "invalid", "message": message}]}}


def _refusal(status, message):
    return status, {"error": {"message": message}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        if response := self.server.api.respond(self.command, self.path, self.headers, sent):
            status, body = response
            self.send_response(status)
            self.send_header("content-type", "application/json" if isinstance(body, dict) else "text/plain")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode() if isinstance(body, dict) else body)

    def do_GET(self):
        self.do_POST()

    def log_message(self, *arguments):
        pass
