"""Time a call with a mirror, as in a property or a suite, against one that copies, as in a case."""

import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial
from time import perf_counter
from types import ModuleType
from typing import Any

import click

from grader.local import open_sandbox
from grader.sandbox.children import Children
from grader.sandbox.launchers.native.policy import choose_policy
from grader.sandbox.session import Session
from grader.sandbox.student_code import StudentCode

PROVIDED = b"""
class Node:
    def __init__(self, value, rest): self.value, self.rest = value, rest
"""
SOURCE = b"""
def same(value): return 1
def walk(node):
    while node: node = node.rest
def time_walk(node):
    from time import perf_counter
    began = perf_counter(); walk(node); return perf_counter() - began
"""
ARGUMENTS: dict[str, Callable[[], Any]] = {
    "a number": lambda: 7,
    "a text": lambda: "a sentence of ordinary length",
    "10 numbers": lambda: [*range(10)],
    "1,000 numbers": lambda: [*range(1000)],
    "10 dicts": lambda: [{"question": "Why?", "a": "Because.", "human": n} for n in range(10)],
}


def seconds_a_call(session: Session, make: Callable[[], Any], calls: int) -> float:
    same = session.look_up("same")
    began = perf_counter()
    for _ in range(calls):
        same(make())
    return (perf_counter() - began) / calls


def time_nodes(session: Session, size: int) -> None:
    provided = sys.modules["provided"] = ModuleType("provided")
    exec(PROVIDED + SOURCE, vars(provided))
    first = None
    for value in range(size):
        first = provided.Node(value, first)
    began = perf_counter()
    there = session.look_up("time_walk")(first)
    crossing, here = perf_counter() - began, provided.time_walk(first)
    print(f"{size:,} nodes cross in {crossing:.2f} s, and are walked in {there / here:.1f} times")
    print("  the time that plain Python takes")


@click.command(help=__doc__)
@click.option("--calls", default=300, show_default=True, help="In each of five rounds.")
def main(calls: int) -> None:
    code = StudentCode("it", {"it.py": SOURCE}, PROVIDED, functions=("same", "time_walk"))
    with (
        closing(open_sandbox(choose_policy([]))) as sandbox,
        closing(Children(sandbox.children, code)) as children,
    ):
        session = partial(Session, children, code)
        for name, make in ARGUMENTS.items():
            with session() as copying, session(mirrors=True) as mirroring:
                rounds = [
                    [seconds_a_call(each, make, calls) for each in (copying, mirroring)]
                    for _ in range(5)
                ]
            copy, mirror = map(min, zip(*rounds, strict=True))
            print(
                f"{name}: {copy * 1e6:.0f} µs copied, and {mirror / copy:.2f} times that mirrored"
            )
        with session(mirrors=True) as mirroring:
            time_nodes(mirroring, 50_000)


if __name__ == "__main__":
    main()
