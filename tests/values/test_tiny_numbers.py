"""A tiny number that is meant is compared by its digits, and rounding residue counts as zero."""

import math
from random import Random

import numpy as np
import pytest

from grader import ExerciseError
from grader.values.compare import difference
from grader.values.numbers import doubtful_residue

PLACES = [
    lambda x: x,
    lambda x: [5e14, x],
    lambda x: {x: 1, "a": 2},
    lambda x: {x, 1.5},
    lambda x: complex(0, x),
]
MEANT = [3.313e-19, 6.626e-34 * 5e14, 1e-15, 1e-10, 9.109e-31 / 7.3, 1 / math.factorial(25), 2e-7]
RESIDUE = [0, 0.1 + 0.2 - 0.3, math.cos(math.pi / 2), math.sin(7 * math.pi), 2**-104 / 3]


@pytest.mark.parametrize("put", PLACES)
def test_meant_numbers_need_their_digits_and_residue_does_not(put):
    for number in MEANT:
        assert not difference(put(number), put(number / 3 * 3.0000000001))
        for wrong in (0, -number, number * 2, number * 1.001):
            assert difference(put(number), put(wrong))
    for number in RESIDUE:
        assert not any(difference(put(number), put(other)) for other in RESIDUE)
        assert difference(put(number), put(1e-8))


def test_a_value_that_was_typed_to_nine_places_still_passes():
    assert not difference([0.333333333, 0.000142857], [1 / 3, 1 / 7000])


def test_a_zero_beside_tiny_numbers_is_as_fine_as_they_are():
    assert difference([0, 3.313e-19], [1.2e-19, 3.313e-19])
    assert not difference([0, 3.313e-19], [4.8e-35, 3.313e-19])


def test_two_ways_to_invert_a_matrix_agree():
    for seed in range(30):
        matrix = np.random.default_rng(seed).normal(size=(4, 4))
        product = (matrix @ np.linalg.inv(matrix)).tolist()
        assert not difference(product, np.eye(4).tolist())
        assert not difference(product, np.linalg.solve(matrix, matrix).tolist())


def test_tiny_numbers_pair_off_in_any_order():
    expected = [(n % 3, n * 1e-25) for n in range(1, 400)]
    actual = [(label, number * (1 + 1e-12)) for label, number in expected]
    Random(0).shuffle(actual)
    assert not difference(expected, actual, any_order=True)
    assert difference(expected, [(actual[0][0], 0.0), *actual[1:]], any_order=True)


@pytest.mark.parametrize("any_order", ["true", "false"])
@pytest.mark.parametrize(
    "written, made",
    [
        ("!array [0, 3.313e-19]", "np.array(%s)"),
        ("!frame {e: [0, 3.313e-19]}", "pd.DataFrame({'e': %s})"),
    ],
)
@pytest.mark.slow
def test_arrays_and_frames_follow_the_same_rule(course, written, made, any_order):
    cases = [
        ("[1e-35, 6.626e-34 * 5e14]", "passed"),
        ("[0.0, 0.0]", "failed"),
        ("[1e-19, 3.313e-19]", "failed"),
    ]
    course.only(
        "".join(
            f"- {{name: n{n}, input: {{xs: {n}}}, expect: {written}, any_order: {any_order}}}\n"
            for n in range(3)
        )
    )
    results = ", ".join(made % cells for cells, _ in cases)
    source = f"import numpy as np, pandas as pd\ndef total(xs): return [{results}][xs]"
    assert course.verdicts(source) == [verdict for _, verdict in cases]


def test_there_is_no_score_where_it_turns_on_whether_a_number_is_meant(course):
    case = "- {name: It, input: {xs: %s}, expect: %r%s}"
    zero = "def total(xs): return 0.0"
    course.only(case % (50, 0.5**50, ""))
    assert course.verdicts("def total(xs): return 0.5**xs") == ["passed"]
    assert course.verdicts("def total(xs): return 0.5") == ["failed"]
    with pytest.raises(ExerciseError, match="rounding error"):
        course.grade(zero)
    course.only(case % (50, 0.5**50, ", tolerance: 0"))
    assert course.verdicts(zero) == ["failed"]
    for given, residue in (90, math.cos(math.pi / 2)), ([0.1, 0.2, -0.3], 0.1 + 0.2 - 0.3):
        course.only(case % (given, residue, ""))
        assert course.verdicts(zero) == ["passed"]


@pytest.mark.parametrize(
    "written, made",
    [
        ("[8.3, %r]", "[8.3, %r]"),
        ("{t: 8.3, p: %r}", "dict(p=%r, t=8.3)"),
        ("!array [8.3, %r]", "np.array([8.3, %r])"),
        pytest.param("!series [%r]", "pd.Series([%r])", marks=pytest.mark.slow),
    ],
)
def test_nor_where_it_stands_beside_a_larger_float_or_in_an_array(course, written, made):
    def answer(number):
        imports = "import numpy as np\n" * ("np." in made) + "import pandas as pd\n" * (
            "pd" in made
        )
        return f"{imports}def total(xs): return {made % number}"

    chance = math.erfc(8 / math.sqrt(2))
    course.only(f"- {{name: It, input: {{xs: 8}}, expect: {written % chance}}}")
    assert course.verdicts(answer(chance * (1 + 1e-9))) == ["passed"]
    assert course.verdicts(answer(0.01)) == ["failed"]
    for wrong in (0.0, chance / 2):
        with pytest.raises(ExerciseError, match="rounding error"):
            course.grade(answer(wrong))


def test_what_linear_algebra_leaves_is_no_guess():
    for seed in range(30):
        matrix = np.random.default_rng(seed).normal(size=(3, 3))
        assert not doubtful_residue((matrix @ np.linalg.inv(matrix)).tolist(), [])
    assert not doubtful_residue([math.sqrt(2), math.cos(math.pi / 2)], [])
