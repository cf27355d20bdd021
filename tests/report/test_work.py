"""A student's code and exhibits as HTML."""

import re
from html import unescape
from random import Random

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from grader.checks.outcome import Exhibit
from grader.course import load_exercise
from grader.report.code import MAX_CHARACTERS, Listing, code_html, listings
from grader.report.exhibits import exhibits_html
from grader.submission import NO_MAIN_FILE, Submission
from grader.submission.reading import read_submission


def lines_of(html):
    lines = re.findall(r"<code[^>]*>(.*?)\n</code>", html, re.DOTALL)
    return [unescape(re.sub(r"</?i[^>]*>", "", line)) for line in lines]


def tags_of(html):
    return set(re.findall(r"<(\w+)", html))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_every_line_keeps_its_text_and_its_number(ending):
    lines = ["", "def f(x):", '    """a </pre>', "", '    <script>"""', "    return x < 1 $ &amp;"]
    html = code_html(listings(Submission("<b>.py", ending.join(lines).encode("utf-8-sig"))))
    assert lines_of(html) == lines
    assert tags_of(html) == {"figure", "figcaption", "pre", "code", "i"}
    assert '<i class="k">return</i>' in html


def test_characters_that_would_reorder_the_code_are_spelt_out():
    assert lines_of(code_html([Listing("a.py", "x = 1 # \u202e\x1b")])) == [r"x = 1 # \u202e\x1b"]


def test_further_files_are_listed_and_only_python_is_highlighted():
    files = {"b.py": b"pass", "a.txt": b"pass", "c.png": b"\0\1"}
    html = code_html(listings(Submission("b.py", NO_MAIN_FILE, files)))
    said = "(2 bytes that are not text. `grade review` can open the file.)"
    assert lines_of(html) == ["pass", "pass", said]
    assert html.count("<i ") == 1


def test_a_huge_file_is_cut_and_says_so():
    html = code_html([Listing("a.py", "x" * (MAX_CHARACTERS + 1234))])
    assert "1,234 more characters" in html


def test_an_essay_is_formatted_but_runs_and_loads_nothing():
    essay = (
        "# Why\n\n**So** <img src=x onerror=alert(1)>\n\n<script>alert(1)</script>\n\n"
        "![plot](https://example.org/a.png) [a](javascript:alert(1)) [b](/marks) <file:///etc>"
    )
    html = exhibits_html([Exhibit("markdown", essay)])
    assert tags_of(html) == {"div", "h4", "p", "strong", "a"}
    assert re.findall(r'href="(.*?)"', html) == ["https://example.org/a.png"]


def test_text_and_pictures_stay_in_their_place():
    html = exhibits_html([Exhibit("text", "**<b>**"), Exhibit("png", 'AA" onload="alert(1)')])
    assert "<pre>**&lt;b&gt;**</pre>" in html
    assert 'src="data:image/png;base64,AA&#34; onload=&#34;alert(1)"' in html


def test_a_notebook_is_shown_by_its_cells_as_they_were_written(course):
    cells = [new_markdown_cell("Notes"), new_code_cell("%time x = 1\n!ls"), new_code_cell("x?")]
    path = course.root / "total.ipynb"
    nbformat.write(new_notebook(cells=cells), path)
    code = listings(read_submission(load_exercise(course.exercise), path))
    assert code == [Listing("cell 2", "%time x = 1\n!ls"), Listing("cell 3", "x?")]


def test_each_kind_of_token_has_its_colour():
    source = 'from a import b\n@c\ndef f(x=1.5):  # if\n    """if\n    if"""\n    f\'"\' or None'
    coloured = re.findall(r'<i class="(\w)">\s*(.+?)</i>', code_html([Listing("a.py", source)]))
    assert coloured == [
        *[("k", "from"), ("k", "import"), ("d", "@c"), ("k", "def"), ("d", "f"), ("n", "1.5")],
        *[("c", "# if"), ("s", '"""if'), ("s", 'if"""'), ("s", "f'\"'")],
        *[("k", "or"), ("n", "None")],
    ]


def test_no_jumble_of_tokens_loses_a_character_or_makes_a_tag():
    random = Random(0)
    parts = [*"\"'#\\<>&{}@ \n1é", '"""', "f", "def ", "class ", "import ", "<b>", "&lt;"]
    for _ in range(300):
        text = "".join(random.choices(parts, k=20)) + "x"
        html = code_html([Listing("a.py", text)])
        assert lines_of(html) == text.split("\n")
        assert tags_of(html) <= {"figure", "figcaption", "pre", "code", "i"}
