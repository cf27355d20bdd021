"""What `grade site` writes: no secrets, no other host, and usable offline."""

import gzip
import os

import pytest

from benchmarks.browser import grade, serving, start_python

KEEP_OFFLINE = "async () => (await import('./runtime/offline.js')).keepOffline()"
FIRST_ONLY = '"Add them all."\ndef total(xs):\n    return xs[0]\n'


@pytest.fixture
def build(course, command, kept_downloads, tmp_path):
    course.reference("def total(xs):\n    return sum(xs)  # the secret way\n")
    course.write("solutions/total/mistakes/first_only.py", FIRST_ONLY)

    def run(*flags):
        with kept_downloads():
            code, output = command("site", tmp_path / "my site", *flags)
        assert code == 0, output
        return tmp_path / "my site"

    return run


def all_bytes(site):
    files = {path: path.read_bytes() for path in site.rglob("*") if path.is_file()}
    return b"".join(gzip.decompress(v) if k.suffix == ".pack" else v for k, v in files.items())


def test_it_holds_no_secret(build):
    published = all_bytes(build())
    assert b"Three numbers" in published
    for secret in (b"xs: [77001", b"expect: 88003", b"the secret way", b"first_only"):
        assert secret not in published


def test_offline_after_one_visit_and_then_an_update(course, build, browser):
    def visit(address):
        page.goto(address)
        start_python(page)
        return grade(page, "total", {"total.py": FIRST_ONLY})["report"]

    with browser.new_context() as context:
        page, requests = context.new_page(), []
        context.on("request", lambda request: requests.append(request.url))
        with serving(build()) as address:
            report = visit(address)
            assert (report["score"], report["diagnosis"]) == (1, "Add them all.")
            assert page.evaluate(KEEP_OFFLINE)

            course.visible("cases.yaml", "- {name: New, input: {xs: [2, 2]}, expect: 4}")
            build()
            assert [check["name"] for check in visit(address)["checks"]] == ["New"]
            page.evaluate("""async () => {
                const registration = await navigator.serviceWorker.ready;
                await registration.update();
                while (registration.installing || registration.waiting) {
                    await new Promise((resolve) => setTimeout(resolve, 50));
                }
            }""")
        assert [check["name"] for check in visit(address)["checks"]] == ["New"]  # with no server

    origin = address.partition("/my site")[0]
    assert {url for url in requests if not url.startswith((origin, "blob:", "data:"))} == set()


def test_an_update_shows_without_a_service_worker(course, build, browser):
    def checks():
        page.goto(f"{address}licenses.txt")
        start_python(page)
        report = grade(page, "total", {"total.py": FIRST_ONLY})["report"]
        return [check["name"] for check in report["checks"]]

    site = build()
    os.utime(site / "runtime/course.pack", (0, 1e9))  # the older a file, the longer it is cached
    with serving(site) as address, browser.new_page() as page:
        assert "New" not in checks()
        course.visible("cases.yaml", "- {name: New, input: {xs: [2, 2]}, expect: 4}")
        build()
        assert checks() == ["New"]
