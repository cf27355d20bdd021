"""Telling a student's mistake from a question that the task has left open."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from grader.authoring.inputs.pool import Answers
from grader.authoring.inputs.subjects import Trial
from grader.authoring.strengthen.covering import Catches, by_trial

_MANY = 1 / 3  # of the otherwise right students, on one input
_MANY_ON_ANY = 1 / 5  # of them, on any input of a kind that no case has
_ENOUGH_TO_VOUCH = 10  # students, for such a kind
_SHOWN = 3


@dataclass(frozen=True)
class Dispute:
    """An input on which many students disagree with the reference. It is never added."""

    trial: Trial
    reference: str
    commonest: str  # of their answers
    students: int
    out_of: int


class Jury:
    """The students who pass every check, with their replies where those differ."""

    def __init__(self, found: Mapping[str, Answers]) -> None:
        self._found, self._catches = found, by_trial(found)
        self.accepted: Catches = {}
        self._disputed: set[Trial] = set()

    @property
    def otherwise_right(self) -> set[str]:
        return set(self._found).difference(*self.accepted.values())

    def hear_fair(self, trials: Collection[Trial]) -> None:
        """Accept the inputs on which few disagree, not counting those who are wrong elsewhere."""
        for _ in range(2):
            voters = self.otherwise_right
            self._disputed = {trial for trial in trials if self.is_disputed(trial, voters)}
            self._accept(set(trials) - self._disputed)

    def hear_doubtful(self, trials: Collection[Trial]) -> None:
        """Accept a kind of input that no case has, if nearly everyone agrees on all of them."""
        voters = self.otherwise_right
        against = voters & set().union(*(self._catches.get(trial, ()) for trial in trials))
        if len(against) >= max(2, _MANY_ON_ANY * len(voters)):
            self._disputed |= set(trials)
        elif len(voters) >= _ENOUGH_TO_VOUCH:
            self._accept(trials)

    def hear_unsettled(self, trials: Collection[Trial]) -> None:
        """Note where several disagree on inputs that could never be added, such as ties."""
        voters = self.otherwise_right
        least = max(2, _MANY_ON_ANY * len(voters))
        self._disputed |= {t for t in trials if len(self._catches.get(t, set()) & voters) >= least}

    def is_disputed(self, trial: Trial, voters: set[str]) -> bool:
        against = self._catches.get(trial, set()) & voters
        if len(against) == 2:  # in a small class, two count if they are most of it and agree
            return len(voters) < 4 and len({self._found[name][trial] for name in against}) == 1
        return len(against) > 2 and len(against) >= _MANY * len(voters)

    def disputes(self, answers: Answers) -> list[Dispute]:
        """Return the clearest disputed input of each function, and others that involve others."""
        voters, shown = self.otherwise_right, list[Dispute]()
        for function in sorted({trial.function for trial in self._disputed}):
            trials = [each for each in self._disputed if each.function == function]
            against = {trial: self._catches.get(trial, set()) & voters for trial in trials}
            left = set(voters)
            for number in range(_SHOWN):
                most = max(len(each & left) for each in against.values())
                if most < (max(2, _MANY_ON_ANY * len(voters)) if number else 1):
                    break
                clear = (trial for trial in trials if len(against[trial] & left) >= 0.8 * most)
                trial = min(clear, key=lambda each: each.size)
                theirs = Counter(str(self._found[name][trial]) for name in sorted(against[trial]))
                [(commonest, _)] = theirs.most_common(1)
                shown.append(
                    Dispute(trial, str(answers[trial]), commonest, theirs.total(), len(voters))
                )
                left -= against[trial]
        return shown

    def _accept(self, trials: Collection[Trial]) -> None:
        self.accepted |= {trial: self._catches[trial] for trial in trials if trial in self._catches}
