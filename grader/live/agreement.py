"""How well two raters agree on a yes-or-no verdict."""

import random
from collections.abc import Iterable, Sequence
from statistics import quantiles

from msgspec import Struct

_DRAWS = 4000


class Agreement(Struct, frozen=True):
    """The four counts of labels against verdicts, and the figures that come from them."""

    both_pass: int
    only_label_passes: int
    only_judge_passes: int
    both_fail: int
    raw: float | None
    kappa: float | None  # undefined where both raters give one and the same verdict throughout
    interval: tuple[float, float] | None


def measure(pairs: Iterable[tuple[bool, bool]]) -> Agreement:
    """Measure the agreement in pairs of a label and the judge's verdict."""
    pairs = list(pairs)
    both_pass = pairs.count((True, True))
    only_label_passes = pairs.count((True, False))
    only_judge_passes = pairs.count((False, True))
    both_fail = pairs.count((False, False))
    cells = both_pass, only_label_passes, only_judge_passes, both_fail
    has_kappa = len(pairs) not in (both_pass, both_fail)
    return Agreement(
        both_pass=both_pass,
        only_label_passes=only_label_passes,
        only_judge_passes=only_judge_passes,
        both_fail=both_fail,
        raw=(both_pass + both_fail) / len(pairs) if pairs else None,
        kappa=_kappa(cells) if has_kappa else None,
        interval=_interval(cells) if has_kappa else None,
    )


def _kappa(cells: Sequence[float]) -> float:
    """Return Cohen's (observed - chance) / (1 - chance), in a form that is exact at a threshold."""
    a, b, c, d = cells
    return 2 * (a * d - b * c) / ((a + b) * (b + d) + (a + c) * (c + d))


def _interval(cells: Sequence[int]) -> tuple[float, float]:
    """Return the middle 95% of kappa's posterior under Jeffreys' prior.

    It is widened to hold the estimate. A bootstrap or a standard error would say "1 to 1" after
    fifteen agreements.
    """
    draw = random.Random(0).gammavariate
    kappas = []
    for _ in range(_DRAWS):
        drawn = [draw(count + 0.5, 1) for count in cells]
        kappas.append(_kappa(drawn))
    cuts = quantiles(kappas, n=40)
    estimate = _kappa(cells)
    return min(cuts[0], estimate), max(cuts[-1], estimate)
