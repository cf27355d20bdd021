"""The site on a server that cuts a download short, hangs or fails."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.site import PATIENCE_MS, RIGHT, press, wait_for, write

HAS_OFFLINE_COPY = "() => navigator.serviceWorker.controller"


class Handler(SimpleHTTPRequestHandler):
    """Has the server's `trouble` with each file whose name ends in its `ending`."""

    def do_GET(self):
        trouble = self.server.trouble if self.path.endswith(self.server.ending) else None
        if trouble is None:
            return super().do_GET()
        if trouble == "503":
            return self.send_error(503)
        if trouble != "hang":
            self.send_response(200)
            self.send_header("Content-Type", self.guess_type(self.path))
            self.send_header("Cache-Control", "no-store")
            self.send_header("Content-Length", "4" if trouble == "damaged" else "1000000")
            self.end_headers()
            self.wfile.write(b"\0asm")
        if trouble in ("hang", "stall"):
            self.server.closing.wait()

    def log_message(self, *args):
        pass


@pytest.fixture
def server(host, root):
    handler = partial(Handler, directory=root / "www")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as made:
        made.trouble, made.ending, made.closing = None, "", threading.Event()
        made.site = f"http://127.0.0.1:{made.server_port}/self-study/#/exercise/total"
        threading.Thread(target=made.serve_forever, daemon=True).start()
        yield made
        made.closing.set()
        made.shutdown()


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE_MS)
        yield context.new_page()


@pytest.mark.parametrize(
    ("trouble", "name"),
    [("damaged", "pyodide.asm.wasm"), ("cut", "python_stdlib.zip"), ("503", "course.pack")],
)
def test_a_file_that_fails_is_named(server, page, trouble, name):
    server.trouble, server.ending = trouble, name
    page.goto(server.site)
    wait_for(page, "#notices", name)
    press(page, "Run")
    wait_for(page, "#output", "could not be run")


def test_a_download_that_stalls_is_given_up(server, page):
    server.trouble, server.ending = "stall", ".wasm"
    page.clock.install()
    page.goto(server.site)
    while "stopped arriving" not in page.inner_text("#notices"):
        page.clock.run_for(20_000)
    assert page.inner_text("#python") == "Python is not running"


def test_it_recovers_from_a_cut_download_and_then_outlasts_the_server(server, page):
    server.trouble, server.ending = "cut", ".wasm"
    page.goto(server.site)
    press(page, "Grade")
    wait_for(page, "#report", "pyodide.asm.wasm could not be")
    server.trouble, server.ending = None, ""
    press(page, "Try again")
    wait_for(page, "#python", "Python is ready")
    assert page.inner_text("#notices") == ""
    page.wait_for_function(HAS_OFFLINE_COPY)

    for server.trouble in ("503", "cut", "stall", "hang"):
        page.reload()
        wait_for(page, "h1", "Total")
    write(page, RIGHT)
    press(page, "Grade")
    wait_for(page, "#headline", "Passed")
