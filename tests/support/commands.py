"""The one way in which tests run `grade`'s command line: in this process, or in a new one."""

import io
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import pytest

from grader.cli import main

GRADE = [sys.executable, "-m", "grader"]


class _CodeAndText(NamedTuple):
    code: int
    said: str


class Result(_CodeAndText):
    """How a command ended. It unpacks as `code, said`, where `said` is `out` and then `err`."""

    def __new__(cls, code, out, err):
        result = super().__new__(cls, code, out + err)
        result.out, result.err = out, err
        return result

    def output(self):
        """Return what was printed by a command that must get as far as a score."""
        assert self.code in (0, 1) and self.out, self.said
        return self.out


def run_here(*args, cwd=os.curdir, encoding="utf-8"):
    """Run `grade` in this process, which is quick and lets a test patch it."""
    out, err = _stream(encoding), _stream(encoding)
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(out), redirect_stderr(err):
        patch.chdir(cwd)
        with pytest.raises(SystemExit) as ended:
            main([str(arg) for arg in args])
    out.seek(0)
    err.seek(0)
    return Result(ended.value.code, out.read(), err.read())


def run_process(*args, cwd=None, typed="", **variables):
    """Run `grade` in a new process. `typed` is its input, and `variables` join its environment."""
    done = subprocess.run(
        [*GRADE, *map(str, args)],
        cwd=cwd,
        env=os.environ | variables,
        input=typed,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    return Result(done.returncode, done.stdout, done.stderr)


def _stream(encoding):
    return io.TextIOWrapper(io.BytesIO(), encoding, newline="")
