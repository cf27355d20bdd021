"""`run` cases."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.commands import run_process

from grader import ExerciseError, grade
from grader.checks.programs import output
from grader.checks.programs.entry import RunEntry
from grader.report import gradescope
from grader.report.html import result_html
from grader.sandbox.channel import Channel

EXAMPLE = Path(__file__).parents[2] / "docs/example_course"
VENDING = (EXAMPLE / "solutions/vending/reference.py").read_text()


@pytest.fixture
def script(course):
    course.visible("exercise.yaml", "title: Script\nlimits: {seconds: 0.5}")
    course.visible("total.py", "")
    course.only()
    return course


@pytest.fixture
def example(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "example")


def one(script, case, source):
    script.only(f"- {{name: It, {case}}}")
    [check] = script.grade(source).checks
    return check


ASK_AGAIN = "while True:\n  try: print(int(input())); break\n  except: print('No')"


@pytest.mark.parametrize(
    "case, source",
    [
        ("run: {stdin: [2]}, prints: 4", "print(2 * int(input('Number: ')))"),
        (r'run: {}, prints: "a \r\nb"', r"print('a\t\r\nb  \n\n')"),
        (
            "run: {args: [1.50, 007, true, a b]}, prints: 1.50|007|true|a b",
            "import sys; print(*sys.argv[1:], sep='|')",
        ),
        (r'run: {stdin: "a\r\nb"}, prints: "3"', "import sys; print(len(sys.stdin.read()))"),
        ("run: {stdin: é}, prints: é", "print(open(0).read())"),
        ("run: {stdin: [a, b]}, prints: 4", "import os; print(len(os.read(0, 99)))"),
        (
            r'run: {}, prints: "a\nb"',
            r"import os, sys; os.write(1, b'a\n'); sys.stdout.buffer.write(b'b')",
        ),
        (
            "run: {stdin: [a]}, prints: done",
            "try:\n  while True: input()\nexcept EOFError: print('done')",
        ),
        ("run: {}, prints: a", "import sys; print('a'); print('debug', file=sys.stderr); exit()"),
        ("run: {}, prints: a", "import atexit; atexit.register(print, 'a')"),
        ("run: {}, prints: a", "import threading; threading.Timer(0.05, print, 'a').start()"),
        ("run: {}, prints: __main__", "import __main__; name = __name__; print(__main__.name)"),
        ("run: {}, exit: 3", "import os; os._exit(3)"),
        ("run: {}, exit: nonzero", "1 / 0"),
        ("run: {}, exit: 1, prints: Too few", "raise SystemExit('Too few')"),
        (
            "run: {files: {d/in.txt: 5}}, writes: {out: 5}",
            "f = open('out', 'w'); f.write(open('d/in.txt').read())",
        ),
        ("run: {stdin: [x]}, waits: true, prints: No", ASK_AGAIN),
        ("run: {stdin: x}, waits: true, prints: No", ASK_AGAIN),
        ("run: {}, prints_in_order: [5, 6]", "print('From 1-5 to 6.')"),
        ("run: {}, prints_in_order: [1, 1, end]", "print('1 and 1, the end')"),
        (r"run: {}, prints_match: '^\d+ left$'", "print('12 left  ')"),
    ],
)
def test_what_passes(script, case, source):
    check = one(script, case, source)
    assert (check.kind, check.verdict, check.message) == ("program", "passed", "")


@pytest.mark.parametrize(
    "case, source, message",
    [
        ("run: {}, prints: a", "print(' a')", "Line 1 of the output is not right: expected"),
        (r'run: {}, prints: "a\nb"', "print('a')", "Line 2 of the output is missing"),
        ("run: {}, prints: ", "print('a')", "Line 1 of the output should not be there"),
        ("run: {}, prints: a", "print('a'); 1 / 0", "raised ZeroDivisionError"),
        ("run: {}, prints: a", "print('a'); exit(4)", "exit status 0, not 4"),
        ("run: {}, exit: nonzero", "pass", "should fail here"),
        ("run: {}, exit: nonzero", "input()", "asked for more input"),
        ("run: {stdin: [x]}", ASK_AGAIN, "keeps asking"),
        ("run: {stdin: 7}, waits: true", "input()", "should ask for more input"),
        ("run: {}, prints_in_order: [b, a]", "print('a b')", "hold 'a' after 'b'"),
        ("run: {}, prints_in_order: 5", "print('-5, x=-5, 5.5, 0.5')", "should hold '5'"),
        ("run: {}, prints_in_order: Due 5", "print('Due 50')", "should hold 'Due 5'"),
        ("run: {}, prints_match: ^b", r"print('a\nb')", "doesn't match"),
        ("run: {}, writes: {out: a}", "pass", "should write out"),
        ("run: {}, writes: {out: a}", "open('out', 'w').write('b')", "Line 1 of out is not right"),
        ("run: {}", "while True: print('x' * 999)", "printed over 1 MB"),
        ("run: {}", "print('a')\nwhile True: pass", "too slow, or a loop never ends"),
    ],
)
def test_what_fails(script, case, source, message):
    check = one(script, case, source)
    assert check.score == 0 and message in check.message
    assert str(check.detail.terminal).startswith("$ python total.py")


@pytest.mark.parametrize(
    "source, clue",
    [
        ("input('Hi')", "prompt"),
        ("import sys; print('Hi', file=sys.stderr)", "standard error"),
        ("print('hi')", "capital"),
    ],
)
def test_clues(script, source, clue):
    assert clue in one(script, "run: {stdin: [x]}, prints: Hi", source).detail.clue


def test_a_pattern_that_takes_for_ever(script, monkeypatch):
    monkeypatch.setattr(output, "_MATCHING_SECONDS", 0.05)
    check = one(script, "run: {}, prints_match: (a+)+b", "print('a' * 60)")
    assert "took too long" in check.message


@pytest.mark.parametrize(
    "case, problem",
    [
        ("run: {input: a}", "unknown key `input`"),
        ("run: {}, expect: 1", "unknown key `expect`"),
        ("run: {args: a b}", "`args` can't be"),
        ("run: {}, exit: 256", "`exit` can't be"),
        ("run: {}, waits: true, exit: 0", "has not ended"),
        ("run: {}, prints_match: (", "not a regular expression"),
        ("run: {}, prints_match: ", "any output would pass"),
        ("run: {}, prints_in_order: []", "any output would pass"),
        ("run: {files: {../a: b}}", "inside the program's folder"),
        ("run: {}, writes: {/a: b}", "inside the program's folder"),
        ("run: {files: {total.py: b}}", "would replace"),
        ("run: {files: {a: b, a/b: c}}", "for a file and for a folder"),
    ],
)
def test_an_authors_mistake(script, case, problem):
    with pytest.raises(ExerciseError, match=f"cases.yaml, line 1: .*{problem}"):
        one(script, case, "")


@pytest.mark.parametrize("settings", ["", "function: total", "process: submission"])
def test_each_run_is_the_first_in_its_process(script, settings):
    script.visible("exercise.yaml", f"title: Script\n{settings}")
    script.only("- {name: It, run: {stdin: [a]}, writes: {log: x}}\n" * 2)
    report = script.grade("def total(): ...\nopen('log', 'a').write('x')\ninput()\nexit()")
    assert report.passed and bool(report.notes) == ("function" in settings)


def test_helpers_and_provided_names(script):
    script.visible("exercise.yaml", "title: Script\nfiles: ask.py")
    script.visible("provided.py", "RATE = 3")
    script.write("handed_in/ask.py", "number = int(input())")
    source = "from provided import RATE\nimport ask\nprint(RATE * ask.number)"
    assert one(script, "run: {stdin: [2]}, prints: 6", source).verdict == "passed"
    assert one(script, "run: {}", "import ask").verdict == "error"


def test_a_hidden_check_may_use_a_script_as_a_module(script):
    script.only("- {name: It, run: {stdin: [a]}, prints: a}")
    script.hidden(
        "test_it.py", "import total\ndef test_it(): assert total.f() == 1 and 'f' in dir(total)"
    )
    assert script.verdicts("def f(): return 1\nprint(input())") == ["passed", "passed"]


def test_nothing_that_is_expected_is_sent_to_the_child(script, monkeypatch):
    sent, send = [], Channel.send
    monkeypatch.setattr(Channel, "send", lambda *args: sent.append(args[1]) or send(*args))
    case = "run: {stdin: given}, prints: SECRET, prints_match: SECRET, writes: {out: SECRET}"
    assert one(script, case, "print('secret'.upper())").failed
    assert "total.py" in str(sent) and "SECRET" not in str(sent)
    assert b"SECRET".hex() not in str(sent)


def test_every_renderer_marks_the_first_line_that_differs(example, command):
    answer = example / "answer.py"
    answer.write_text(
        VENDING.replace("price - paid)", "price - paid or 1 if paid != 25 else '<b>')")
    )
    report = grade(example / "exercises/vending", answer)
    shown = "  $ python vending.py 50\n  Due: 50\n  Coin: 25\n> Due: <b>\n  Coin: 10"
    for text in (
        command("vending", answer, cwd=example)[1],
        gradescope.results(report)["tests"][0]["output"],
    ):
        assert shown in "\n".join(line[12:].rstrip() for line in text.splitlines())
    assert "Coin: 25\n&gt; <mark>Due: &lt;b&gt;</mark>\n" in result_html(report)


def test_a_hidden_run_is_not_shown(script):
    script.hidden("cases.yaml", "- {name: It, run: {stdin: [77001]}, prints: 88003}")
    [check] = script.grade("print(input())").checks
    assert (check.verdict, check.detail, check.message) == ("failed", None, "")


def test_a_trace_follows_the_top_level(script, command):
    script.only("- {name: It, run: {stdin: [2]}, prints: 5}")
    script.visible("total.py", "import sys\nn = int(input())\nn *= 2\nprint(n)")
    _, said = command("total", "--trace")
    assert "→ n = 2" in said and "→ n = 4" in said and "→ sys" not in said


def test_the_example_and_the_template_are_verified(example, command):
    assert command("new", "marks", "--kind", "program", cwd=example)[0] == 0
    for name in ("vending", "marks"):
        code, said = command("verify", name, "--json", cwd=example)
        [found] = json.loads(said)["exercises"]
        assert (code, found["warnings"]) == (0, []) and found["mutants"]["caught_by_cases"] > 5


def test_a_survivor_comes_with_a_run_that_catches_it(script, command):
    script.only(
        "- {name: A, run: {stdin: [1]}, prints: 1}\n- {name: B, run: {stdin: [9]}, prints: 5}"
    )
    script.reference(
        "if __name__ == '__main__':\n    n = int(input('Number:'))\n    print(n if n < 3 else 5)\n"
    )
    [found] = json.loads(command("verify", "total", "--json")[1])["exercises"]
    witnesses = [each["witness"] for each in found["mutants"]["survivors"] if each["witness"]]
    assert witnesses and not any("Number" in each["name"] for each in found["mutants"]["survivors"])
    assert command(*shlex.split(witnesses[0]["command"])[1:])[0] == 0


@pytest.mark.slow
def test_a_students_copy_names_the_mistake_and_no_look_alike(example, command, tmp_path):
    assert command("release", tmp_path / "copy", cwd=example)[0] == 0
    mistake = VENDING.replace('"Change:", paid - price', '"Change:", price - paid')
    look_alike = VENDING.replace('"Change:", paid - price', '"Change:", -10 * (paid > price)')
    for folder in example, tmp_path / "copy":
        for source, is_named in (mistake.replace("Coin: ", "? "), True), (look_alike, False):
            (tmp_path / "answer.py").write_text(source)
            report = grade(folder / "exercises/vending", tmp_path / "answer.py")
            assert ("order of your subtraction" in (report.diagnosis or "")) == is_named


@pytest.mark.parametrize(
    "options, code, said",
    [
        ("--run '{args: [5], stdin: [10]}' --from-reference", 0, "receipt.txt"),
        ("--run '{args: [5]}' --from-reference", 0, "waits: true"),
        ("--run '{args: [a, b]}' --exit 2 --prints ''", 0, "exit: 2"),
        ("--run '{args: [5]}' --prints-in-order Due --prints-in-order 5 --waits", 0, "[Due, '5']"),
        ("--run '{args: [5], stdin: [5]}' --prints 'Due: 6'", 1, "> Due: 5"),
        ("--run '{args: [x]}' --from-reference", 1, "raised ValueError"),
        ("--run '{}' --exit 2", 2, "with this input already"),
        ("--run '{arg: [5]}' --waits", 2, "Did you mean `args`?"),
        ("--run '{args: 5}' --waits", 2, "can't be added"),
        ("--run '{args: [5]}' --expect 1", 2, "doesn't go with --run"),
        ("--run '{args: [5]}'", 2, "Give either"),
        ("--waits", 2, "needs --run"),
    ],
)
def test_add_case(example, command, options, code, said):
    result = command("add-case", "vending", *shlex.split(options), cwd=example)
    assert result[0] == code and said in result[1]
    report = grade(example / "exercises/vending", example / "solutions/vending/reference.py")
    assert report.score == report.max_score == 4 + (code == 0)


def test_debug_gives_the_program_its_input_and_pdb_the_keyboard(script, tmp_path):
    script.only("- {name: It, run: {args: [a], stdin: [20], files: {f: 1}}, prints: 5}")
    script.visible(".release.json", "{}")
    script.visible("total.py", "n = int(input('Number: ')) + int(open('f').read())\nprint(n)\n")
    folder = shutil.copytree(script.exercise, tmp_path / "copy/exercises/total")
    done = run_process("debug", cwd=folder, typed="n\np n * 2\nc\n")
    assert "total.py(1)<module>()" in done.out and "Number: 20\n" in done.out
    assert "(Pdb) 42\n" in done.out and "The program has ended." in done.out


@pytest.mark.parametrize(
    "pieces, holding, lacking",
    [
        (
            ["500"],
            ["500.", "1, 500", "1-500", "a,1,500,b", "1000,500"],
            ["1,500", "500,000", "1_500", ".500"],
        ),
        (
            ["5"],
            ["5,6", "4,5", "...5", "5em", "- 5"],
            ["5,000", "5e-03", "1e-5", "1E+5", "[-5]", "-$5", "\u22125"],
        ),
        (["$5"], ["$5, please"], ["$5,000", "-$5"]),
        (["1,500"], ["$1,500, net"], ["1,500,000", "21,500", "1,500.5"]),
        (["100", "200", "300"], ["100,200,300"], ["100,200,3000", "1,100,200,300"]),
    ],
)
def test_a_number_is_not_found_inside_a_longer_one(pieces, holding, lacking):
    entry = RunEntry(name="", prints_in_order=tuple(pieces))
    assert [text for text in holding + lacking if not output.in_output(entry, text)] == holding


@pytest.mark.parametrize(
    "printed, shown",
    [
        ("\x1b[1;32mok\x1b[0m\a", "ok"),
        ("10%\r100%", "100%"),
        ("working\rdone", "doneing"),
        ("working\r\x1b[Kdone", "done"),
        ("working\x1b[2K\rdone", "done"),
        ("a, b, \b\b.", "a, b."),
        ("\x1b[2J\x1b[H\x1b]0;title\aa\r\nb", "a\nb"),
    ],
)
def test_output_is_judged_as_a_terminal_shows_it(printed, shown):
    assert not output.in_output(RunEntry(name="", prints=shown), printed)
    assert not output.in_output(RunEntry(name="", prints=printed), printed)
    assert output.in_output(RunEntry(name="", prints=printed), shown)


UNTIL_THE_END = "try:\n  while True: input(%r)\nexcept EOFError: print()\nprint('a'); print(%r)"


def test_the_end_of_a_prompts_line_is_no_empty_line(script):
    for expected in (r"a\nb", r"\na\nb"):
        case = f'run: {{stdin: [x]}}, prints: "{expected}"'
        assert one(script, case, UNTIL_THE_END % ("Word: ", "b")).verdict == "passed"
        wrong = one(script, case, UNTIL_THE_END % ("Word: ", "c"))
        assert wrong.detail.terminal.marked == "c"
    assert one(script, r'run: {}, prints: "a\nb"', UNTIL_THE_END % ("", "b")).verdict == "failed"


@pytest.mark.parametrize(
    "source", ["raise NotImplementedError", "main()", "import sys; sys.exti(1)"]
)
def test_an_unfinished_program_has_not_refused_its_input(script, source):
    assert one(script, "run: {}, exit: nonzero", source).verdict == "error"


@pytest.mark.parametrize(
    "source",
    [
        "class A:\n  def __del__(self): print('bye', word)\na = A()\nword = 'now'\nprint('end')",
        "def down(n): return n and 1 + down(n - 1)\nprint(down(995))",
    ],
)
def test_a_program_ends_and_recurses_as_under_python(script, source):
    printed = subprocess.check_output([sys.executable, "-c", source], text=True)
    assert one(script, f"run: {{}}, prints: {json.dumps(printed)}", source).verdict == "passed"
