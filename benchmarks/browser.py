"""A built site, served and opened in Chromium. The browser's tests use this too."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from grader.site.build import POLICY

# In place of the designed page, so that nothing but the runtime is under test.
BARE_PAGE = f'<!doctype html><meta http-equiv="Content-Security-Policy" content="{POLICY}">'

_START = """async () => {
    const { Grader } = await import("./runtime/grading.js");
    window.grader = new Grader();
    await grader.ready;
}"""
_GRADE = """async ([exercise, files, options]) => {
    const results = [];
    const onResult = (result) => results.push(result);
    try {
        return { results, ...await grader.grade(exercise, files, { onResult, ...options }) };
    } catch ({ status, message }) {
        return { results, status, message };
    }
}"""


class _Handler(SimpleHTTPRequestHandler):
    """That of `python -m http.server`, without its log."""

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """Gives the folder's address, which is a sub-path."""
    handler = partial(_Handler, directory=str(folder.parent))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        finally:
            server.shutdown()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def start_python(page: Page) -> None:
    page.evaluate(_START)


def grade(page: Page, exercise: str, files: dict[str, str], **options: Any) -> dict[str, Any]:
    """The `results` as they came, and then `report` and `html`, or else `status` and `message`."""
    answer: dict[str, Any] = page.evaluate(_GRADE, [exercise, files, options])
    return answer
