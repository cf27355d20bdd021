"""`grade import otter`: who gets each file, the seed, and the total of the points."""

import json
import random

import numpy as np
import pytest
from test_import_otter import Assignment, cell, notebook, ok, raw

from grader import ExerciseError, grade
from grader.authoring.otter.importing import import_otter


@pytest.fixture
def hw(course):
    return Assignment(course)


def take(hw, config, given, solution, *tests):
    """Import an instructor's notebook with one question."""
    question = [raw("# BEGIN QUESTION\nname: q1"), raw("# BEGIN SOLUTION"), *solution]
    question += [raw("# END SOLUTION"), raw("# BEGIN TESTS"), *tests, raw("# END TESTS")]
    cells = [raw(f"# ASSIGNMENT CONFIG\n{config}"), given, *question, raw("# END QUESTION")]
    return import_otter(hw.course.root, hw.beside("theirs.ipynb", notebook(*cells)), "hw")


READS_KEY = "# HIDDEN\nassert m == int(open('data/x.csv').read())"


@pytest.mark.parametrize(
    ("config", "given", "solution", "test"),
    [
        ("autograder_files: [data/x.csv]", "# We compare with data/x.csv", "1", "assert m"),
        ("files: [data]\nautograder_files: [./data/x.csv]", "'data/'", "1", READS_KEY),
        ("files: [data]", "open('data/train.csv')", "1", READS_KEY),
        ("{}", "import os; os.path.join('data', 'train.csv')", "1", READS_KEY),
        ("{}", "", "open('data/train.csv')", "# HIDDEN\nimport pathlib\np = 'data', 'x.csv'"),
        ("files: [data/train.csv]", "", "open('data/x.csv').read()", "assert m"),
        ("files: [data/train.csv]\nautograder_files: [data]", "", "1", "assert m"),
    ],
)
def test_a_secret_beside_public_data_stays_behind(hw, config, given, solution, test):
    hw.beside("data/train.csv", "PUBLIC")
    hw.beside("data/x.csv", "31337")
    take(hw, config, given, [f"m = {solution} # SOLUTION"], "assert m", test)
    assert "PUBLIC" in hw.given_to_students and "31337" not in hw.given_to_students


def test_a_module_that_only_the_solution_imports_goes_with_the_reference(hw, course):
    hw.beside("shortcut.py", "M = 31337")
    take(hw, "{}", "", ["from shortcut import M as m # SOLUTION"], cell("m > 0", shows="True"))
    assert "31337" not in hw.given_to_students
    assert grade(hw.exercise, course.root / "solutions/hw/reference.ipynb").passed
    assert hw.failing("from shortcut import M as m") == ["q1 - 1"]


def test_each_cell_starts_from_the_seed(hw):
    drawn = random.Random(7001).randrange(1000), np.random.RandomState(7001).randint(1000)
    start = "import random\nimport numpy as np"
    answers = "a = random.randrange(1000)", "b = random.randrange(1000), np.random.randint(1000)"
    solution = [f"random.seed(7001) # SEED\n{answer} # SOLUTION" for answer in answers]
    tests = [("random.randrange(1000)", drawn[0]), ("a", drawn[0]), ("b", drawn)]
    cells = [cell(f"# HIDDEN\n{code}", shows=str(shown)) for code, shown in tests]
    take(hw, "generate: {seed: 7001}", start, solution, *cells)
    assert "7001" not in hw.given_to_students
    assert hw.failing(start, "random.random()", *answers) == []
    assert hw.failing(start, "\n".join(answers)) == ["q1 - 3"]


def test_a_seed_in_a_variable_replaces_the_students_own(hw):
    config = "seed: {variable: rng_seed, autograder_value: 7001, student_value: 13}"
    answer = "a = random.Random(rng_seed).randrange(1000)"
    test = cell("# HIDDEN\na", shows=str(random.Random(7001).randrange(1000)))
    take(hw, config, "import random\nrng_seed = 7001", [f"{answer} # SOLUTION"], test)
    assert "rng_seed = 13" in hw.given_to_students and "7001" not in hw.given_to_students
    assert hw.failing("import random\nrng_seed = 13", answer) == []
    assert hw.failing("import random", answer.replace("rng_seed", "13")) == ["q1 - 1"]


def test_a_solution_that_seeds_itself_as_no_student_can_gives_no_score(hw):
    solution = "random.seed(8) # SEED\na = random.randrange(1000) # SOLUTION"
    test = cell("# HIDDEN\na", shows=str(random.Random(8).randrange(1000)))
    take(hw, "generate: {seed: 7}", "import random", [solution], test)
    with pytest.raises(ExerciseError, match="fails for a right answer too"):
        hw.grade("import random", "a = random.randrange(1000)")


def test_the_autograders_own_settings(hw):
    settings = {"seed": 5, "points_possible": 10, "score_threshold": 0.6}
    hw.beside("otter_config.json", json.dumps(settings))
    drawn = f">>> x\n{random.Random(5).randrange(1000)}"
    hw.take("x = ...", tests=[ok("q1", drawn), ok("q2", ">>> y\n1"), ok("q3", ">>> z\n1")])
    report = hw.grade("import random\nx, y, z = random.randrange(1000), 1, 0")
    assert (report.score, report.max_score, report.passed) == (pytest.approx(20 / 3), 10, True)
