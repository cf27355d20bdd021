"""Many fair inputs for one subject, each with the reference's answer."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from grader.authoring.inputs.inferring import (
    PROGRAM_PROPERTY_SIZE,
    PROPERTY_SIZE,
    FairInputs,
    fair_inputs,
)
from grader.authoring.inputs.subjects import Subject, Trial
from grader.authoring.inputs.trials import Likeness, TrialReply, TrialRunner
from grader.engine.grader import Grader
from grader.errors import ExerciseError
from grader.submission.reading import read_submission

Answers = dict[Trial, TrialReply]

_REFERENCE_SECONDS = 0.1  # an input that takes longer is too large: right answers may be slower


class RightAnswers(ExitStack):
    """The reference and the accepted answers, ready for trials."""

    def __init__(self, grader: Grader) -> None:
        super().__init__()
        assert grader.reference
        self.grader, exercise = grader, grader.exercise
        self.reference = self.enter_context(
            TrialRunner(grader, grader.reference, _REFERENCE_SECONDS)
        )
        self.accepted = [
            self.enter_context(TrialRunner(grader, read_submission(exercise, path)))
            for path in exercise.accepted
        ]

    def pool_for(self, subject: Subject, series: int = 2) -> "InputPool":
        """Work out what is fair for a subject, and draw this many series of inputs."""
        keeps_arguments = self.grader.exercise.settings.keep_arguments
        return InputPool(fair_inputs(subject, self.reference, keeps_arguments), self, series)


class InputPool:
    """The inputs that a new case may have, from the smallest up."""

    def __init__(self, fair: FairInputs, right: RightAnswers, series: int) -> None:
        self.fair, self.subject, self._right = fair, fair.subject, right
        self.size = PROGRAM_PROPERTY_SIZE if self.subject.lines else PROPERTY_SIZE
        self.unsettled: Answers = {}  # ties, and inputs on which the right answers differ
        self.has_rival_answers = False  # an accepted answer differs on an input that is no tie
        self.series = [fair.space.draw(self.size, number) for number in range(series)]
        drawn = [trial for each in self.series for trial in each]
        self.answers = self.settled([*drawn, *fair.refusals(right.reference)])
        self._refuse_chance()

    def settled(self, trials: Sequence[Trial]) -> Answers:
        """Return the reference's answers to the trials, but for those that the task leaves open."""
        reference = self._right.reference
        answers = self.fair.answers(reference, trials)
        open_ones = self.fair.ties(reference, list(answers))
        if not getattr(self.subject.like, "compare", None):
            for accepted in self._right.accepted:
                rivals = {*differences(accepted, answers, {self.subject.name: self.fair.likeness})}
                self.has_rival_answers |= bool(rivals - open_ones)
                open_ones |= rivals
        self.unsettled |= {trial: answers[trial] for trial in answers if trial in open_ones}
        return {trial: answers[trial] for trial in answers if trial not in open_ones}

    def wider(self) -> Iterator[tuple[str, Answers]]:
        """Yield further inputs that break a doubtful fact, with a word for what is new in them."""
        space = self.fair.space
        for label, wider in self.fair.wider():
            dropped = set(space.facts) - set(wider.facts)
            new = [
                trial
                for trial in wider.draw(self.size)
                if not all(fact.holds(trial.arguments, space.shapes) for fact in dropped)
            ]
            answers = self.settled(new)
            # Where equal ranks would be ties, the task may well promise that there are none.
            if not (self.fair.ties_in and any(fact.column is not None for fact in dropped)):
                yield label, answers

    def samples(self, count: int) -> list[Trial]:
        """Return a few inputs of different sizes, to show to the author."""
        trials = [trial for trial, reply in self.answers.items() if reply.kind == "value"]
        places = (int(len(trials) * 0.6 * number / max(count - 1, 1)) for number in range(count))
        return list(dict.fromkeys(trials[place] for place in places)) if trials else []

    def _refuse_chance(self) -> None:
        """Raise an error if a fresh reference, asked in another order, gives other answers."""
        grader, name = self._right.grader, self.subject.name
        assert grader.reference
        some = dict([*self.answers.items()][:: -max(len(self.answers) // 20, 1)])
        with TrialRunner(grader, grader.reference) as again:
            for trial in differences(again, some, {name: self.fair.likeness}):
                raise ExerciseError(
                    f"The reference gives two different answers for {trial}, so nothing can be "
                    "compared with it. Does it use chance, the clock or what earlier calls left?"
                )


def differences(runner: TrialRunner, answers: Answers, likenesses: dict[str, Likeness]) -> Answers:
    """Return a submission's replies where they differ from the reference's."""
    return {
        trial: got
        for trial, got in runner.replies(list(answers)).items()
        if likenesses[trial.function].differs(answers[trial], got)
    }
