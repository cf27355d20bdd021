"""`grade site` up to where it needs a download. tests/browser has the rest."""

import pytest

from grader.errors import GraderError, UsageError
from grader.site import downloads
from grader.site.folder import write_site
from grader.site.portability import warnings_for


def names_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.is_file()}


def test_a_rebuild_replaces_only_its_own_files(tmp_path):
    write_site({"index.html": b"one", "old/page.html": b"old"}, tmp_path)
    (tmp_path / "CNAME").write_text("mine")
    write_site({"index.html": b"two"}, tmp_path)
    assert names_in(tmp_path) == {"index.html", "CNAME"}
    assert (tmp_path / "index.html").read_bytes() == b"two"


def test_a_file_that_was_added_is_not_overwritten(tmp_path):
    write_site({"index.html": b"one"}, tmp_path)
    (tmp_path / "about.html").write_text("mine")
    with pytest.raises(UsageError, match=r"about\.html is not from grade"):
        write_site({"index.html": b"two", "about.html": b"ours"}, tmp_path)
    assert [(tmp_path / name).read_text() for name in ("index.html", "about.html")] == [
        "one",
        "mine",
    ]


def test_an_empty_checkout_will_do(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".nojekyll").touch()
    write_site({"index.html": b"one", ".nojekyll": b""}, tmp_path)
    assert names_in(tmp_path) == {"index.html"}


@pytest.mark.parametrize(
    ("target", "said"),
    [
        ("../notes", "is not a site that grade wrote"),
        ("../notes/index.html", "is a file"),
        (".", "part of the course itself"),
        ("exercises/site", "part of the course itself"),
    ],
)
def test_a_folder_that_is_not_its_own(course, command, target, said):
    mine = course.write("../notes/index.html", "mine")
    code, output = command("site", target)
    assert (code, mine.read_text()) == (2, "mine")
    assert said in output


def test_without_npm(course, command, monkeypatch):
    monkeypatch.setenv("PATH", "")
    code, output = command("site", "out")
    assert code == 2
    assert "needs npm" in output and "Install Node.js" in output
    assert not (course.root / "out").exists()


def test_a_download_that_fails_is_not_kept():
    def fail(folder):
        (folder / "half").touch()
        raise GraderError("cut short")

    with pytest.raises(GraderError):
        downloads.cached_folder("test", 1, fail)
    folder = downloads.cached_folder("test", 1, lambda folder: (folder / "whole").touch())
    assert names_in(folder) == {"whole"}
    assert downloads.cached_folder("test", 1, fail) == folder


def test_an_author_is_told_what_a_browser_lacks(course):
    course.visible("shapes.py", "import json, threading")
    course.visible("test_total.py", "import numpy.linalg, pytest, shapes\nfrom total import total")
    assert [line.partition(", which")[0] for line in warnings_for(course.root, ["pytest"])] == [
        "exercises/total/shapes.py imports threading",
        "exercises/total/test_total.py imports numpy",
    ]
