import json

import nbformat
import pytest
from nbformat import v3, v4

from grader import UsageError, grade
from grader.notebook.code import notebook_code

RIGHT = "def total(xs):\n    return sum(xs)"


def notebook(*cells):
    """The first cell is prose, so code starts at cell 2."""
    cells = [v4.new_markdown_cell("# Not = code"), *map(v4.new_code_cell, cells)]
    return nbformat.writes(v4.new_notebook(cells=cells)).encode()


def test_magics_run_or_are_skipped_and_strings_are_left_alone(course):
    text = 'TEXT = """\n%d\n!x\n"""\n%matplotlib inline'
    code = "%%time\ndef total(xs):\n    return sum(xs) * (TEXT == '\\n%d\\n!x\\n')"
    report = course.grade(notebook("!pip list", text, code), "work.ipynb")
    assert report.passed
    assert report.notes == ["`!pip list` at cell 2, line 1 was skipped: checks have no shell."]


@pytest.mark.parametrize(
    "cells",
    [
        ["%time one = 1", "def total(xs): return sum(xs) * one"],
        ["!pip install \\\n  numpy\n" + RIGHT],
        ["!echo it's (\nfiles = !ls\nsum?\n" + RIGHT],
        ["def total(xs):\n    !ls\n    return (sum(xs)\n      % 1000000)"],
        [RIGHT, "%%bash\ndef total(): pass"],
        [RIGHT, "pip install numpy", "await f()", "x = '\0'", ""],
        ["x = 1", "from __future__ import annotations\ndef total(xs: Later): return sum(xs)"],
        ["  def total(xs):\r\n      return sum(xs)\r\n"],
        ["# coding: latin-1\ndef total(xs): return sum(xs) * len('é')"],
        [RIGHT, "display(total([1]))", "get_ipython().system('ls')"],
    ],
)
def test_what_works_in_jupyter_passes(course, cells):
    assert course.grade(notebook(*cells), "work.ipynb").passed


# Cells, the last of which is a test. Each row leaves the names of the others alone.
AS_IN_A_KERNEL = {
    "history": [
        "1 + 1",
        "5 # five",
        "6;",
        "(_, __, Out[1], _2, In[1], _i) == (5, 2, 2, 5, '1 + 1', '6;')",
    ],
    "reset": ["gone = 1", "%reset -f", "'gone' not in globals()"],
    "xdel": ["a = b = 1\n%xdel a\nnames = %who_ls int", "names == ['b']"],
    "display": ["%%writefile shows.py\nshown = display(1)", "import shows", "shows.shown is None"],
    "built-ins": ["callable(exit) and callable(quit) and __IPYTHON__"],
    "guard": ["if __name__ == '__main__':\n    def guarded(): return 2", "guarded() == 2"],
    "main": ["def timed(): pass\nimport __main__", "__main__.timed is timed"],
    "one loop": [
        "import asyncio\nqueue = asyncio.Queue()\ntask = asyncio.create_task(queue.get())",
        "await asyncio.sleep(0)",
        "async with asyncio.Lock():\n    await queue.put(4)",
        "await task == 4",
    ],
    "async for": [
        "async def count():\n    yield 1\nseen = []\nasync for n in count(): seen.append(n)",
        "seen == [1]",
    ],
    "append": [
        "%%writefile two.py\nglobal a\na = 1",
        "%%writefile -a two.py\nb = 2",
        "import two",
        "(two.a, two.b) == (1, 2)",
    ],
    "data": [
        "n = 'a b'",
        '%%file "{n}.txt"\n!c\n%d',
        "open('a b.txt').read() == '!c\\n%d\\n'",
    ],
    "run": [
        "%%writefile script.py\nimport sys\nif __name__ == '__main__': given = sys.argv[1:]",
        "%run script.py x 'y z'",
        "given == ['x', 'y z']",
    ],
    "run -i": ["%%writefile adds.py\nk += 1", "k = 1", "run -i adds", "k == 2"],
    "autoreload": [
        "%load_ext autoreload\n%autoreload 2",
        "%%writefile edited.py\ndef version(): return 1",
        "from edited import version",
        "%%writefile edited.py\ndef version(): return 2",
        "version() == 2",
    ],
    "time": ["x, y = %time 1, \\\n 2\n%prun -q -l 3 z = 3", "(x, y, z) == (1, 2, 3)"],
    "in a function": ["def f():\n    x = %time 3\n    %who\n    return x", "f() == 3"],
    "timeit": [
        "%timeit -n1 -r1 lost = 1",
        "%%timeit -n1 -r1\nlost = 1",
        "timing = %timeit -n 1 -r 1 -o sum([1])",
        "'lost' not in globals() and timing.best > 0",
    ],
    "capture": ["%%capture out\nprint('a')\nkept = 1", "(out.stdout, kept) == ('a\\n', 1)"],
    "env": ["import os\nv = 3\n%env A=b $v\nread = %env A", "read == os.environ['A'] == 'b 3'"],
    "cd": [
        "os.mkdir('sub')\nouter = %pwd\n%cd sub\ninner = %pwd\n%cd ..\n%cd /content/drive",
        "inner == os.path.join(outer, 'sub') and outer == os.getcwd()",
    ],
    "get_ipython": ["get_ipython().run_cell_magic('time', '', 'exported = 4')", "exported == 4"],
    "harmless": [
        "%matplotlib inline\n%precision 3\nsum?\n?sum\n'a'.join??",
        "%%html\n<b>'",
        "pwd",
        "True",
    ],
    "prompts": [
        ">>> def p():\n...     return 1",
        "In [1]: def q():\n   ...:     return 1",
        "p() == q()",
    ],
    "no prompt": ['def d():\n    """\n>>> d()"""\n%who', "'>>>' in d.__doc__"],
    "no magic": ["%who\nt = str('n=%d' % 1), (7\n%4\n!=2)", "t == ('n=1', True)"],
    "no automagic": ["ls = [1]", "ls += [2]", "ls", "ls == [1, 2]"],
    "autocall": [
        "calls = []\n/calls.append 1\n,calls.append a\n;calls.append a b",
        "calls == [1, 'a', 'a b']",
    ],
    "global": ["g = 1", "global g\ndef bump():\n    global g\n    g += 1\nbump()", "g == 2"],
    "future": [
        "h = 1\nfrom __future__ import (division,  # (x)\n  annotations); h: No = 2",
        "h == 2",
    ],
    "pylab": ["%pylab --no-import-all", "np.arange(2).size == 2"],
}


def test_cells_do_what_they_do_in_a_kernel(course):
    cells = []
    for name, (*steps, test) in AS_IN_A_KERNEL.items():
        cells += [*steps, f"assert {test}, {name!r}"]
    report = course.grade(notebook(*cells, RIGHT), "work.ipynb")
    assert report.passed
    assert [note for note in report.notes if "No module named 'matplotlib'" not in note] == []


def test_ipython_is_imported_only_by_the_student(course):
    course.only("- {name: One, input: {xs: [1]}, expect: 1}")
    without = "import sys\n%env A=1\ndisplay(1)\nassert 'IPython' not in sys.modules"
    assert course.grade(notebook(without, RIGHT), "work.ipynb").notes == []
    cells = [
        "%env A=1",
        "from IPython import get_ipython\nassert get_ipython().run_line_magic('env', 'A') == '1'",
        "from IPython.display import display, HTML, clear_output\n"
        "display(HTML('a'), clear_output())",
        "from IPython.core.magic import register_line_magic\n"
        "@register_line_magic\ndef twice(line): return line * 2",
        "text = %twice ab\nassert text == 'abab'",
    ]
    report = course.grade(notebook(*cells, RIGHT), "work.ipynb")
    assert (report.passed, report.notes) == (True, [])


@pytest.mark.parametrize(
    ("cell", "ending"),
    [
        ("pip install x", "was skipped: checks can't install packages."),
        ("ls -l", "was skipped: checks have no shell."),
        ("x = !ls\nassert x == []", "was skipped: checks have no shell."),
        ("get_ipython().system('ls')", "was skipped: checks have no shell."),
        ("%debug", "was skipped: checks have no screen."),
        ("%%sql\nselect 1", "was skipped: grade doesn't have that magic."),
        ("%run other.ipynb", "was skipped: only one notebook is graded."),
        ("%store -r x", "was skipped: checks have no earlier session."),
        ("# slow\n%%time", "was skipped: %% works only on a cell's first line."),
        ("%reset -f", "removes all that was defined above it."),
    ],
)
def test_what_is_skipped_says_why(cell, ending):
    [note] = notebook_code("work.ipynb", notebook(RIGHT, cell), 1000).notes
    assert note.endswith(ending)


@pytest.mark.parametrize(
    ("cells", "place"),
    [
        (["%%writefile helper.py\n\nx = sorted([])", "from helper import x"], "cell 2, line 3"),
        (
            ["%%writefile h.py\ndef x():", "%%writefile -a h.py\n    sorted([])", "%run h.py"],
            "cell 3, line 2",
        ),
        (["x = %time sorted([])"], "cell 2, line 1"),
        (["%run beside.py"], "beside.py, line 1"),
    ],
)
def test_magics_hide_no_forbidden_name(course, cells, place):
    course.configure("forbid: [sorted]")
    course.write("handed_in/beside.py", "x = sorted([])")
    assert course.grade(notebook(*cells, RIGHT), "total.ipynb").passed
    report = course.grade(notebook(*cells, f"{RIGHT} if x else 0"), "total.ipynb")
    assert report.notes == [f"This exercise forbids `sorted`, used at {place}."]


def test_each_load_starts_afresh(course):
    course.only()
    course.visible("provided.py", "open('provided.txt').close()\ndef weight(): return 1")
    course.visible("provided.txt", "")
    course.configure("data: [provided.txt]")
    course.visible(
        "properties.py",
        """
        def test_weighs(solution):
            for factor in (2, 3):
                solution.provide(weight=lambda factor=factor: factor)
                assert solution.total([1, 2]) == 3 * factor
        """,
    )
    cells = [
        "%%writefile -a pkg/helper.py\nfrom provided import weight",
        "from pkg import helper\n%cd pkg",
        "import asyncio\nloads = await asyncio.sleep(0, len(open('helper.py').readlines()))",
        "def total(xs): return sum(xs) * helper.weight() * loads",
    ]
    report = course.grade(notebook(*cells), "work.ipynb")
    assert (report.passed, report.notes) == (True, [])


def test_a_notebook_may_write_the_exercises_own_file(course):
    cells = ["%run total.py", f"%%writefile total.py\n{RIGHT}", "from total import total"]
    report = course.grade(notebook(*cells), "work.ipynb")
    assert report.passed
    assert "total.py isn't here: the notebook is graded in its place" in report.notes[0]


@pytest.mark.parametrize("use", ["from total import total", "%run total.py"])
def test_lines_of_the_written_file_are_not_taken_for_cells(course, use):
    cells = ["%%writefile total.py\n\n\ndef total(xs): return 1 / 0", use]
    check = course.grade(notebook(*cells), "work.ipynb").checks[0]
    assert "ZeroDivisionError" in check.message
    assert not check.detail.traceback


def test_a_cell_too_deep_for_python_costs_only_itself():
    code = notebook_code("work.ipynb", notebook("%time 1" + "+1" * 100_000, RIGHT), 1 << 20)
    assert code.source.strip() == RIGHT.encode()
    assert "so that cell was skipped" in code.notes[0]


def test_a_statement_that_is_slow_to_compile_is_left_to_the_child(course):
    table = "table = dict(" + "".join(f"a{n}=1, " for n in range(5001)) + ")"
    cell = f"%who\n{table}\ndef total(xs): return sum(xs) * table['a5000']"
    assert course.grade(notebook(cell), "work.ipynb").passed


def test_a_notebook_whose_cells_were_all_skipped_is_not_called_empty(course):
    unreadable, undefined = course.grade(notebook("def total(xs)\n    pass"), "work.ipynb").notes
    assert "so that cell was skipped" in unreadable
    assert undefined == "Your file doesn't define `total`."


def test_other_ways_of_saving(course):
    cells = [v3.new_code_cell(RIGHT)]
    old = v3.writes_json(v3.new_notebook(worksheets=[v3.new_worksheet(cells=cells)])).encode()
    for content in (old, b"\xef\xbb\xbf" + notebook(RIGHT).replace(b"\n", b"\r\n")):
        assert course.grade(content, "WORK.IPYNB").passed


def test_errors_name_cell_and_line(course):
    code = "\n%%time\n!ls \\\n -l\ndef total(xs):\n    return 1 / 0"
    report = course.grade(notebook("x = 1", code, "\nif x"), "work.ipynb")
    [frame] = report.checks[0].detail.traceback
    assert (frame.place, frame.code) == ("cell 3, line 6, in total", "return 1 / 0")
    assert "can't read cell 4, line 2, so that cell was skipped. SyntaxError" in report.notes[1]


def test_many_notes_are_counted(course):
    report = course.grade(notebook("!ls\n" * 8 + RIGHT), "work.ipynb")
    assert report.notes[5:] == ["3 more of the notebook's lines or cells were skipped."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RIGHT.encode(), "can't be read as a notebook"),
        (b"", "can't be read as a notebook"),
        (b"[]", "can't be read as a notebook"),
        (json.dumps({"nbformat": 4, "metadata": {}, "cells": [3]}).encode(), "as a notebook"),
        (notebook("#" * (2 << 20)), "more than 1 MB of code"),
    ],
    ids=range(5),
)
def test_what_is_refused(course, content, message):
    with pytest.raises(UsageError, match=message):
        course.grade(content, "work.ipynb")


def test_magics_may_not_multiply_the_code_to_compile():
    with pytest.raises(UsageError, match="too many % and ! lines"):
        notebook_code("work.ipynb", notebook(*["!\n" * 10] * 50), 1000)


def test_the_notebook_is_graded_until_the_stub_holds_work(course):
    course.visible("helpers.py", "add = sum")
    course.visible("total.ipynb", notebook("import helpers\ndef total(xs): return helpers.add(xs)"))
    report = grade(course.exercise)
    assert (report.file, report.passed) == ("total.ipynb", True)
    course.visible("total.py", "def total(xs): return len(xs)")
    report = grade(course.exercise)
    assert report.file == "total.py"
    assert "To grade total.ipynb instead" in report.notes[0]
    (course.exercise / "total.py").unlink()
    assert grade(course.exercise).passed
