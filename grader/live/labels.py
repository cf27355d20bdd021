"""Reading the answers that an instructor labelled, and the threshold that a judge has to meet."""

from typing import Annotated, Any

import yaml
from msgspec import Meta, Struct
from msgspec.structs import replace

from grader.errors import ExerciseError, UsageError
from grader.exercise import Exercise
from grader.exercise.yaml.document import Document
from grader.live.rubric import LABELS_FILE, MAX_CHARACTERS
from grader.text import suggest

MIN_ANSWERS = 15


class LabelledAnswer(Struct, frozen=True):
    """An answer that an instructor labelled PASS or FAIL."""

    label: str
    text: Annotated[str, Meta(pattern=r"\S", max_length=MAX_CHARACTERS)]
    why: str = ""

    @property
    def passes(self) -> bool:
        return self.label.upper() == "PASS"


class LabelledItem(Struct, frozen=True):
    """One entry of labelled_answers.yaml: a rubric item, its answers and its thresholds."""

    item: str
    labelled_by: str
    min_kappa: Annotated[float, Meta(gt=0, le=1)]
    answers: list[Any]  # each becomes a LabelledAnswer
    max_swayed: Annotated[int, Meta(ge=0)] = 0


def read_labels(exercise: Exercise, titles: list[str]) -> list[LabelledItem]:
    """Read labelled_answers.yaml.

    An ExerciseError lists every problem in it. `titles` are those of the rubric items that have a
    criterion.
    """
    path = exercise.hidden_folder / LABELS_FILE
    if not titles:
        raise UsageError(f"{exercise.name} has no rubric item with a `criterion` to calibrate.")
    if not path.is_file():
        raise UsageError(
            f"{exercise.shown(path)} is missing. An instructor labels {MIN_ANSWERS} answers or "
            "more in it: see docs/teach/models.md."
        )
    problems: list[str] = []
    document = Document(path, exercise.shown(path), problems, text_keys=["why"])
    items: list[LabelledItem] = []
    nodes = document.root.value if isinstance(document.root, yaml.SequenceNode) else []
    if not (nodes or problems):
        document.complain(document.root, "expected a list. Start each entry with `- item:`.")
    for node in nodes:
        if (item := document.read(node, LabelledItem)) is None:
            continue
        if item.item not in titles:
            problem = f"no rubric item with a criterion is called `{item.item}`."
            document.complain(node, f"{problem} {suggest(item.item, titles)}", "item")
        elif any(item.item == earlier.item for earlier in items):
            document.complain(node, f"`{item.item}` is given twice. Join the two.", "item")
        listed = [value for key, value in node.value if key.value == "answers"][-1]
        before = len(problems)
        answers = _answers(document, listed)
        if len(problems) == before and (shortage := _shortage(answers)):
            document.complain(node, shortage, "answers")
        items.append(replace(item, answers=answers))
    if problems:
        raise ExerciseError("\n".join(problems))
    return items


def _shortage(answers: list[LabelledAnswer]) -> str | None:
    """Return why these answers can't measure a judge, or None if they can."""
    if len(answers) < MIN_ANSWERS:
        return f"there are {len(answers)} answers. Label at least {MIN_ANSWERS}."
    if len({answer.passes for answer in answers}) < 2:
        return "kappa needs answers of both labels. Add some."
    return None


def _answers(document: Document, listed: yaml.Node) -> list[LabelledAnswer]:
    answers: dict[str, LabelledAnswer] = {}
    for node in listed.value:
        if answer := document.read(node, LabelledAnswer):
            words = " ".join(answer.text.split())
            if answer.label.upper() not in ("PASS", "FAIL"):
                problem = f"the label is `{answer.label}`. Use PASS or FAIL."
                document.complain(node, problem, "label")
            elif words in answers:
                document.complain(node, "this answer is given twice. Remove one.", "text")
            answers[words] = answer
    return list(answers.values())
