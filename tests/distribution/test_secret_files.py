"""A file that only hidden checks or solutions use reaches no student, wherever it lies."""

from pathlib import Path

import pytest

from grader import ExerciseError, grade
from grader.engine.trials.compared_files import compared_files
from grader.exercise.mentions import Mention, mentions

READS = "def total(name): return sum(map(int, open(name).read().split()))"
CHEATS = "def total(name): return 3 if 'small' in name else int(open('data/key.txt').read())"
BESIDE = "Path(__file__).parents[2] / 'exercises/total/data/key.txt'"
CHECKS = {
    "in the working folder": ("test_it.py", "import total as solution", "", "'data/key.txt'"),
    "in the exercise": ("properties.py", "", "solution", BESIDE),
}


def text_of(folder):
    return "".join(path.read_text() for path in folder.rglob("*") if path.is_file())


@pytest.fixture(params=CHECKS)
def with_data(course, request):
    """A visible case reads small.txt, and a hidden check has big.txt read and knows key.txt."""
    file, start, parameter, key = CHECKS[request.param]
    course.only("- {name: Small, input: {name: data/small.txt}, expect: 3}")
    course.configure("data: data")
    course.visible("total.py", "def total(name): ...")
    course.visible("README.md", "The files are in `data/`.")
    for name, text in {"small": "1 2", "big": "77001 11002", "key": "88003"}.items():
        course.visible(f"data/{name}.txt", text)
    course.hidden(
        file,
        f"""
        from pathlib import Path
        {start}
        def test_big({parameter}):
            expected = int(open({key}).read())
            assert solution.total("data/big.txt") == expected
        """,
    )
    return course


@pytest.mark.slow
def test_the_code_gets_a_hidden_input_only_in_hidden_checks_and_never_the_answers(with_data):
    with_data.reference(READS)
    assert with_data.verdicts(READS) == ["passed", "passed"]
    assert with_data.verdicts(CHEATS) == ["passed", "error"]
    peeks = with_data.grade("import os\ndef total(name): return os.listdir('data')")
    assert str(peeks.checks[0].detail.actual) == "['small.txt']"


@pytest.mark.slow
def test_with_no_reference_work_that_looks_for_the_answers_gets_no_score(with_data):
    assert with_data.verdicts(READS) == ["passed", "passed"]
    with pytest.raises(ExerciseError, match=r"looks for data/key\.txt"):
        with_data.grade(CHEATS)


@pytest.mark.slow
def test_the_copy_lacks_them_and_works(with_data, command, tmp_path):
    with_data.reference(READS)
    with_data.configure("data: [data/small.txt, data/big.txt, data/key.txt]")
    code, said = command("release", tmp_path / "copy")
    assert code == 0 and "data/key.txt" in said
    assert "88003" not in text_of(tmp_path / "copy") and "77001" not in text_of(tmp_path / "copy")
    assert grade(tmp_path / "copy/exercises/total", with_data.write("a.py", READS)).passed


@pytest.mark.slow
def test_modules_and_files_outside_data(course, command, tmp_path):
    shortcut = "from shortcut import add\ndef total(xs): return add(xs)"
    course.reference(shortcut)
    course.visible("shortcut.py", "add = sum  # SECRET")
    course.visible("expected/one.txt", "SECRET")
    course.visible("for_another.txt", "SECRET")
    course.visible("sheet.txt", "PUBLIC")
    course.hidden("helper.py", "# See sheet.txt\nFOLDER = 'expected'")
    course.write(
        "hidden_tests/other/helper.py", "'exercises/total/for_another.txt', 'exercises/key.md'"
    )
    course.write("exercises/key.md", "SECRET")
    assert command("release", tmp_path / "copy").code == 0
    assert "SECRET" not in text_of(tmp_path / "copy") and "PUBLIC" in text_of(tmp_path / "copy")
    with pytest.raises(ExerciseError, match=r"looks for shortcut\.py"):
        course.grade(shortcut)
    course.visible("README.md", "You may use `shortcut`.")
    assert course.grade(shortcut).passed


@pytest.mark.slow
def test_a_copy_in_which_a_right_answer_would_fail_is_not_released(course, command, tmp_path):
    course.reference(
        "def total(xs): return sum(xs) + (int(open('n.txt').read()) if xs[0] > 1 else 0)"
    )
    course.visible("total.py", "def total(xs): return 0")
    code, said = command("release", tmp_path / "copy")
    assert code == 2 and "opens n.txt" in said and not (tmp_path / "copy").exists()


@pytest.mark.parametrize(
    ("text", "mention"),
    [
        ("open('data/test/y.csv')", Mention.FILE),
        ("Use **y.csv**.", Mention.FILE),
        ("{path: data/test/y.csv}", Mention.FILE),
        ("f'{HERE}/data/test/y.csv'", Mention.FILE),
        ("f'data/{part}/y.csv'", Mention.FILE),
        ("f'data/test/{name}.csv'", Mention.GROUP),
        ("os.listdir('data/test')", Mention.GROUP),
        ("It is all in data/.", Mention.FOLDER),
        ("open('data/train/y.csv')", Mention.NONE),
        ("my.csv, the data, **bold**, 2 * 3, f'{a}/{b}', f'maps/{x}'", Mention.NONE),
    ],
)
def test_how_a_text_names_a_file(text, mention):
    name = "data/test/y.csv"
    assert mentions([text], {name: Path(name)}) == {name: mention}


@pytest.mark.parametrize(
    ("examples", "is_compared"),
    [
        (["f() == int(open('d/x.txt').read())"], True),
        (["expected = np.loadtxt('d/x.txt')", "np.allclose(f(), expected)"], True),
        (["f().equals(pd.read_csv('./d/x.txt'))"], True),
        (["f('d/x.txt') == 3"], False),
        (["len(desk.load(open('d/x.txt').read())) == 3"], False),
        (["text = open('d/x.txt').read()", "f(text) == 3"], False),
        (["path = 'd/x.txt'", "f(path).name == path"], False),
    ],
)
def test_which_examples_compare_with_a_file(examples, is_compared):
    cases = "".join(f"    >>> {example}\n" for example in examples)
    assert compared_files(cases, ["d/x.txt"]) == ["d/x.txt"] * is_compared


def test_a_hidden_doctest_that_would_hand_over_its_answers_gives_no_score(course):
    course.configure("data: data")
    course.visible("data/key.txt", "3")
    course.reference()
    example = ">>> total([1, 2]) == int(open('data/key.txt').read())\n    True"
    course.hidden("cases.yaml", f"- name: It\n  doctest: |\n    {example}\n")
    with pytest.raises(ExerciseError, match=r"compares with data/key\.txt"):
        course.grade(course.right)


@pytest.mark.slow
@pytest.mark.parametrize(
    "answers",
    [
        "[f'data/out/{n}.txt' for n in (1, 2)]",
        "glob.glob('data/out/*.txt')",
        "glob.glob('data/*/1.txt') + glob.glob('data/*/2.txt')",
        "Path('data').rglob('out/*.txt')",
        "['data/out/' + name for name in os.listdir('data/out')]",
    ],
)
def test_answers_that_a_check_finds_by_a_pattern_or_a_listing(course, answers):
    course.only()
    course.configure("data: data")
    course.visible("total.py", "def total(name): ...")
    for name, text in {"in1": "1 2", "in2": "3 4", "out/1": "3", "out/2": "7"}.items():
        course.visible(f"data/{name}.txt", text)
    course.hidden(
        "test_it.py",
        f"""
        import glob, os
        from pathlib import Path
        from total import total
        def test_all():
            for path in map(Path, {answers}):
                assert total(f'data/in{{path.stem}}.txt') == int(path.read_text())
        """,
    )
    course.reference(READS)
    assert course.verdicts(READS) == ["passed"]
    assert course.verdicts("def total(name): return 3") == ["failed"]
    cheats = "def total(name): return int(open(name.replace('in', 'out/')).read())"
    assert course.verdicts(cheats) == ["error"]


@pytest.mark.slow
@pytest.mark.parametrize("path", ["'data/in1.txt'", "f'data/in{1}.txt'"])
def test_an_input_is_given_although_the_reference_copes_without_it(course, path):
    course.only()
    course.configure("data: data")
    course.visible("total.py", "def total(name): ...")
    course.visible("data/in1.txt", "1 2")
    agrees = f"assert solution.total({path}) == reference.total({path})"
    course.hidden("properties.py", f"def test_it(solution, reference): {agrees}")
    course.reference("import os\n" + READS + " if os.path.exists(name) else 0")
    assert course.verdicts(READS) == ["passed"]
    assert course.verdicts("def total(name): return 0") == ["failed"]
