"""A model on loopback that speaks both providers' protocols, and a way to run `grade` on it."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from support.commands import run_here


class ModelServer(ThreadingHTTPServer):
    """`reply(prompt)` gives the text, or a status and an error message, or a raw body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests, self.keys = [], []
        self.reply = lambda prompt: "A"
        self.stop_reason = lambda prompt: None
        self.tokens_read = lambda prompt: None
        self.served_by = "tiny"
        self.url = f"http://127.0.0.1:{self.server_port}"

    def options(self, provider="openai"):
        return "--model", f"{provider}:tiny", "--base-url", self.url


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        server.requests.append(request)
        server.keys.append(self.headers["x-api-key"] or self.headers["authorization"])
        prompt = request["messages"][0]["content"]
        said, status = server.reply(prompt), 200
        stop_reason, tokens = server.stop_reason(prompt), server.tokens_read(prompt)
        if isinstance(said, tuple):
            status, body = said[0], {"type": "error", "error": {"message": said[1]}}
        elif self.path == "/v1/messages":
            blocks = [{"type": "thinking", "thinking": "B"}, {"type": "text", "text": said}]
            body = {"type": "message", "model": server.served_by, "content": blocks}
            body |= {"stop_reason": stop_reason, "usage": tokens and {"input_tokens": tokens}}
        else:
            assert self.path == "/chat/completions"
            choice = {"message": {"content": said}, "finish_reason": stop_reason}
            body = {"model": server.served_by, "choices": [choice]}
            body["usage"] = tokens and {"prompt_tokens": tokens}
        content = said if isinstance(said, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(content)))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ModelServer() as running:
        monkeypatch.setenv("GRADE_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("COLUMNS", "80")
        for name in ("GRADE_MODEL", "GRADE_BASE_URL"):
            monkeypatch.delenv(name, raising=False)
        for provider in ("ANTHROPIC", "OPENAI"):
            monkeypatch.setenv(f"{provider}_API_KEY", "test-key")
            monkeypatch.setenv(f"{provider}_BASE_URL", running.url)  # never the default host
        Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def run():
    """Run `grade`. Give the exit code, and the JSON or else everything printed, on one line."""

    def code_and_output(*args):
        result = run_here(*args)
        if "--json" in args:
            return result.code, json.loads(result.out)
        return result.code, " ".join(result.said.split())

    return code_and_output
