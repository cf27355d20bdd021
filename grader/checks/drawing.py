"""Driving Hypothesis, so that every student meets the same examples on every run."""

import inspect
import os
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.internal.conjecture import providers

from grader.storage import cache_folder
from grader.values import wire

VERSION = hypothesis.__version__
Drawn = dict[str, Any]

_STEADY: dict[str, Any] = {
    "database": None,
    "deadline": None,  # the boundary has its own limits
    "suppress_health_check": list(HealthCheck),
    "report_multiple_bugs": False,
    "verbosity": Verbosity.quiet,
}
_GENERATE = [Phase.explicit, Phase.generate, Phase.target]


class Stop(BaseException):
    """Leaves Hypothesis at once, where an Exception would set it searching."""


@contextmanager
def steady() -> Iterator[None]:
    """Whatever Hypothesis draws meanwhile depends on the test alone."""
    profile = settings.get_current_profile_name()
    base = settings.get_profile("default")
    settings.register_profile("grade", base, derandomize=True, phases=_GENERATE, **_STEADY)
    settings.load_profile("grade")
    set_hypothesis_home_dir(os.environ.get("HYPOTHESIS_STORAGE_DIRECTORY", cache_folder()))
    # It also draws constants from whichever local modules are loaded, and has no setting for that.
    constants, nothing = providers._get_local_constants, type(providers._local_constants)()
    providers._get_local_constants = lambda: nothing
    providers.CONSTANTS_CACHE.cache.clear()
    try:
        yield
    finally:
        providers._get_local_constants = constants
        providers.CONSTANTS_CACHE.cache.clear()
        settings.load_profile(profile)


def drive(
    test: Any, fixtures: list[str], body: Callable[[Drawn], None], shrink: bool = False
) -> None:
    """Run a @given test's strategies with another body."""
    inner, own = test.hypothesis.inner_test, test._hypothesis_internal_use_settings
    signature = inspect.signature(inner)

    def swapped(*args: Any, **kwargs: Any) -> None:
        given = dict(zip(signature.parameters, args, strict=False)) | kwargs
        body({name: value for name, value in given.items() if name not in fixtures})

    swapped.__signature__ = signature  # type: ignore[attr-defined]
    swapped.__name__ = inner.__name__
    phases = [*_GENERATE, Phase.shrink] if shrink else _GENERATE
    test._hypothesis_internal_use_settings = settings(own, phases=phases, **_STEADY)
    if test._hypothesis_internal_use_seed is None:
        # The derandomized seed comes from the body's source, which is about to be swapped.
        test._hypothesis_internal_use_seed = 0
    test.hypothesis.inner_test = swapped
    try:
        with steady(), suppress(Stop):
            test(**dict.fromkeys(fixtures))
    finally:
        test.hypothesis.inner_test, test._hypothesis_internal_use_settings = inner, own


def record(test: Any, fixtures: list[str], steer: Callable[[Drawn], None]) -> list[bytes] | None:
    """The examples that `steer` accepts, smallest first. None if they can't be replayed."""
    examples: list[bytes] | None = []

    def refuse(_: Any) -> None:
        nonlocal examples
        examples = None
        raise Stop

    def keep(drawn: Drawn) -> None:
        try:
            frame = wire.pack(wire.flatten(drawn, refuse))
        except wire.WireError:
            refuse(drawn)
        steer(drawn)
        assert examples is not None
        examples.append(frame[wire.HEADER.size :])

    drive(test, fixtures, keep)
    return examples and sorted(examples, key=len)


def recipe(test: Any) -> Hashable:
    """The same for tests that would draw the same examples, if their bodies don't steer."""
    strategies = tuple((name, id(s)) for name, s in test.hypothesis._given_kwargs.items())
    own = id(test) if getattr(test, "hypothesis_explicit_examples", None) else None
    seed = test._hypothesis_internal_use_seed or 0
    return strategies, own, repr(seed), repr(test._hypothesis_internal_use_settings)


def in_context(action: Callable[[], None]) -> None:
    """`assume`, `note` and `event` work only inside a running Hypothesis test."""

    def once(_: None) -> None:
        action()
        raise Stop

    with steady(), suppress(Stop):
        hypothesis.given(st.none())(once)()
