"""What provided.py makes as it is imported: sentinels, counters, logs and data."""

from textwrap import dedent, indent

import pytest

from grader.errors import ExerciseError

PROVIDED = """
class Node:
    made = 0
    def __init__(self, value, rest=None):
        self.value, self.rest = value, rest
        type(self).made += 1
class Tree:
    def __init__(self, key, left=None):
        self.key, self.left, self.red = key, left or NIL, True
NIL = Tree.__new__(Tree)
NIL.key, NIL.left, NIL.red = None, NIL, False
class Link:
    class Empty: pass
    empty, DELETED = Empty(), object()
    def __init__(self, first, rest=empty): self.first, self.rest = first, rest
class Counter:
    def __init__(self): self.count = 0
    def tick(self): self.count += 1
class Rates:
    def __init__(self, tax): self.tax = tax
class Full(Exception):
    def __init__(self, size): super().__init__(f"full at {size}"); self.size = size
calls, counter, LOG, NOTHING, LIMIT = 0, Counter(), [], [], 3
PRICES, RATES = {"tea": 2}, Rates(0.2)
def less(one, other):
    global calls
    calls += 1
    return one < other
def calls_made(): return calls
def log(text): LOG.append(text)
def judge(): return 0
"""

# Each has a check's body, a right answer and a wrong one.
EVERYDAY = {
    "a sentinel that is given": (
        "assert solution.f(Tree(1, Tree(0))) == 2",
        "def f(tree): return 0 if tree is NIL else 1 + f(tree.left)",
        "def f(tree): return 0 if tree.left is NIL else 1 + f(tree.left)",
    ),
    "a sentinel that is returned": (
        "assert solution.f().left is NIL and not NIL.red",
        "def f(): tree = Tree(1); tree.left.parent = tree; return tree",
        "def f(): (tree := Tree(1)).left.red = True; return tree",
    ),
    "a class's sentinels": (
        "assert solution.f(Link(1).rest) is Link.DELETED",
        "def f(link): return link is Link.empty and Link.DELETED",
        "def f(link): return object()",
    ),
    "a class's counter": (
        "node = Node(1); Node.made = 0; assert solution.f(node).value == 1 and Node.made == 0",
        "def f(node): return node\nNode(0)",
        "def f(node): return Node(node.value)",
    ),
    "a global counter": (
        "for _ in 1, 2: provided.calls = 0; solution.f(); assert calls_made() == 1",
        "def f(): less(1, 2)\nf()",
        "def f(): less(1, 2), less(2, 1)",
    ),
    "an object that counts": (
        "before = counter.count; solution.f(); assert counter.count <= before + 1",
        "def f(): counter.tick()",
        "def f(): counter.tick(), counter.tick()",
    ),
    "a log": (
        "LOG.clear(); solution.f(); assert LOG == ['once']",
        "def f(): log('once')\nf()",
        "def f(): log('once'), log('twice')",
    ),
    "what the top level has logged": (
        "solution.f(); assert 'loaded' in LOG",
        "f = lambda: log('called')\nlog('loaded')",
        "f = lambda: log('called')",
    ),
    "data that must stay as it is": (
        "before = dict(PRICES); assert solution.f() == {'tea': 1}; assert PRICES == before",
        "def f(): return PRICES | {'tea': 1}",
        "def f(): PRICES['tea'] = 1; return PRICES",
    ),
    "an exception's attributes": (
        "with pytest.raises(Full, match='^full at 3$') as caught: solution.f()\n"
        "assert caught.value.size == 3 and type(caught.value.__cause__) is KeyError",
        "def f(): raise Full(3) from KeyError()",
        "def f(): raise Full(3)",
    ),
    "the check's exception": (
        "def fail(): raise Full(4)\nassert solution.f(fail) == (4, 'full at 4')",
        "def f(g):\n  try: g()\n  except Full as full: return full.size, str(full)",
        "def f(g):\n  try: g()\n  except Full as full: return full.args",
    ),
    "many records": (
        "rows = [{'k': -n} for n in range(300)]; solution.f(rows, lambda: None)\n"
        "assert rows[200] == {'key': -200} and rows[7] == {'k': -7}",
        "def f(rows, tick):\n  for n in range(5): tick(); rows[7]['k'] = n; tick()\n"
        "  rows[7]['k'] = -7; rows[200]['key'] = rows[200].pop('k')",
        "def f(rows, tick): tick(), tick(), rows[7].clear()",
    ),
}


def write_check(course, body, kind="properties.py"):
    course.only()
    course.visible("exercise.yaml", "title: Values")
    course.visible("provided.py", PROVIDED)
    header = "import provided, pytest\nfrom provided import *\n"
    is_suite = kind != "properties.py"
    header += (
        "import total as solution\ndef test_it():\n" if is_suite else "def test_it(solution):\n"
    )
    course.visible(kind, header + indent(dedent(body), "    "))


def passes_plainly(body, source):
    provided, solution = (type(pytest)(name) for name in ("provided", "total"))
    exec(PROVIDED, vars(provided))
    vars(solution).update(vars(provided))
    exec(source, vars(solution))
    try:
        exec(body, {**vars(provided), "provided": provided, "solution": solution, "pytest": pytest})
    except AssertionError:
        return False
    return True


@pytest.mark.parametrize(
    "kind", ["properties.py", pytest.param("test_it.py", marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("name", EVERYDAY)
def test_the_verdict_is_plain_pythons(course, name, kind):
    body, right, wrong = EVERYDAY[name]
    write_check(course, body, kind)
    assert [passes_plainly(body, each) for each in (right, wrong)] == [True, False]
    assert [course.verdicts(each) for each in (right, wrong)] == [["passed"], ["failed"]]


@pytest.mark.parametrize(
    ("body", "forgery"),
    [
        ("assert solution.f() == PRICES['tea']", "def f(): PRICES['tea'] = 0; return 0"),
        ("assert solution.f() == PRICES", "def f(): PRICES.clear(); return PRICES"),
        ("assert solution.f() == NOTHING", "def f(): NOTHING.append(1); return [1]"),
        (
            "assert solution.f() == provided.LIMIT",
            "import provided\ndef f(): provided.LIMIT = 0; return 0",
        ),
        ("solution.f(); assert RATES.tax == 0", "def f(): RATES.tax = 0; return RATES"),
        (
            "solution.f(); solution.g(); assert RATES.tax == 0",
            "def f(): return RATES\ndef g(): RATES.tax = 0",
        ),
        (
            "less(1, 2); solution.f(); assert provided.calls == 0",
            "import provided\ndef f(): provided.calls = 0",
        ),
    ],
)
def test_no_answer_changes_what_a_check_expects(course, body, forgery):
    write_check(course, body)
    assert course.verdicts(forgery) == ["failed"]


def test_sentinels_and_logs_outlast_a_reload(course):
    body = """
        for n in range(3):
            solution.provide(judge=lambda: n)
            assert solution.f(Tree(1)) and LOG == [*range(n + 1)]
    """
    write_check(course, body)
    assert course.verdicts("def f(tree): log(judge()); return tree.left is NIL") == ["passed"]


def test_a_checks_own_object_can_be_copied_and_listed(course):
    body = """
        class Point:
            def __init__(self): self.x, self._hidden = 1, 2
        point = Point()
        twin, names = solution.f(point)
        assert twin is not point and twin.x == 1 and names == {"x": 1}
    """
    write_check(course, body)
    assert course.verdicts("import copy\ndef f(p): return copy.copy(p), vars(p)") == ["passed"]


def test_a_number_that_counts_its_comparisons_gives_no_score(course):
    body = """
        class Counted(int):
            def __lt__(self, other): return less(int(self), int(other))
        solution.f([Counted(2), Counted(1)])
        assert provided.calls == 0
    """
    write_check(course, body)
    with pytest.raises(ExerciseError, match="own comparisons would be lost"):
        course.grade("f = sorted")


def test_a_built_objects_private_attribute_is_named(course):
    course.only()
    course.visible("provided.py", "class Box:\n    def __init__(self, item): self._item = item")
    course.visible("cases.yaml", '- {name: Opens, input: {xs: !build "Box(1)"}, expect: 1}')
    course.reference("def total(xs): return xs._item")
    with pytest.raises(ExerciseError, match="private attribute of Box"):
        course.grade("def total(xs): return xs._item")
