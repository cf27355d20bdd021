"""What `import otter` gives a submission, whether or not otter-grader is installed."""

import sys
from types import ModuleType
from typing import Any

from grader.sandbox.child.notebook import questions

_VERSION = "7.0.0"  # whose rules `grade import otter` follows. Some notebooks ask for a least one


def _do_nothing(*_: object, **__: object) -> None:
    """Accept any call. Grading needs no PDF, no zip and no report in the notebook."""


class Notebook:
    """A stand-in for `otter.Notebook`, which runs no test.

    `check` only notes how things stand, for that question's checks.
    """

    __init__ = check_all = export = to_pdf = run_plugin = add_plugin_files = _do_nothing

    def check(self, question: str, global_env: dict[str, Any] | None = None) -> None:
        questions.remember(question, global_env or sys._getframe(1).f_globals)


def install() -> None:
    """Make `import otter` give the stand-in. Call it before the submission is loaded."""
    otter, export = ModuleType("otter"), ModuleType("otter.export")
    vars(export).update(export_notebook=_do_nothing)
    vars(otter).update(Notebook=Notebook, export=export, __version__=_VERSION, __path__=[])
    sys.modules.update({"otter": otter, "otter.export": export})
