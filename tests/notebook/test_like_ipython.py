"""A cell leaves the same value behind when it is graded as it does in IPython."""

import json
import subprocess
import sys

import pytest
from cells import notebook

# Each sets @, which stands for a name of its own.
CELLS = [
    "@ = 1\n@\n;",
    "if 1:\n  @ = 1\n  ;",
    "@ = 1\n,",
    "In [1]: @ = 1\n\nIn [2]: @ += 1",
    "[ins] In [1]: @ = 1",
    ">>>@ = 1",
    "@ = 1\nreturn @",
    "@ = 1\ndef f(a, a): pass",
    "@ = 1\ndef f(:",
    "def main():\n  global @\n  if __name__ == '__main__': @ = 1\nmain()",
    "@ = int(__name__ in ('__main__', 'other'))",
    "import asyncio\ndef start(): return asyncio.create_task(asyncio.sleep(0, 1))\n"
    "task = start()\n@ = await task",
    "%%time\n  @ = 1",
    "d = {}\nd['a=b'] = %time 1\n@ = d['a=b']",
    "@ = 1 # what?",
]
IN_IPYTHON = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
cells = json.loads(sys.argv[1])
for cell in cells:
    shell.run_cell(cell)
print("\\n" + json.dumps([shell.user_ns.get(f"v{n}") for n in range(len(cells))]))
"""


@pytest.mark.slow
def test_cells_leave_what_they_leave_in_ipython(course, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    cells = [cell.replace("@", f"v{n}") for n, cell in enumerate(CELLS)]
    said = subprocess.check_output([sys.executable, "-c", IN_IPYTHON, json.dumps(cells)], text=True)
    values = said.splitlines()[-1]
    assert values.count("null") == 1
    course.only(f"- {{name: All, input: {{xs: {len(cells)}}}, expect: {values}}}")
    read = "def total(xs): return [globals().get(f'v{n}') for n in range(xs)]"
    [check] = course.grade(notebook(*cells, read), "work.ipynb").checks
    assert check.verdict == "passed", check.message
