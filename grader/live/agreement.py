"""How well two raters agree on a yes-or-no verdict."""

import random
from collections.abc import Iterable, Sequence
from statistics import quantiles

from msgspec import Struct

_DRAWS = 4000


class Agreement(Struct, frozen=True):
    both_pass: int
    only_label_passes: int
    only_judge_passes: int
    both_fail: int
    raw: float | None
    kappa: float | None  # undefined where both raters give one and the same verdict throughout
    interval: tuple[float, float] | None


def measure(pairs: Iterable[tuple[bool, bool]]) -> Agreement:
    """Each pair is a label and the judge's verdict."""
    pairs = list(pairs)
    a, b, c, d = (pairs.count((x, y)) for x in (True, False) for y in (True, False))
    raw = (a + d) / len(pairs) if pairs else None
    if len(pairs) in (a, d):
        return Agreement(a, b, c, d, raw, None, None)
    return Agreement(a, b, c, d, raw, _kappa((a, b, c, d)), _interval((a, b, c, d)))


def _kappa(cells: Sequence[float]) -> float:
    """Cohen's (observed - chance) / (1 - chance), in a form that is exact at a threshold."""
    a, b, c, d = cells
    return 2 * (a * d - b * c) / ((a + b) * (b + d) + (a + c) * (c + d))


def _interval(cells: Sequence[int]) -> tuple[float, float]:
    """The middle 95% of kappa's posterior under Jeffreys' prior, widened to hold the estimate.

    A bootstrap or a standard error would say "1 to 1" after fifteen agreements.
    """
    draw = random.Random(0).gammavariate
    cuts = quantiles((_kappa([draw(n + 0.5, 1) for n in cells]) for _ in range(_DRAWS)), n=40)
    return min(cuts[0], _kappa(cells)), max(cuts[-1], _kappa(cells))
