import pytest

from grader.submission.assembling import imported_names


@pytest.mark.parametrize(
    "source",
    [
        b"import helper",
        b"import os, \\\n    helper as h\n",
        b"from helper.inner import (\n    name,\n)\n",
        b"def f():\r\n    if x: import helper\r\n",
        b"x = 1\rimport helper\r",
        b"\xef\xbb\xbfimport helper\n",
        b"# coding: latin-1\nx = '\xe9'\nimport helper\n",
        b"import importlib\nNAME = 'helper'\nimportlib.import_module(NAME)\n",
        b"__import__(f'helper')\n",
        b"exec('import helper')\n",
        b"print('#', \"it's\", '\\''); import helper\n",
        b"'''a ' b\n'''\nimport helper\n",
    ],
)
def test_each_way_to_import_is_found(source):
    assert "helper" in imported_names(source)


@pytest.mark.parametrize(
    "source",
    [
        b"# import helper\n",
        b"import os  # not helper\n",
        b'"""Never import helper."""\n',
        b"# no importlib\nNAME = 'helper'\n",
        b"import os\nhelper = 1\n",
    ],
)
def test_words_that_import_nothing_are_not(source):
    assert "helper" not in imported_names(source)


@pytest.mark.parametrize(
    "rest",
    [b"x = 1" + b"+1" * 100_000, b'x = "' + b'\\"' * 400_000, b"x = (", b"  x\n y\n"],
    ids=["deep", "quotes", "unclosed", "indented"],
)
def test_code_that_python_cannot_parse_does_no_harm(rest):
    assert "helper" in imported_names(b"import helper\n" + rest)
