"""These tests need Chromium, npm and a package registry. `make test` leaves them out."""

import os
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from textwrap import dedent
from unittest.mock import patch

import pytest
from support.site import COURSE, KEEPS_STORAGE, PATIENCE_MS, VARIED_COURSE, WITHOUT_GRADER

ROOT = Path(__file__).parents[2]
sys.path += [str(ROOT), str(ROOT / "tests/one_score")]

from benchmarks.browser import BARE_PAGE, chromium, serving, start_python  # noqa: E402
from grader.distribution.release import students_copy  # noqa: E402
from grader.site.build import site_files  # noqa: E402
from grader.site.folder import write_site  # noqa: E402
from grader.storage import write_files  # noqa: E402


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


@pytest.fixture(scope="session")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("pages")


@pytest.fixture(scope="session")
def host(root, kept_downloads):
    """The address under which the sites `class/`, `self-study/` and `varied/` are."""
    for site, course in {"class": COURSE, "self-study": COURSE, "varied": VARIED_COURSE}.items():
        source = root / "sources" / site
        write_files({name: dedent(text).encode() for name, text in course.items()}, source)
        write_files(students_copy(source, self_study=site != "class"), root / site)
        with kept_downloads():
            write_site(site_files(root / site), root / "www" / site)
    with serving(root / "www") as address:
        yield address


@pytest.fixture
def visit(browser, host):
    """Opens a new tab. At the end, no script has failed and no other host has been called."""
    faults, requests = [], []

    def open_tab(address="#/exercise/total", site="self-study", python=False, before=""):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        if not python:
            page.add_init_script(WITHOUT_GRADER)
        page.add_init_script(KEEPS_STORAGE + before)
        page.goto(f"{host}{site}/{address}")
        return page

    with browser.new_context(service_workers="block") as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("request", lambda request: requests.append(request.url))
        yield open_tab
    assert faults == []
    assert [url for url in requests if not url.startswith((host, "blob:", "data:"))] == []
