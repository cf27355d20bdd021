"""Choosing the fewest and smallest inputs that expose some wrong answers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from grader.authoring.inputs.pool import Answers, InputPool, differences
from grader.authoring.inputs.subjects import Trial
from grader.authoring.inputs.trials import Likeness, TrialRunner
from grader.engine.grader import Grader
from grader.submission import Submission

Catches = dict[Trial, set[str]]  # the names of the answers that each input exposes

_SMALL_ENOUGH = 10  # characters
_MOST_SHRUNK, _WITNESSES = 8, 3


def likenesses_of(pools: Sequence[InputPool]) -> dict[str, Likeness]:
    return {pool.subject.name: pool.fair.likeness for pool in pools}


def by_trial(found: Mapping[str, Answers]) -> Catches:
    """Turn each answer's differences into the answers that each input exposes."""
    catches: Catches = defaultdict(set)
    for name, replies in found.items():
        for trial in replies:
            catches[trial].add(name)
    return dict(catches)


def fewest(catches: Catches) -> list[Trial]:
    """Return few inputs that between them catch all that any does. Smaller ones are preferred."""
    left, chosen = set().union(*catches.values()), list[Trial]()
    while left:
        chosen.append(min(catches, key=lambda trial: (-len(catches[trial] & left), trial.size)))
        left -= catches[chosen[-1]]
    for trial in chosen[::-1]:
        others = [each for each in chosen if each != trial]
        needed = catches[trial].difference(*(catches[each] for each in others))
        if not needed:
            chosen = others
        else:
            able = (each for each in catches if needed <= catches[each])
            chosen[chosen.index(trial)] = min(able, key=lambda each: each.size)
    return chosen


def shrunk(
    grader: Grader, pools: Sequence[InputPool], catches: Catches, wrong: Mapping[str, Submission]
) -> Answers:
    """Have Hypothesis shrink the inputs that would be chosen, and return any smaller ones."""
    smaller: Answers = {}
    chosen = fewest(catches)
    for trial in [each for each in chosen if len(each.text) > _SMALL_ENOUGH][:_MOST_SHRUNK]:
        [pool] = [each for each in pools if each.subject.name == trial.function]
        needed = catches[trial].difference(*(catches[each] for each in chosen if each != trial))
        witnesses = [wrong[name] for name in sorted(needed)[:_WITNESSES]]
        smaller |= _shrink(grader, pool, trial, witnesses)
    return smaller


def _shrink(grader: Grader, pool: InputPool, trial: Trial, wrong: list[Submission]) -> Answers:
    series = next((n for n, drawn in enumerate(pool.series) if trial in drawn), None)
    likenesses = likenesses_of([pool])
    with ExitStack() as stack:
        runners = [stack.enter_context(TrialRunner(grader, each)) for each in wrong]
        # Each try on an answer that hangs would take its whole time.
        if series is None or any(runner.reply(trial).kind == "fault" for runner in runners):
            return {}

        def exposes_all(other: Trial) -> bool:
            answer = pool.settled([other]) if len(other.text) <= len(trial.text) else {}
            return all(differences(runner, answer, likenesses) for runner in runners)

        smallest = pool.fair.space.smallest(exposes_all, pool.size, series)
    return pool.settled([smallest]) if smallest and smallest != trial else {}
