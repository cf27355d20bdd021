import json
import re
import shlex

import pytest

CAPPED = """
    def total(xs):
        return sum(x for x in xs if x != 7)
"""
STRATEGY = """
    from hypothesis import given, settings, strategies as st

    @settings(max_examples=20)
    @given(x=st.integers(0, 9))
    def test_not_negative(solution, x):
        assert solution.total([x]) >= 0
"""


def test_a_reference_and_cases_are_enough(course, solution, verified):
    solution("reference.py", "def total(xs):\n    return sum(xs, 0)\n")
    (course.exercise / "total.py").unlink()
    found = verified()
    assert (found.code, found.status, found.reference["score"]) == (0, "verified", 3)
    assert (found.mutants["total"], found.mutants["cases_rate"]) == (2, 1)
    assert found.warnings[0].startswith("There is no stub")


def test_no_reference(command):
    result = command("verify")
    assert result.code == 1
    assert "Write a right answer in solutions/total/reference.py" in result.out


@pytest.mark.parametrize("file", ["reference.py", "accepted/other.py"])
def test_a_right_answer_that_fails(solution, verified, file):
    solution(file, "def total(xs):\n    return max(xs)\n")
    found = verified()
    [problem] = found.problems
    assert found.code == 1
    assert f"solutions/total/{file} should pass every check, but fails 2." in problem
    assert "total([77001, 11002])" in problem and "88003" in problem
    assert (found.mutants is None) == (file == "reference.py")


def test_a_reference_that_does_not_load(solution, verified):
    solution("reference.py", "def total(xs)\n")
    assert "Python can't read your file at line 1" in verified().problems[0]


def test_a_value_that_cannot_cross_is_explained(solution, verified):
    solution("reference.py", "def total(xs):\n    return iter(xs)\n")
    assert "not plain data" in verified().problems[0]


def test_a_check_that_passes_only_once(course, verified, tmp_path):
    course.visible(
        "properties.py",
        f"""
        def test_once(solution):
            print("an author's print")
            with open({str(tmp_path / "runs")!r}, "a") as runs:
                assert solution.total([]) + runs.tell() < 2  # a rehearsal, then one run
                runs.write(".")
        """,
    )
    assert 'passed "Once" once, but not twice' in verified().problems[0]


@pytest.mark.parametrize(
    ("limits", "work", "what"),
    [
        ("seconds: 0.6", "while time.process_time() < 0.45: pass", "time"),
        ("memory_mb: 200", "bytes(130 << 20)", "memory"),
        ("memory_mb: 200", "mmap.mmap(-1, 130 << 20)", "memory"),
    ],
)
def test_a_right_answer_near_the_limits(course, solution, verified, limits, work, what):
    course.configure(f"limits: {{{limits}}}")
    course.only("- {name: One, input: {xs: [5]}, expect: 5}")
    solution("accepted/big.py", f"import mmap, time\ndef total(xs):\n {work}\n return sum(xs)")
    found = verified()
    assert found.code == 0
    assert f'big.py fails "One" with half of the {what}' in found.warnings[0]


def test_warnings_about_the_stub_and_the_cases(course, solution, verified):
    course.hidden("cases.yaml", "- {name: Again, input: {xs: [5]}, expect: 5}")
    course.visible("total.py", "def total(numbers):\n    return 5\n")
    solution("mistakes/five.py", '"Not always five."\ndef total(xs):\n    return 5\n')
    found = verified()
    warnings = "\n".join(found.warnings)
    assert (found.code, found.stub["score"]) == (0, 2)
    assert "line 1: the input repeats that of exercises/total/cases.yaml, line 3" in warnings
    assert "in the stub, total has no parameter `xs`" in warnings
    assert 'earns 2 points untouched, from "One number", "Again"' in warnings
    assert "total.py is diagnosed as `five`" in warnings


@pytest.mark.parametrize(
    ("stub", "warning"),
    [("def total(b, a): ...", "order the parameters differently"), ("", "doesn't define `total`")],
)
def test_a_stub_unlike_the_reference(course, solution, verified, stub, warning):
    course.only("- {name: One, input: {a: 3, b: 1}, expect: 2}")
    course.visible("total.py", stub)
    solution("reference.py", "def total(a, b):\n    return a - b\n")
    assert warning in verified().warnings[0]


def test_known_mistakes(solution, verified):
    bodies = {"first": "xs[0]", "last": "xs[-1]", "least": "min(xs)", "size": "abs(sum(xs))"}
    bodies |= {"smallest": "sorted(xs)[0]"}
    for name, body in bodies.items():
        solution(f"mistakes/{name}.py", f'"A hint."\ndef total(xs):\n    return {body}\n')
    solution("mistakes/silent.py", "def total(xs):\n    return -1\n")
    found = verified()
    assert found.code == 1
    assert found.problems == [
        "solutions/total/mistakes/size.py passes every check. Add a case that it fails."
    ]
    first = {"name": "first", "caught_by": ["Three numbers", "Big"], "diagnosed_as": "first"}
    assert found.mistakes[0] == first
    assert "least.py is not diagnosed as itself: it fails like smallest." in found.warnings[0]
    assert "silent.py gives no hint" in found.warnings[1]


def test_the_printed_commands_catch_the_survivors(course, solution, verified, command):
    solution("reference.py", CAPPED)
    course.visible("properties.py", STRATEGY)
    found = verified()
    assert found.code == 1
    assert [s["name"] for s in found.mutants["survivors"]] == [
        "total: x != 7 -> x != 8",
        "total: x != 7 -> x != 6",
    ]
    survivor = found.mutants["survivors"][0]
    assert "\n+    return sum(x for x in xs if x != 8)" in survivor["diff"]
    assert survivor["witness"]["command"] in command("verify", "--jobs=1").out
    for line in {s["witness"]["command"] for s in found.mutants["survivors"]}:
        assert command(*shlex.split(line)[1:]).code == 0
    assert verified().code == 0


def test_a_survivor_that_does_not_raise(course, solution, verified):
    solution("reference.py", "def total(xs):\n if not xs:\n  raise ValueError\n return sum(xs)")
    course.visible(
        "properties.py",
        """
        from contextlib import suppress
        from hypothesis import given, strategies as st

        @given(xs=st.lists(st.just(1), max_size=2))
        def test_runs(solution, xs):
            with suppress(ValueError):
                solution.total(xs)
        """,
    )
    [survivor] = verified().mutants["survivors"]
    assert survivor["witness"]["command"].endswith("--input '{xs: []}' --raises ValueError")


def test_the_cases_rate_is_apart_from_that_of_all_checks(course, solution, verified):
    solution("reference.py", CAPPED)
    course.hidden("properties.py", "def test_seven(solution):\n  assert solution.total([7]) == 0")
    mutants = verified().mutants
    assert (mutants["total"], mutants["caught_by_cases"], mutants["caught"]) == (3, 1, 3)
    assert (mutants["cases_rate"], mutants["rate"]) == (0.3333, 1)


def test_the_printed_marks_can_be_pasted(solution, verified, command):
    solution("reference.py", "def total(xs):\n    return sum(xs) + len(''.join([]))*len('a\\\\ b')")
    printed = command("verify", "--jobs=1").out
    marks = printed[printed.index("- mutant:") : printed.rindex("why:") + 4]
    solution("mutants.yaml", f"equivalent:\n{marks}")
    assert "mutants.yaml, line 2: `why` is missing" in verified().problems[0]
    solution("mutants.yaml", f"equivalent:\n{marks}".replace("why:", "why: It adds 0."))
    found = verified()
    assert (found.code, found.warnings, found.mutants["equivalent"]) == (0, [], 3)
    assert "It adds 0." in command("verify", "--jobs=1").out


def test_stale_and_false_marks(course, solution, verified):
    solution("reference.py", CAPPED)
    course.visible("properties.py", STRATEGY)
    edits = "x != 8", "x != 6", "x == 7", "x > 7"
    marks = [{"mutant": f"total: x != 7 -> {edit}", "why": "I think so."} for edit in edits]
    solution("mutants.yaml", json.dumps({"equivalent": marks}))
    found = verified()
    assert found.code == 0
    assert "an input tells `total: x != 7 -> x != 8` apart" in found.warnings[0]
    assert "a check catches `total: x != 7 -> x == 7`" in found.warnings[-2]
    assert "there is no mutant `total: x != 7 -> x > 7`" in found.warnings[-1]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("equivalent: [{mutant: a, why: ' '}]", "`why` is empty"),
        ("equivalents: []", "Did you mean `equivalent`?"),
        ("skip: true", "`skip` can't be True"),
        ("also_count: [calls]", "calls"),
        ("equivalent:\n- mutant: f: a -> b", "quote text"),
    ],
)
def test_a_broken_file_of_marks(solution, verified, text, problem):
    solution("mutants.yaml", text)
    found = verified()
    assert found.code == 2 and problem in found.problems[0]


def test_opting_out_of_mutants(solution, verified):
    solution("reference.py", CAPPED)
    solution("mutants.yaml", "skip: It is a quiz.")
    found = verified()
    assert (found.code, found.mutants, found.mutants_skipped) == (0, None, "It is a quiz.")


def test_endless_mutants_do_not_get_the_whole_limit(course, solution, verified):
    course.configure("limits: {seconds: 3600}")
    solution("reference.py", "def total(xs):\n s = sum(xs)\n while xs:\n  xs.pop()\n return s")
    assert verified().mutants["caught"] == 1


def test_mutants_get_the_other_files_and_pending_catches_nothing(course, solution, verified):
    course.configure("files: [notes.md]")
    solution("notes.md", "My notes")
    solution("reference.py", CAPPED)
    course.visible(
        "rubric.py",
        """
        from grader import check

        def test_notes(files):
            assert "notes.md" in files

        @check(criterion="It is clear.")
        def test_clear(files):
            return files["notes.md"]
        """,
    )
    found = verified()
    assert found.problems == ["2 mutants passed every check."]


def test_an_exercise_with_only_a_suite(course, solution, verified):
    course.only()
    course.visible("exercise.yaml", "title: Tally")
    course.visible("total.py", "class Tally: ...")
    solution("reference.py", "class Tally:\n n = 0\n def add(self, x):\n  self.n += x\n")
    course.visible(
        "test_tally.py",
        """
        from total import Tally

        def test_add():
            tally = Tally()
            tally.add(2)
            assert tally.n == 2
        """,
    )
    found = verified()
    assert (found.code, found.warnings) == (0, [])
    assert (found.mutants["caught_by_cases"], found.mutants["caught"]) == (0, 4)


def test_a_broken_exercise_is_one_row(course, solution, command):
    course.write("exercises/broken/exercise.yaml", "title: B\n'[red]\x1b': 1")
    result = command("verify", "--jobs", "2")
    rows = {line.split()[0]: line.split()[-1] for line in result.out.splitlines() if line.strip()}
    assert (result.code, rows["broken"], rows["total"]) == (2, "broken", "ok")
    assert "exercises/broken/exercise.yaml, line 2" in result.out and "\x1b" not in result.out


def test_two_processes_find_the_same_as_one(course, solution, command):
    solution("reference.py", CAPPED)
    solution("mistakes/uncaught.py", course.right)
    course.visible("total.py", "def total(numbers):\n    return 5\n")
    one, two = (command("verify", "--json", f"--jobs={jobs}").out for jobs in (1, 2))
    assert one == two and len(json.loads(one)["exercises"][0]["problems"]) == 2


def test_a_suite_that_the_reference_fails(course, verified):
    course.visible("test_wrong.py", "import total\ndef test_a():\n    assert total.total([]) == 1")
    found = verified()
    assert found.code == 1 and "assert 0 == 1" in found.problems[0]


def test_nothing_to_verify(course, command):
    assert "Did you mean `total`?" in command("verify", "totl").err
    (course.exercise / "exercise.yaml").unlink()
    result = command("verify", "--json")
    assert result.code == 2 and "grade new NAME" in json.loads(result.out)["notes"][0]


def test_what_the_visible_checks_catch_alone(course, solution, verified, command):
    solution("reference.py", "def total(xs):\n    return sum(x for x in xs if x not in [7, 9])")
    course.visible("properties.py", "def test_seven(solution):\n  assert solution.total([7]) == 0")
    course.hidden("cases.yaml", "- {name: Eight and nine, input: {xs: [8, 9]}, expect: 8}")
    # `in` fails a visible case. 7 to 6 and to 8 fail the property. The hidden case fails all but 6.
    mutants = verified().mutants
    assert (mutants["caught_by_visible"], mutants["visible_rate"]) == (3, 0.6)
    assert (mutants["caught_by_cases"], mutants["caught"]) == (4, 5)
    assert re.search(r"3/5 +4/5 +5/5", command("verify", "--jobs=1").out)


def test_a_slip_fails_an_exercise_only_if_its_kind_counts(solution, verified, command):
    solution("reference.py", "def total(xs):\n    return abs(sum(xs))")
    found = verified()
    assert (found.code, found.problems, found.warnings) == (0, [], [])
    assert (found.mutants["total"], found.mutants["survivors"]) == (0, [])
    [survivor] = found.uncounted_mutants["survivors"]
    assert survivor["name"] == "total: abs(sum(xs)) -> sum(xs)"
    printed = command("verify", "--jobs=1").out
    assert "Survivor, not counted" in printed and "also_count: [call," in printed
    solution("mutants.yaml", "also_count: [swap]")
    assert verified().code == 0
    solution("mutants.yaml", "also_count: [call]")
    found = verified()
    assert (found.code, found.mutants["survivors"]) == (1, [survivor])
    assert found.uncounted_mutants is None


def test_a_slip_that_does_not_count_can_be_marked(solution, command):
    solution("reference.py", "def total(xs):\n    return sum(list(xs))")
    solution("mutants.yaml", "equivalent: [{mutant: 'total: list(xs) -> xs', why: A copy.}]")
    printed = command("verify", "--jobs=1").out
    assert "A copy." in printed and "also_count" not in printed and "Warning" not in printed
