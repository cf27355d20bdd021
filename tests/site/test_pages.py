"""A course as pages: its Markdown, its links and its secrets. No browser is needed."""

import json
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest

from grader.distribution.release import students_copy
from grader.errors import ExerciseError
from grader.site.folder import write_site
from grader.site.page import SELF_STUDY_NOTICE, pages
from grader.storage import write_files

QUESTIONS = "- {number: 1, text: What is nothing summed?, options: {a: None, b: Zero}}"
KEY = "- {number: 1, answer: b, explanations: {a: No number at all, b: It changes no total}}"
HARMFUL = [
    "<script>alert(1)</script>",
    "text <img src=x onerror=alert(1)> text",
    '<iframe src="https://example.org"></iframe>',
    "</template><base href=//example.org>",
    "<!-- never closed <script>alert(1)</script>",
    "<style>@import 'https://example.org';</style>",
    "[a](javascript:alert(1)) [b](JaVaScRiPt:alert(1)) [c](java&#x09;script:alert(1))",
    "[a](data:text/html,x) [b](data:image/png;base64,AAAA) [c](//example.org) <vbscript:x>",
    '[a](README.md "x\\" onclick=\\"alert(1)") [b](#"onclick="alert(1))',
    "![a](//example.org/a.png) ![<img src=x onerror=alert(1)>](missing.png)",
    '```"><script>alert(1)</script>\n</code><script>alert(1)</script>\n```',
    "# </title><script>alert(1)</script>",
    "| <b onclick=alert(1)> |\n|---|\n| <svg onload=alert(1)> |",
]


class Site(HTMLParser):
    def __init__(self, root):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(pages(root, "a policy")["index.html"].decode())

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.elements and self.elements[-1][1].get("id") == "workspaces" and data.strip():
            self.workspaces = json.loads(data)
        else:
            self.text += data

    def values(self, attribute, tag=None):
        chosen = [attrs for name, attrs in self.elements if tag in (None, name)]
        return [attrs[attribute] for attrs in chosen if attribute in attrs]

    def assert_harmless(self):
        tags = [tag for tag, _ in self.elements]
        assert tags.count("script") == 2  # the site's own, and its data
        assert not {"iframe", "style", "base", "svg", "img"} & {*tags}
        assert not [name for _, attrs in self.elements for name in attrs if name.startswith("on")]
        assert all(href.startswith("#/") for href in self.values("href", "a"))


def add_quiz(course):
    course.write("exercises/check/exercise.yaml", "{title: Check, quiz: true}")
    course.write("exercises/check/check.py", 'ANSWERS = {1: "?"}\n')
    course.write("exercises/check/quiz.yaml", QUESTIONS)
    course.write("hidden_tests/check/quiz.yaml", KEY)
    course.write("solutions/check/reference.py", 'ANSWERS = {1: "b"}\n')


@pytest.mark.parametrize("markdown", HARMFUL)
def test_markdown_cannot_inject(course, markdown):
    for name in ("README.md", "notes.md", "total/README.md", "total/lesson.md"):
        course.write(f"exercises/{name}", markdown)
    Site(course.root).assert_harmless()


def test_names_and_data_cannot_inject(course):
    name, text = "a' onclick='x \"<b>#é%", "</script></template><img src=x onerror=alert(1)>"
    quoted = json.dumps(text)
    course.write(f"exercises/{name}/exercise.yaml", f"{{title: {quoted}, quiz: true}}")
    course.write(f"exercises/{name}/{name}.py", f"# {text}")
    course.write(
        f"exercises/{name}/quiz.yaml",
        f"- {{number: 1, text: {quoted}, options: {{a: {quoted}, b: x}}}}",
    )
    course.visible("lesson.md", "[A figure](a.figure.yaml)")
    course.visible("a.figure.yaml", f"{{title: {quoted}, steps: [{{text: {quoted}}}]}}")
    site = Site(course.root)
    site.assert_harmless()
    assert f"#/exercise/{name}" in map(unquote, site.values("data-address"))
    assert site.workspaces[0]["stubs"] == [{"name": f"{name}.py", "text": f"# {text}"}]


def test_raw_html_is_shown_as_typed_but_for_comments(course):
    course.visible("README.md", "Put it in <answer> tags.<!-- for authors -->\n\n<!-- this too -->")
    text = Site(course.root).text
    assert "Put it in <answer> tags." in text
    assert "for authors" not in text and "this too" not in text


def test_only_the_courses_own_pictures_are_loaded(course):
    course.visible("a b.png", b"own")
    course.hidden("key.png", b"secret")
    pictures = "a%20b.png", "https://example.org/a.png", "../../hidden_tests/total/key.png"
    course.visible("README.md", " ".join(f"![picture]({source})" for source in pictures))
    site = Site(course.root)
    assert site.values("src", "img") == ["data:image/png;base64,b3du"]
    assert "https://example.org/a.png" in site.values("href", "a")


@pytest.mark.parametrize(
    "link, address",
    [
        ("README.md#your-task", "#/exercise/total#your-task"),
        ("#Größe", "#/page/total%2Fnotes.md#gr%C3%B6%C3%9Fe"),
        ("./lesson.md", "#/lesson/total"),
        ("../total/", "#/exercise/total"),
        ("cases.yaml", "#/exercise/total"),
        ("../README.md", "#/"),
        ("../my%20glossary.md", "#/page/my%20glossary.md"),
        ("missing.md", None),
        ("../../hidden_tests/total/cases.yaml", None),
    ],
)
def test_links_between_pages(course, link, address):
    course.visible("README.md", "## Your task")
    course.visible("lesson.md", "Read this.")
    course.write("exercises/my glossary.md", "Words.")
    course.visible("notes.md", f'## Größe\n[there]({link} "the link")')
    site = Site(course.root)
    hrefs = [attrs["href"] for _, attrs in site.elements if attrs.get("title") == "the link"]
    assert hrefs == ([address] if address else [])
    if address:
        _, page, *anchor = address.split("#")
        assert f"#{page}" in site.values("data-address")
        assert {*anchor} <= {*site.values("data-anchor")}


def test_a_quiz_asks_each_question_once(course):
    add_quiz(course)
    readme = "# Check\nBefore.\n## Question 1\nWhat is nothing summed?\n## Handing in\nAfter."
    course.write("exercises/check/README.md", readme)
    text = Site(course.root).text
    assert [text.count(words) for words in ("Before.", "nothing summed", "After.")] == [1, 1, 1]


def test_the_files_beside_the_task(course):
    course.configure("files: [notes.txt]\ndata: [prices.csv, photo.jpg]")
    course.visible("total.py", b"\xef\xbb\xbfdef total(xs):\r\n    return 0\r\n")
    course.visible("README.md", "Edit `total.py`, and see `cases.yaml`.")
    for name in ("provided.py", "prices.csv", "unnamed.txt"):
        course.visible(name, "1")
    course.visible("photo.jpg", b"\xff\xd8")
    (workspace,) = Site(course.root).workspaces
    assert workspace["stubs"] == [
        {"name": "total.py", "text": "def total(xs):\n    return 0\n"},
        {"name": "notes.txt", "text": ""},
    ]
    names = [file["name"] for file in workspace["provided"]]
    assert names == ["provided.py", "prices.csv", "cases.yaml"]


def test_a_result_outlives_new_wording_but_not_new_checks(course):
    first = Site(course.root).workspaces[0]["version"]
    course.visible("README.md", "Reworded.")
    assert Site(course.root).workspaces[0]["version"] == first
    course.hidden("cases.yaml", "- {name: New, input: {xs: []}, expect: 0}")
    assert Site(course.root).workspaces[0]["version"] != first


def use_notebook(course, code):
    cells = [{"cell_type": "markdown", "source": "Add up."}, {"cell_type": "code", "source": code}]
    (course.exercise / "total.py").unlink()
    course.visible("total.ipynb", json.dumps({"nbformat": 4, "cells": cells}))
    course.only()


def test_a_notebook_is_edited_as_a_python_file(course):
    use_notebook(course, "total = ...")
    [stub] = Site(course.root).workspaces[0]["stubs"]
    assert stub == {"name": "total.py", "text": "# %% [markdown]\n# Add up.\n\n# %%\ntotal = ...\n"}


def test_a_notebook_with_magics_is_offered_for_download(course):
    use_notebook(course, "%time total = ...")
    site = Site(course.root)
    assert "Download total.ipynb" in site.text and "grade" in site.values("id")


def test_a_task_in_another_encoding_is_named(course):
    course.visible("README.md", "Größe".encode("cp1252"))
    with pytest.raises(ExerciseError, match=r"total/README\.md is not UTF-8"):
        Site(course.root)


@pytest.mark.parametrize("self_study", [False, True])
def test_only_self_study_has_the_answers(course, tmp_path, self_study):
    add_quiz(course)
    course.reference("def total(xs):\n    return sum(xs)  # the secret way\n")
    write_files(students_copy(course.root, self_study=self_study), tmp_path / "copy")
    files = pages(tmp_path / "copy", "a policy")
    published = b"".join(files.values())
    for secret in (b"the secret way", b"It changes no total", b"No number at all"):
        assert (secret in published) == self_study
    assert (SELF_STUDY_NOTICE in files) == self_study


def test_a_site_never_gains_the_answers(command, tmp_path):
    write_site({"index.html": b"for a class"}, tmp_path / "site")
    code, output = command("site", tmp_path / "site", "--self-study")
    assert code == 2
    assert "without the answers" in output
    assert (tmp_path / "site/index.html").read_bytes() == b"for a class"
