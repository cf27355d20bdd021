"""The `doctest` module in a checker.

As it is, it would find no examples behind the boundary and report success, or else run the
student's own docstring here. In a suite it therefore finds the author's examples, and runs each one
in the child. Anywhere else it is refused: see authors/doctest_refusal.py.
"""

import doctest
import os
import re
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from io import StringIO
from types import ModuleType
from typing import Any, NoReturn

from grader.checks.authors.doctest_refusal import (
    REAL_FIND,
    REAL_RUN,
    REAL_TESTMOD,
    replace_in_doctest,
)
from grader.checks.authors.placeholder import Placeholder
from grader.checks.doctests.remote import RemoteDoctest, helpers_for
from grader.exercise import Docstring, Exercise, layout, module_name
from grader.sandbox.calls import Call
from grader.sandbox.objects.proxy import target_of
from grader.sandbox.session import Session

_REMEDY = "Assert on `doctest.testmod`, or set `doctests: true` in exercise.yaml."


class SuiteDoctests:
    """Changes the `doctest` module so that it reaches the student's code through the session."""

    def __init__(
        self, exercise: Exercise, hidden: bool, session: Session, placeholder: Placeholder | None
    ) -> None:
        self._exercise, self._hidden = exercise, hidden
        self._session, self._placeholder = session, placeholder
        files = [*layout.students_files(exercise), *(each.file for each in exercise.docstrings)]
        self._students_paths = {os.path.realpath(exercise.folder / name) for name in files}
        self._students_modules = {module_name(name) for name in files if name.endswith(".py")}
        self._remote: RemoteDoctest | None = None
        self.start_test()
        replace_in_doctest(
            find=lambda *args, **kwargs: self._find(*args, **kwargs),
            run=lambda *args, **kwargs: self._run(*args, **kwargs),
            testmod=REAL_TESTMOD,
        )
        # The runner does `exec(compile(source, ...), names)`, and finds these before the built-ins.
        vars(doctest).update(
            compile=lambda source, *_: source,
            exec=self._run_example,
            run_docstring_examples=self._refuse_unassertable,
        )

    def start_test(self) -> None:
        self._has_found = self._has_run = False
        self._failed_call: Call | None = None
        self.first_failure = ""  # in doctest's words

    def end_test(self) -> None:
        """Refuse a test that passed by only finding examples, as by returning a DocTestSuite."""
        if self._has_found and not self._has_run:
            self._session.refuse(f"A test finds the stub's examples but runs none. {_REMEDY}")

    def _refuse_unassertable(self, *_: Any, **__: Any) -> NoReturn:
        self._session.refuse(f"`run_docstring_examples` never fails a test. {_REMEDY}")

    def _find(
        self,
        finder: doctest.DocTestFinder,
        obj: Any,
        name: str | None = None,
        module: Any = None,
        globs: dict[str, Any] | None = None,
        extraglobs: dict[str, Any] | None = None,
    ) -> list[doctest.DocTest]:
        docstrings = self._authors_docstrings(obj)
        if docstrings is None:
            return REAL_FIND(finder, obj, name, module, globs, extraglobs)
        self._has_found = True
        tests = []
        for each in docstrings:
            names = {"__name__": each.module} if globs is None else dict(globs)
            names |= extraglobs or {}
            tests += REAL_FIND(finder, each.text, each.full_name, False, names)
        if not any(test.examples for test in tests):
            self._session.refuse("doctest finds no example in the stub, so any answer would pass.")
        for test in tests:
            test.filename = "the stub"
        return sorted(tests)

    def _authors_docstrings(self, obj: Any) -> list[Docstring] | None:
        """Return the stub's docstrings for something of the student's, or else None."""
        docstrings = self._exercise.docstrings
        if self._placeholder and obj is self._placeholder.anything:
            return list(docstrings)
        if target := target_of(obj):
            inside = f"{self._exercise.name}.{target.label}."
            return [each for each in docstrings if f"{each.full_name}.".startswith(inside)]
        if isinstance(obj, ModuleType) and obj.__name__ in self._students_modules:
            return [each for each in docstrings if each.module == obj.__name__]
        return None

    def _run(
        self,
        runner: doctest.DocTestRunner,
        test: doctest.DocTest,
        compileflags: int | None = None,
        out: Any = None,
        clear_globs: bool = True,
    ) -> doctest.TestResults:
        if os.path.realpath(test.filename or "") in self._students_paths:
            self._session.refuse(f"doctest would read the student's own examples. {_REMEDY}")
        self._has_run = True
        if not test.examples:
            return REAL_RUN(runner, test, compileflags, out, clear_globs)
        self._remote = None if self._placeholder else self._start(test)
        calls, write = self._session.calls, out or sys.stdout.write
        before = list(calls)

        def report(text: str) -> None:
            if text.startswith(runner.DIVIDER) and not self.first_failure:
                self.first_failure = text.split("\n", 2)[-1]
                self._failed_call = replace(calls[-1], label="doctest") if calls else None
            write(text)

        results = REAL_RUN(runner, test, compileflags, report, clear_globs)
        self._session.raise_if_ended()  # the runner catches everything
        calls.clear()  # of all the examples, only the first that failed is worth showing
        calls.extend([self._failed_call] if self._failed_call else before)
        return results

    def _start(self, test: doctest.DocTest) -> RemoteDoctest:
        sources = [example.source for example in test.examples]
        used = {name for source in sources for name in re.findall(r"\w+", source)}
        given = {name: test.globs[name] for name in sorted(used & test.globs.keys())}
        module = test.globs.get("__name__")
        return RemoteDoctest(
            self._session,
            test.name,
            module if module in self._students_modules else None,
            helpers_for(self._exercise, self._hidden, sources),
            given,
        )

    def _run_example(self, source: str, _: dict[str, Any]) -> None:
        """Print and raise what the example did in the child, for the runner to judge."""
        if self._remote is None:
            assert self._placeholder
            self._placeholder.use()
            return
        with redirect_stdout(StringIO()):  # the echo of what went past the example's own capture
            shown = self._remote.run(source)
        sys.stdout.write(shown.output)
        if shown.exception is not None:
            raise _exception_shown_as(shown.exception)


def _exception_shown_as(text: str) -> Exception:
    """Return an exception whose traceback ends in this text."""
    members = {"__module__": "builtins", "__qualname__": text.removesuffix("\n")}
    error: Exception = type("Raised", (Exception,), members)()
    return error
