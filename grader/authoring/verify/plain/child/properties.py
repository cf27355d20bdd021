"""Running an author's properties on the answer in this process."""

import inspect
import os
import random
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from grader.authoring.verify.plain.child.running import authors_folders, loader_for, run_file
from grader.authoring.verify.plain.child.watching import Watch, watching
from grader.authoring.verify.plain.operations import RunProperties
from grader.checks.properties.examples import decode_example
from grader.sandbox.child.handlers import ChildContext, handles
from grader.sandbox.child.load.loader import ModuleLoader


class _Answer:
    """What a property knows as `solution` or `reference`: the module itself, with `provide`."""

    def __init__(self, loader: ModuleLoader) -> None:
        self._loader = loader
        self._replacements: dict[str, Any] = {}
        self._was_replaced = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader.module, name)

    def provide(self, **replacements: Any) -> None:
        self._replacements |= replacements
        self._was_replaced = True
        state = random.getstate()
        self._loader.load(self._replacements)
        random.setstate(state)


def _start_example(answer: _Answer) -> None:
    if answer._replacements:
        answer._replacements = {}
        answer.provide()


@handles(RunProperties)
def _run_properties(child: ChildContext, request: RunProperties) -> dict[str, Any]:
    child.module()
    loaders, verdicts = {"solution": child.loader}, {}
    with authors_folders(child, request.folders) as (own, *_):
        module = run_file(os.path.join(own, "properties.py"), "own_properties")
        for name, examples in request.examples.items():
            test = getattr(module, name)
            fixtures = list(inspect.signature(test).parameters)
            if "reference" in fixtures and "reference" not in loaders and request.reference:
                loaders["reference"] = loader_for(
                    child, "reference", request.reference, request.provided
                )
                loaders["reference"].load({})
            if loaders.keys() >= set(fixtures):
                answers = {fixture: _Answer(loaders[fixture]) for fixture in fixtures}
                if verdict := _run(test, answers, examples, request.is_watched):
                    verdicts[name] = tuple(verdict)
    return verdicts


def _run(
    test: Any, answers: dict[str, _Answer], examples: list[bytes] | None, is_watched: bool
) -> Any:
    watches: list[Watch] = []

    def watched(body: Callable[..., Any], drawn: dict[str, Any]) -> None:
        for answer in answers.values():
            _start_example(answer)
        with watching(is_watched) as watch:
            watches.append(watch)
            body(**answers, **drawn)

    error = None
    try:
        _attempt_all(test, list(answers), examples, watched)
    except BaseException as raised:
        error = raised
    whole = Watch()
    whole.has_verdict = bool(watches) and all(watch.has_verdict for watch in watches)
    whole.met_guard = any(watch.met_guard for watch in watches)
    # Each load runs provided.py again, so its classes are no longer those that the property has.
    whole.is_imitated = "reference" in answers or any(a._was_replaced for a in answers.values())
    for answer in answers.values():
        _start_example(answer)
    return whole.verdict(error)


def _attempt_all(
    test: Any, fixtures: list[str], examples: list[bytes] | None, attempt: Callable[..., None]
) -> None:
    """Make the attempts that grade makes: on the listed examples, or else as Hypothesis draws."""
    if not (isinstance(test, type) or hasattr(test, "hypothesis")):
        return attempt(test, {})
    from hypothesis.errors import UnsatisfiedAssumption
    from hypothesis.stateful import run_state_machine_as_test

    from grader.checks.authors.hypothesis_adapter import drive, replaying

    if isinstance(test, type):
        machine: Any = test
        run: Any = partial(run_state_machine_as_test, settings=machine.TestCase.settings)
        return attempt(lambda **given: run(partial(machine, **given)), {})
    body = test.hypothesis.inner_test
    if examples is not None:
        with suppress(UnsatisfiedAssumption), replaying(test) as targeted:
            for example in examples:
                attempt(body, decode_example(example))
                if targeted():
                    break
            else:
                return None
    return drive(test, fixtures, partial(attempt, body))
