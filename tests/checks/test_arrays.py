"""Arrays and frames in cases, suites and properties, and the commands that meet them."""

import pytest

from grader import ExerciseError

CASES = """
    - name: Totals by shop
      input: {sales: !frame sales.csv, weights: !array [1.0, 0.5]}
      expect: !frame {shop: [north, south], total: [3.0, 1.5]}
      why: north has (1 + 2) * 1.0, and south 3 * 0.5
    - {name: Days, variable: days, expect: !array [1, 2], any_order: true}
"""
HIDDEN = """
    - name: One shop
      input: {sales: !frame secret.csv, weights: !array [2]}
      expect: !frame {shop: [west], total: [154002]}
      why: 77001 * 2
"""
# It imports no pandas, and so can be given none of the time that takes.
RIGHT = """
import numpy as np

days = np.array([2, 1])

def total(sales, weights):
    sums = sales.groupby("shop")["price"].sum() * weights
    return sums.rename("total").reset_index()
"""
UNWEIGHTED = RIGHT.replace(" * weights", "")


@pytest.fixture
def shops(course):
    course.visible("total.py", "days = ...\n\ndef total(sales, weights):\n    return ...\n")
    course.visible("cases.yaml", CASES)
    course.visible("sales.csv", "shop,price\nnorth,1\nsouth,3\nnorth,2\n")
    course.hidden("cases.yaml", HIDDEN)
    course.hidden("secret.csv", "shop,price\nwest,77001\n")
    course.reference(RIGHT)
    return course


def test_importing_pandas_for_an_argument_is_not_the_students_time(shops):
    shops.configure("limits: {seconds: 0.15}\nkeep_arguments: true")
    assert shops.verdicts(RIGHT) == ["passed"] * 3


def test_a_failure_shows_a_table_and_keeps_hidden_files_hidden(shops, command):
    shops.configure("process: submission")
    _, output = command("total", shops.write("answer.py", UNWEIGHTED))
    assert "In row 1 of the column 'total': expected 1.5, but got 3." in output
    assert "1  'south'    1.5" in output
    assert "77001" not in output and "west" not in output


def test_a_visible_case_cannot_name_a_hidden_file(shops):
    shops.visible("cases.yaml", HIDDEN)
    with pytest.raises(ExerciseError, match="line 3: there is no file `secret"):
        shops.grade(RIGHT)


@pytest.mark.slow
def test_a_released_copy_has_the_visible_file_and_names_the_mistake(shops, command, tmp_path):
    shops.configure("process: submission")
    shops.write("solutions/total/mistakes/unweighted.py", f'"""Use the weights."""{UNWEIGHTED}')
    copy = tmp_path / "copy"
    assert command("release", copy)[0] == 0
    assert [path.name for path in copy.rglob("*.csv")] == ["sales.csv"]
    (copy / "exercises/total/total.py").write_text(UNWEIGHTED)
    assert "Use the weights." in command("total", cwd=copy)[1]


def test_add_case_writes_the_references_frame(shops, command):
    given = "{sales: !frame sales.csv, weights: !array [2, 4]}"
    assert command("add-case", "total", "--input", given, "--from-reference")[0] == 0
    added = (shops.root / "hidden_tests/total/cases.yaml").read_text()
    assert "expect: !frame {shop: [north, south], total: [6, 12]}" in added


def test_a_change_to_an_argument_is_noticed(course):
    course.configure("keep_arguments: true\nprocess: submission")
    course.only("""
        - {name: Looks, input: {xs: !array [1, null]}, expect: 2}
        - {name: Sorts, input: {xs: !array [2, 1, 3]}, expect: 3}
        - {name: Sorts a part, input: {xs: [!array [2, 1]]}, expect: 1}
    """)
    source = "def total(xs):\n    (xs[0] if type(xs) is list else xs).sort()\n    return len(xs)"
    assert course.verdicts(source) == ["passed", "failed", "failed"]


SUITE = """
    import numpy as np
    import pandas as pd
    from total import Grid, board, doubled, huge, play, put

    def test_types():
        frame = pd.DataFrame({"a": [1, 5]}, pd.date_range("2026-01-01", periods=2, tz="CET"))
        pd.testing.assert_frame_equal(doubled(frame), frame * 2)
        np.testing.assert_allclose(doubled(np.eye(2)), [[2, 0], [0, 2]])
        assert isinstance(doubled(frame), pd.DataFrame)
        assert (doubled(frame["a"]) < 4).tolist() == [True, False]

    def test_changes_reach_the_tests_own_values():
        array, frame = np.arange(4), pd.DataFrame({"a": [1]})
        assert put(array[1:], 0, 9).base is array
        assert put(frame, "b", 2) is frame
        assert array.tolist() == [0, 9, 2, 3] and frame.to_dict("list") == {"a": [1], "b": [2]}

    def test_an_objects_array_is_held_as_in_plain_python():
        grid = Grid()
        cells = grid.cells
        grid.cells[0] = 5
        assert grid.total() == 5
        grid.grow()
        assert cells.tolist() == [6, 1] and cells is grid.cells

    def test_so_is_an_imported_one():
        play()
        assert board[0] == 1

    def test_what_is_too_large_to_copy_is_a_handle():
        assert huge().shape == (10**9,) and huge()[:2].tolist() == [0, 0]

    def test_a_large_frame_crosses_again_and_again():
        frame = pd.DataFrame(np.ones((100_000, 15)))
        for _ in range(9):
            assert doubled(frame).iloc[-1, -1] == 2
"""
LIBRARY = """
    import numpy as np

    board = np.zeros(1)

    def play(): board[0] += 1
    def doubled(x): return x * 2
    def huge(): return np.broadcast_to(0, 10**9)

    def put(x, key, value):
        x[key] = value
        return x

    class Grid:
        def __init__(self): self.cells = np.zeros(2)
        def total(self): return self.cells.sum()
        def grow(self): self.cells += 1
"""


@pytest.mark.slow
def test_a_suite_uses_them_as_in_plain_pytest(course):
    course.only()
    course.visible("exercise.yaml", "title: Total")
    course.visible("test_total.py", SUITE)
    checks = course.grade(LIBRARY).checks
    assert [(check.name, check.message) for check in checks if check.failed] == []
    assert len(checks) == 6


PROPERTIES = """
    import numpy as np
    import pandas as pd
    from hypothesis import given, settings
    from hypothesis.extra.numpy import arrays
    from hypothesis.extra.pandas import column, data_frames

    @settings(max_examples=15)
    @given(xs=arrays("i2", (2, 2)))
    def test_arrays(solution, xs):
        np.testing.assert_array_equal(solution.doubled(xs), xs + xs)

    @settings(max_examples=15)
    @given(frame=data_frames([column("a", dtype="i2"), column("b", dtype=float)]))
    def test_frames(solution, frame):
        pd.testing.assert_frame_equal(solution.doubled(frame), frame + frame)

    def test_holding(solution):
        grid = solution.Grid()
        grid.cells[1] = 3
        assert grid.total() == 3
"""


@pytest.mark.slow
def test_properties_draw_arrays_and_frames(course):
    course.only()
    course.visible("exercise.yaml", "title: Total\nclasses: Grid")
    course.visible("properties.py", PROPERTIES)
    assert course.verdicts(LIBRARY) == ["passed"] * 3
    report = course.grade(LIBRARY.replace("x * 2", "abs(x) * 2"))
    assert [check.verdict for check in report.checks] == ["failed", "failed", "passed"]
    assert report.checks[0].detail.steps[0].call.startswith("doubled(np.array([[")


def test_a_value_past_the_limit_is_blamed_on_whoever_made_it(course):
    huge = "import numpy\ndef total(xs): return numpy.broadcast_to(0, 10**9)"
    course.only("- {name: One, input: {xs: [1]}, expect: 1}")
    course.reference()
    [check] = course.grade(huge).checks
    assert check.message == "The result holds over 48 MB of arrays and data frames."
    course.reference(huge)
    with pytest.raises(ExerciseError, match="fails for a right answer too"):
        course.grade(huge)
    course.only()
    course.visible(
        "properties.py", "import numpy\ndef test_it(solution): solution.total(numpy.zeros(10**7))"
    )
    with pytest.raises(ExerciseError, match="A value for the student's code holds over 48 MB"):
        course.grade(course.right)


def test_a_students_own_tests_may_use_arrays(course):
    course.only()
    course.visible("exercise.yaml", "title: Total\nstudent_tests: test_mine.py")
    course.reference("def doubled(x): return x * 2")
    course.write("solutions/total/mistakes/squared.py", "def doubled(x): return x * x")
    tests = "import numpy\nfrom total import doubled\n"
    tests += "def test_it(): assert (doubled(numpy.ones(2)) == 2).all()"
    course.write("handed_in/test_mine.py", tests)
    assert course.verdicts("def doubled(x): return x * 2") == ["passed"] * 2
