"""Reading a quiz: the public questions, and the key that lies with the hidden tests."""

from pathlib import Path
from typing import Annotated, TypeVar

import yaml
from msgspec import Meta, Struct

from grader.errors import ExerciseError
from grader.exercise import Amount, Exercise
from grader.exercise.yaml.document import Document
from grader.exercise.yaml.loader import TAG

QUIZ = "quiz.yaml"
ANSWERS = "ANSWERS"  # in the student's file: a dict from each question's number to a letter

Letter = Annotated[str, Meta(pattern=r"^[a-z]$")]
Words = Annotated[str, Meta(min_length=1)]


class QuizQuestion(Struct, frozen=True):
    """One item of the public quiz.yaml"""

    number: int
    text: Words
    options: Annotated[dict[Letter, Words], Meta(min_length=2)]
    points: Amount = 1
    question: str | None = None  # the larger question that it is a part of
    extra: bool = False

    @property
    def name(self) -> str:
        return f"Question {self.number}"


class Key(Struct, frozen=True):
    """One item of the hidden quiz.yaml"""

    number: int
    answer: Letter
    explanations: dict[Letter, Words]  # why each option is right or wrong


Item = TypeVar("Item", QuizQuestion, Key)


def read_questions(exercise: Exercise) -> list[QuizQuestion]:
    """Return the questions in the author's order. An exercise without a quiz has none."""
    return list(_read_items(exercise, exercise.folder / QUIZ, QuizQuestion).values())


def read_keys(exercise: Exercise) -> dict[int, Key]:
    """Return the answers, by the question's number. An ordinary students' copy has none."""
    path = exercise.hidden_folder / QUIZ
    if exercise.is_students_copy or exercise.lacks_hidden_checks:
        return {}
    keys = _read_items(exercise, path, Key)
    questions = {question.number: question for question in read_questions(exercise)}
    misfits = [_misfit(n, questions.get(n), keys.get(n)) for n in questions | keys]
    if problems := [f"{exercise.shown(path)}: {misfit}" for misfit in misfits if misfit]:
        raise ExerciseError("\n".join(problems))
    return keys


def _misfit(number: int, question: QuizQuestion | None, key: Key | None) -> str | None:
    if question is None:
        return f"the exercise's own {QUIZ} has no question {number}. Add it, or remove its answer."
    if key is None:
        return f"question {number} has no answer. Add `number`, `answer` and `explanations`."
    letters = ", ".join(question.options)
    if key.answer not in question.options:
        return f"the answer to question {number} is `{key.answer}`. Use one of: {letters}."
    if set(key.explanations) != set(question.options):
        return f"question {number} needs one explanation for each of its options: {letters}."
    return None


def _read_items(exercise: Exercise, path: Path, kind: type[Item]) -> dict[int, Item]:
    if not exercise.settings.quiz or (kind is Key and not path.is_file()):
        return {}
    if not path.is_file():
        raise ExerciseError(f"{exercise.shown(path)} is missing, though exercise.yaml has `quiz`.")
    problems: list[str] = []
    items: dict[int, Item] = {}
    document = Document(path, exercise.shown(path), problems, text_keys=["question"])
    nodes = document.root.value if isinstance(document.root, yaml.SequenceNode) else []
    if not nodes and not problems:
        document.complain(document.root, "expected a list. Start each question with `- number:`.")
    for node in nodes:
        _take_as_typed(node)
        if item := document.read(node, kind):
            if item.number in items:
                document.complain(node, f"there is a question {item.number} already. Renumber it.")
            items[item.number] = item
    if problems:
        raise ExerciseError("\n".join(problems))
    return items


def _take_as_typed(item: yaml.Node) -> None:
    """Keep an option such as `0.50`, `True` or `null` as text. YAML would make it a value."""
    fields = item.value if isinstance(item, yaml.MappingNode) else []
    mappings = [value for _, value in fields if isinstance(value, yaml.MappingNode)]
    for mapping in mappings:
        for _, words in mapping.value:
            if isinstance(words, yaml.ScalarNode):
                words.tag = TAG + "str"
