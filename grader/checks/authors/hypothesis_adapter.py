"""Driving Hypothesis, so that every student meets the same examples on every run.

Every use of its private parts is here. tests/checks/test_adapters.py says if one has moved.
"""

import inspect
import os
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.control import BuildContext
from hypothesis.internal.conjecture import providers
from hypothesis.internal.conjecture.data import ConjectureData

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


def make_steady(folder: str) -> None:
    """Make what Hypothesis draws in this process depend on the test alone."""
    base = settings.get_profile("default")
    settings.register_profile("grade", base, derandomize=True, phases=_GENERATE, **_STEADY)
    settings.load_profile("grade")
    set_hypothesis_home_dir(os.path.join(folder, "hypothesis"))
    # It also draws constants from whichever local modules are loaded, and has no setting for that.
    nothing = type(providers._local_constants)()
    assert callable(providers._get_local_constants)  # or setting it would silently do nothing
    providers._get_local_constants = lambda: nothing
    providers.CONSTANTS_CACHE.cache.clear()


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
        with suppress(Stop):
            test(**dict.fromkeys(fixtures))
    finally:
        test.hypothesis.inner_test, test._hypothesis_internal_use_settings = inner, own


def recipe(test: Any) -> Hashable:
    """Return a key that is the same for tests of one process that would draw the same examples."""
    strategies = tuple((name, id(s)) for name, s in test.hypothesis._given_kwargs.items())
    own = id(test) if getattr(test, "hypothesis_explicit_examples", None) else None
    seed = test._hypothesis_internal_use_seed or 0
    return strategies, own, repr(seed), repr(test._hypothesis_internal_use_settings)


@contextmanager
def replaying(test: Any) -> Iterator[Callable[[], bool]]:
    """Let a body call `assume`, `note`, `event` and `target`.

    Yields a function that says whether the body has called `target`.
    """
    data = ConjectureData.for_choices([])
    with BuildContext(data, wrapped_test=test):
        yield lambda: bool(data.target_observations)
