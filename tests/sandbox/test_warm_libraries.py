"""Children that come with their libraries imported behave as those that import them."""

import os
import signal
from unittest.mock import patch

import pytest

from grader.course import load_exercise
from grader.local import open_grader
from grader.sandbox.kernel import landlock
from grader.sandbox.launchers.native.children import ForkLauncher
from grader.submission import Submission

pytestmark = [
    pytest.mark.own_sandbox,
    pytest.mark.skipif(not landlock.abi(), reason="libraries are kept warm only under Landlock"),
]

NUMPY = """
import tempfile, numpy
def total(xs):
    numpy.calls = getattr(numpy, "calls", 0) + 1
    with tempfile.TemporaryFile() as file:
        numpy.save(file, numpy.random.rand(2))
    print(numpy.random.rand(), numpy.random.default_rng().random())
    return int(numpy.sum(xs)) * numpy.calls if len(xs) > 1 else 0
"""
PLOT = """
import matplotlib.pyplot as plt, pandas
def total(xs):
    pandas.Series(xs).plot(title="Sum")
    plt.savefig("sum.png")
    return sum(xs) * len(plt.get_fignums()) if len(xs) > 1 else 0
"""


def servers_of(grader):
    return grader.sandbox.children._warm._servers


def report_on(grader, source, **files):
    return grader.grade(Submission("total.py", source.encode(), files=files)).revealed


@pytest.mark.parametrize("source", [NUMPY, pytest.param(PLOT, marks=pytest.mark.slow)])
def test_the_report_is_the_same_without_a_server(course, source):
    with open_grader(load_exercise(course.exercise)) as grader:
        with patch.object(ForkLauncher, "can_preload", lambda *_: False):
            cold = report_on(grader, source)
        assert cold.score == 2
        assert report_on(grader, source) == cold
        [(libraries, _)] = servers_of(grader)
        assert ("matplotlib.pyplot" in libraries) == (source == PLOT)


@pytest.mark.parametrize("provided", ["", "import numpy\n", "print('given')\n"])
def test_the_child_that_compiled_shows_what_any_other_would(course, provided):
    course.visible("provided.py", provided)
    course.only("- {name: Wrong, input: {xs: [1]}, expect: 2}")
    source = "import numpy, warnings\ndef total(xs): print(warnings.filters)\n"
    with open_grader(load_exercise(course.exercise)) as grader:
        with patch.object(ForkLauncher, "can_preload", lambda *_: False):
            cold = report_on(grader, source)
        assert report_on(grader, source) == cold
        assert "ignore" in repr(cold.checks[0])


@pytest.mark.slow
def test_matplotlib_reads_the_settings_beside_the_file(course):
    source = "import matplotlib.pyplot as plt\n"
    source += "def total(xs): return sum(xs) * plt.rcParams['lines.linewidth']\n"
    course.only("- {name: One, input: {xs: [1]}, expect: 7.0}")
    with open_grader(load_exercise(course.exercise)) as grader:
        for _ in range(2):  # the first only makes the list of fonts
            assert report_on(grader, source, matplotlibrc=b"lines.linewidth: 7").score == 1


def test_such_a_child_is_confined_and_its_server_can_be_lost(course):
    secret = course.root / "hidden_tests/total/cases.yaml"
    source = f"""
import numpy, os
def total(xs):
    for attempt in (lambda: open({str(secret)!r}), lambda: os.listdir(".."), os.fork):
        try:
            return attempt()
        except PermissionError:
            pass
    return sum(xs)
"""
    with open_grader(load_exercise(course.exercise)) as grader:
        assert report_on(grader, source).score == 3
        [(process, _)] = servers_of(grader).values()
        os.kill(process.pid, signal.SIGKILL)
        assert report_on(grader, source).score == 3


def test_a_helper_with_a_librarys_name_is_still_the_students(course):
    source = "import numbers\ndef total(xs): return sum(xs) + numbers.ZERO\ndef f(): import numpy\n"
    with open_grader(load_exercise(course.exercise)) as grader:
        source += "try:\n    import numpy\nexcept Exception:\n    pass\n"
        assert report_on(grader, source, **{"numbers.py": b"ZERO = 0"}).score == 3
        assert not servers_of(grader)
