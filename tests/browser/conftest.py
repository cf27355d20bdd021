"""These tests need Chromium, npm and a package registry. `make test` leaves them out."""

import os
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest

ROOT = Path(__file__).parents[2]
sys.path += [str(ROOT), str(ROOT / "tests/one_score")]

from benchmarks.browser import BARE_PAGE, chromium, serving, start_python  # noqa: E402
from grader.site.build import site_files  # noqa: E402
from grader.site.folder import write_site  # noqa: E402


@pytest.fixture(scope="session")
def kept_downloads(pytestconfig):
    """Within this, what a build fetches is kept from one run of the tests to the next."""
    folder = str(pytestconfig.cache.mkdir("site"))
    return lambda: patch.dict(os.environ, GRADE_CACHE=folder)


@pytest.fixture(scope="module")
def browser():
    """Chromium, for one module: while Playwright is open, no other test can run an event loop."""
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def opening(browser, kept_downloads, tmp_path_factory):
    """Makes a site of every file in a course, and gives a page on which Python has started."""

    @contextmanager
    def open_site(course):
        folder = tmp_path_factory.mktemp("site")
        with kept_downloads():
            write_site(site_files(course) | {"bare.html": BARE_PAGE.encode()}, folder)
        with serving(folder) as address, browser.new_page() as page:
            page.goto(f"{address}bare.html")
            start_python(page)
            yield page

    return open_site


@pytest.fixture
def open_site(opening):
    """As `opening`, until the test ends."""
    with ExitStack() as stack:
        yield lambda course: stack.enter_context(opening(course))
