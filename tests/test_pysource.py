"""What source is said to bind and import is what Python does when it runs it."""

import ast
import warnings

import pytest

from grader import pysource


@pytest.mark.parametrize(
    "source",
    [
        "a = b = 1",
        "a, (b, *c) = [d, e] = 1, (2, 3)",
        "a: int = 1",
        "import os.path, json as j\nfrom math import pi, e as euler",
        "def f(a):\n    b = 1\nasync def g(): pass\nclass C:\n    c = 1",
        "for i in [1]:\n    a = i\nelse:\n    b = 2",
        "with memoryview(b'') as view:\n    a = 1",
        "try:\n    a = 1\n    1 / 0\nexcept Exception as error:\n    b = 2",
        "a = [b := i for i in [1] if (c := i)]",
        "a = lambda b: (c := b)",
        "match [1, {}, 3]:\n    case [a, {**b}, *c] as d: pass",
        "a = [0]\na[0] = 1",
    ],
)
def test_bound_names_are_those_that_python_binds(source):
    namespace = {}
    exec(source, namespace)
    expected = {name for name in namespace if not name.startswith("__")}
    assert pysource.bound_names(pysource.parse(source)) == expected


def test_a_star_import_binds_a_star_and_del_binds_nothing():
    assert pysource.bound_names(pysource.parse("from math import *\ndel pi")) == {"*"}


def test_imports():
    source = "import a.b as c\nfrom d.e import f\nfrom . import g\nfrom .h import i"
    nodes = list(ast.walk(pysource.parse(source)))
    assert list(pysource.imported_modules(nodes)) == ["a.b", "d.e", "d.e.f"]
    assert pysource.imported_packages(nodes, relative=True) == {"a", "d", "g", "h"}


def test_a_warning_that_was_made_an_error_does_not_stop_parsing():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert pysource.parse(r"'\d'").body
