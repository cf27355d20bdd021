"""A feature's operations: each has a handler, and a forged reply to one is garbled."""

import subprocess
import sys

import pytest

from grader.sandbox.operations import doctests, programs
from grader.values import wire

UNHANDLED = """
import importlib, pkgutil
import grader.sandbox.child.student_tests.facade, grader.sandbox.child.student_tests.tester
from grader.sandbox import operations
from grader.sandbox.child import features, handlers

for found in pkgutil.iter_modules(operations.__path__):
    module = importlib.import_module(f"{operations.__name__}.{found.name}")
    for name, value in vars(module).items():
        if getattr(value, "tag", None) == f"{found.name}.{name}" and not name.startswith("_"):
            assert value.tag in handlers.HANDLERS, value.tag
"""


def test_every_operation_has_a_handler():
    subprocess.run([sys.executable, "-c", UNHANDLED], check=True)


@pytest.mark.parametrize(
    ("operation", "reply"),
    [
        (programs.RunProgram(programs.Command("a.py")), (0, False, {"out.txt": "text"})),
        (programs.RunProgram(programs.Command("a.py")), ("0", False, {})),
        (programs.RaiseCrash(), None),
        (programs.ReadFile("out.txt"), "text"),
        (doctests.RunExample("total", "1"), ("1", 0)),
        (doctests.EvaluatePiece("total", "1", "eval", "", []), ("", None, [])),
        (doctests.FindUnanswered("total", ["x"]), "x"),
    ],
)
def test_an_unfit_reply_is_garbled(operation, reply):
    with pytest.raises(wire.Garbled):
        operation.read(reply)
