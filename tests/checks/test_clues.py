import pytest

from grader.checks.clues.in_results import printed_not_returned
from grader.checks.clues.in_values import clue_in_values
from grader.report.failures import first_to_mend


@pytest.mark.parametrize(
    ("expected", "actual", "said"),
    [
        (6, "6", "'6' is text"),
        ({"share": 0.5}, {"share": "50%"}, "'50%' is text"),
        ("6", 6, "text is expected"),
        (0.667, 66.7, "66.7 is 0.667 as a percentage"),
        ({"a": 1, "b": 0}, {"a": 100.0, "b": 0.0}, "100 is 1 as a percentage"),
        (40, 0.4, "a percentage is expected"),
        ({"a": 0.667, "b": 0.5}, {"a": 0.67, "b": 0.5}, "rounded to 2 decimals, which is too few"),
        (0.667, 2 / 3, "Rounded to 3 decimals"),
        (2.5, 2, "2 is 2.5 as a whole number"),
        ([1, 2, 3], [3, 2, 1], "right items, in another order"),
        ({"top": ["a", "b"]}, {"top": ["b", "a"]}, "['b', 'a'] has the right items"),
        ({"flip_rate": 1}, {"fliprate": 1}, "'fliprate' where 'flip_rate' is meant"),
    ],
)
def test_a_rule_names_its_slip(expected, actual, said):
    assert said in clue_in_values(expected, actual, None, any_order=False)


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (6, "7"),
        (6, "six"),
        (6, "nan"),
        (True, "1"),
        (0.6, 40.0),
        (5, 500),
        (0, 100),
        (0.667, 0.66),
        (0.04, 0.0),
        (0.6, 0),
        (0.5, 0.524),
        (2.5, 2.0),
        (0.25, 0.2),
        (10**400, 1.5),
        (0.5, float("nan")),
        ([1, 2, 2], [2, 1, 1]),
        ([1, 2], (2, 1)),
        ({"flip_rate": 1}, {"agreement": 1}),
        ({"a": 0.667, "b": 0.5}, {"a": 0.67, "b": 0.9}),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_rules_are_silent_where_they_do_not_account_for_it(expected, actual):
    assert clue_in_values(expected, actual, None, any_order=False) is None


def test_order_is_no_slip_where_any_order_will_do():
    assert clue_in_values([1, 2], ["2", "1"], None, any_order=True) is None


@pytest.mark.parametrize(
    ("expected", "printed"),
    [(6, "6\n"), (6, "1\n3\nThe total is 6\n"), ({"a": 1}, "{'a': 1.0}\n"), ("tie", "tie\n")],
)
def test_printing_the_answer_is_noticed(expected, printed):
    assert "and return nothing" in printed_not_returned(expected, printed)


@pytest.mark.parametrize(
    ("expected", "printed"),
    [(6, ""), (6, "16\n"), (6, "6\ndone\n"), (6, "((((\n"), ("tie", "untie\n"), ("", "x \n")],
)
def test_other_prints_are_not(expected, printed):
    assert printed_not_returned(expected, printed) is None


def first_detail(course, body):
    return first_to_mend(course.grade(f"def total(xs):\n    {body}\n").checks).detail


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("print(sum(xs))", "You print `5` last"),
        ("return ValueError('no')", "`raise ValueError(…)`"),
        ("return KeyError", "`raise KeyError(…)`"),
        ("return xs.copy", "holds a function itself"),
        ("return {'total': total}", "holds a function itself"),
        ("return (x for x in xs)", "`list(…)`"),
        ("return len(xs.copy)", "`copy` is used without being called"),
        ("return xs[0] + total", "`total` is used without being called"),
        ("if len(xs) > 3:\n        return 0", "`total` ended without meeting a `return`"),
        ("return xs.sort()", "what it gave was None"),
        ("with open('f', 'w'):\n        return xs.sort()", "what it gave was None"),
        (
            "t = 0\n    for x in xs:\n        t += x\n        return t",
            "loop at line 3 on its first",
        ),
        (
            "for x in xs:\n        if x:\n            return 1\n        else:\n"
            "            return 2",
            "loop at line 2 on its first",
        ),
    ],
)
def test_a_slip_is_recognised_from_what_happened(course, body, said):
    assert said in first_detail(course, body).clue


@pytest.mark.parametrize(
    "body",
    [
        "return int",
        "for x in xs:\n        return x + 1",
        "return [ValueError('kept as data')]",
        "return sorted(xs, key=abs) + 1",
        "if xs: return None",
        "for x in xs:\n        if x > 0:\n            return x",
        "for x in xs:\n        if x < 0:\n            continue\n        return x",
        "for x in xs:\n        pass\n    else:\n        return x",
    ],
)
def test_no_slip_is_named_where_there_is_none_of_these(course, body):
    assert first_detail(course, body).clue is None


HINTED = "- {name: Three numbers, input: {xs: [1, 2, 3]}, expect: 6, hint: Add them all.}\n"


@pytest.mark.parametrize(
    ("body", "is_shown"),
    [("return 5", True), ("return '6'", False), ("return xs[3]", False), ("pass", False)],
)
def test_a_hint_gives_way_to_what_is_more_specific(course, command, body, is_shown):
    course.only(HINTED)
    course.visible("total.py", f"def total(xs):\n    {body}\n")
    assert ("Add them all." in command("total")[1]) is is_shown
    assert '"hint": "Add them all."' in command("total", "--json")[1]


def test_a_hidden_input_never_decides_whether_a_hint_is_shown(course):
    course.hidden("cases.yaml", "- {name: Big, input: {xs: [70, 7]}, expect: 77, hint: Look.}")
    as_text = course.grade("def total(xs):\n    return '77' if 70 in xs else sum(xs)\n")
    wrong = course.grade("def total(xs):\n    return 78 if 70 in xs else sum(xs)\n")
    assert as_text.checks == wrong.checks
    assert as_text.checks[-1].shown_hint == "Look."
