"""Running `grade review`, and using its page as a marker does."""

import re
import subprocess
from contextlib import contextmanager

import psutil
from playwright.sync_api import expect
from support.commands import GRADE


@contextmanager
def reviewing(room):
    command = [*GRADE, "review", room.out, "--no-browser"]
    with psutil.Popen(command, env=room.environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, server.stdout.readline().split()[-1]
        finally:
            if server.poll() is None:
                server.kill()


@contextmanager
def tabs(browser):
    """Gives a function that opens a tab. In none may a script fail, or an alert open."""
    mishaps = []

    def open_at(address):
        page = context.new_page()
        page.on("pageerror", lambda error: mishaps.append(error))
        page.on("dialog", lambda dialog: mishaps.append(dialog))
        page.goto(address)
        expect(page.locator("#points")).to_be_focused(timeout=30_000)
        return page

    with browser.new_context() as context:
        yield open_at
    assert mishaps == []


def keys(page, typed):
    """With no wait for the server, as a quick marker types."""
    for text, key in re.findall(r"([^<]+)|<(.+?)>", typed):
        page.keyboard.type(text) if text else page.keyboard.press(key)


def settle(page, state="All saved"):
    expect(page.locator("#saving")).to_have_text(state, timeout=30_000)
