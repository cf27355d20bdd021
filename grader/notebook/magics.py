"""IPython's magics as Python.

Code that a magic runs is written out in place, where `forbid` and tracebacks see it. What has to
wait until the notebook runs becomes a call of `sandbox/child/notebook/shell.py`.
"""

import re

from grader.notebook import otter

SHELL = "__ipython__"  # not get_ipython(), which a notebook may bind to something else

RUN_THEIR_CODE = {"time", "prun", "capture"}
WRITE_A_FILE = {"writefile", "file"}
_LEFT_TO_THE_SHELL = """
    aimport autoreload cd env pwd reset reset_selective run set_env timeit who_ls xdel
"""
_ONLY_SHOW_OR_CONFIGURE = """
    autoawait automagic autosave clear colors config dhist dirs doctest_mode gui hist history html
    HTML javascript js latex load load_ext loadpy logoff logon logstart logstate logstop lsmagic
    magic markdown matplotlib page pdb pdef pdoc pfile pinfo pinfo2 pprint precision psearch psource
    pycat quickref reload_ext store svg SVG tb unload_ext who whos xmode
"""
_NEED_A_SHELL = """
    ! alias bash cat cmd cp ldir less lf lk ll ls lx man mkdir more mv perl pypy python python2
    python3 rm rmdir ruby script sc sh sx system
"""
_WHY_SKIPPED = {
    **dict.fromkeys(_NEED_A_SHELL.split(), "checks have no shell"),
    **dict.fromkeys(["conda", "mamba", "micromamba", "pip", "uv"], "checks can't install packages"),
    **dict.fromkeys(["debug", "edit", "qtconsole"], "checks have no screen"),
}
KNOWN = {
    "pylab",
    *RUN_THEIR_CODE,
    *WRITE_A_FILE,
    *_LEFT_TO_THE_SHELL.split(),
    *_ONLY_SHOW_OR_CONFIGURE.split(),
    *_WHY_SKIPPED,
}

_OPTIONS_OF_TIMERS = re.compile(r"(?:-[lsTD] *\S+ +|-[qr]+ +|--no-raise-error +)*")
# One statement, so that a missing matplotlib is said once and numpy is there all the same.
_PYLAB = (
    "if True: import numpy, numpy as np{0}; import matplotlib; "
    "from matplotlib import pylab, mlab, pyplot, pyplot as plt{1}{0}"
)
_PYLAB_STARS = "; from numpy import *", "; from matplotlib.pylab import *"


def split(command: str) -> tuple[str, str]:
    """Split a magic's command into its name and its arguments."""
    name, *arguments = command.split(maxsplit=1) or [""]
    return name, "".join(arguments).strip()


def why_skipped(name: str, arguments: str) -> str | None:
    """Return why a magic is not run, for a note to the student. None means no note."""
    if otter.only_installs_otter(f"{name} {arguments}"):
        return None
    if name == "run" and ".ipynb" in arguments:
        return "only one notebook is graded"
    if name == "store" and arguments.startswith("-r"):
        return "checks have no earlier session"
    if name.startswith("%"):
        return "%% works only on a cell's first line"
    return _WHY_SKIPPED.get(name) if name in KNOWN else "grade doesn't have that magic"


def line_as_python(name: str, arguments: str) -> str:
    """Return the Python that takes the place of a `%` line."""
    if name in ("time", "prun"):
        return _OPTIONS_OF_TIMERS.sub("", arguments, count=1) or "None"
    if name == "pylab":
        stars = ("", "") if "--no-import-all" in arguments else _PYLAB_STARS
        return _PYLAB.format(*stars)
    return f"{SHELL}.run_line_magic({name!r}, {arguments!r})"


def cell_as_python(name: str, arguments: str, body: str) -> str:
    """Return the Python that takes the place of a `%%` cell."""
    return f"{SHELL}.run_cell_magic({name!r}, {arguments!r}, {body!r})"


def call_as_python(escape: str, function: str, arguments: str) -> str:
    """Write out one of IPython's calls without brackets: `/f 1 2`, `,f a b` or `;f a b`."""
    words = arguments.split()
    values = {"/": words, ",": [repr(word) for word in words], ";": [repr(arguments)]}
    return f"{function}({', '.join(values[escape])})"
