"""A quiz: one visible check of the answers' form, and a hidden check for each question."""

from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from msgspec.structs import replace

from grader.checks import Check, CheckOptions
from grader.checks.context import CheckContext
from grader.checks.evidence import failure, passed, students_error
from grader.checks.kind import Checker, CheckKind, CheckTools
from grader.checks.outcome import Outcome
from grader.checks.quiz.questions import ANSWERS, QUIZ, Key, QuizQuestion, read_keys, read_questions
from grader.exercise import Exercise
from grader.sandbox.faults import Fault
from grader.sandbox.session import Session
from grader.storage import digest
from grader.text import printable
from grader.values.show import show


class Quiz(CheckKind):
    """A quiz runs in the engine, which only reads the student's ANSWERS."""

    name = "quiz"
    heading = "Quiz"
    explains_passes = True

    def files(self, exercise: Exercise, hidden: bool) -> list[Path]:
        path = exercise.checks_folder(hidden) / QUIZ
        return [path] if exercise.settings.quiz and (path.is_file() or not hidden) else []

    def collect(self, exercise: Exercise, hidden: bool, checker: Checker) -> Iterator[Check]:
        # The keys are read for the visible check too: a quiz without them would pass any answers.
        questions, keys = read_questions(exercise), read_keys(exercise)
        if hidden:
            for question in questions:
                options = CheckOptions(
                    question.points, question=question.question or None, extra=question.extra
                )
                yield self._check(question.name, hidden, options, keys[question.number])
        else:
            yield self._check(_form_title(questions), hidden, CheckOptions(points=0), questions)

    def run(self, check: Check, tools: CheckTools) -> Outcome:
        with tools.context.session() as session:
            try:
                answers = session.look_up(ANSWERS)
                if check.hidden:
                    return _mark(session, check.spec, answers)
                return _check_form(tools.context, session, check.spec, answers)
            except (Exception, SystemExit, Fault) as error:
                if blamed := students_error(tools.context, session, error):
                    return blamed
                raise

    def _check(
        self, name: str, hidden: bool, options: CheckOptions, spec: Key | list[QuizQuestion]
    ) -> Check:
        return Check(
            id=name,
            name=name,
            kind=self.name,
            hidden=hidden,
            options=options,
            spec=spec,
            content=digest(spec),
            runs_authors_code=False,
        )


def _form_title(questions: list[QuizQuestion]) -> str:
    letters = "".join(questions[0].options)
    are_alike = all("".join(question.options) == letters for question in questions)
    if are_alike and ascii_lowercase.startswith(letters):
        return f"Each question has one letter from a to {letters[-1]}"
    return "Each question has the letter of one of its options"


def _check_form(
    context: CheckContext, session: Session, questions: list[QuizQuestion], answers: Any
) -> Outcome:
    """Check that each question has a letter, and else ask the first that is still open."""
    if not isinstance(answers, dict):
        message = f"{ANSWERS} should be a dict from each question's number to a letter."
        return failure(context, session, "failed", message, steps=[])
    for question in questions:
        if _letter(answers, question.number) not in question.options:
            given = show(answers.get(question.number), 30)
            lines = [
                f"{ANSWERS}[{question.number}] is {given}. Put one of these letters there.",
                question.text.strip(),
                *(f"{letter}. {text.strip()}" for letter, text in question.options.items()),
            ]
            outcome = failure(context, session, "failed", "", steps=[])
            return replace(outcome, message=printable("\n".join(lines)))  # at any length
    return passed(session)


def _mark(session: Session, key: Key, answers: Any) -> Outcome:
    """Mark one answer. A wrong one is explained without the right letter, for a second try."""
    letter = _letter(answers, key.number)
    if letter not in key.explanations:
        message = "There is no answer to mark yet."
        return replace(passed(session), verdict="failed", message=message, signature="unanswered")
    is_right = letter == key.answer
    message = f"{letter} is {'right' if is_right else 'wrong'}. {key.explanations[letter].strip()}"
    outcome = replace(passed(session), message=printable(message))
    return outcome if is_right else replace(outcome, verdict="failed", signature=letter)


def _letter(answers: Any, number: int) -> str:
    given = answers.get(number) if isinstance(answers, dict) else None
    return given.strip().lower() if isinstance(given, str) else ""
