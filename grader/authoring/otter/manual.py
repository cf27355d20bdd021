"""The questions that a person marks, as rubric items."""

import re
from typing import Any

from grader.authoring.importing.cells import JsonCell, text_of
from grader.authoring.importing.output import ManualQuestion
from grader.authoring.otter.stub import ANSWER_PROMPT

_BEGIN, _END = (rf"<!--\s*{word} QUESTION\s*-->" for word in ("BEGIN", "END"))
_PART = re.compile(rf"{_BEGIN}(.*?)(?={_BEGIN}|{_END}|\Z)", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_POINTS = re.compile(
    r"^(?:_Points:_|points:) *(\d+(?:\.\d+)?)|[(\[](\d+(?:\.\d+)?) *(?:points?|pts?)\.?[)\]]",
    re.IGNORECASE | re.MULTILINE,
)
_FEWEST_WORDS = 6
_CRITERION_LENGTH = 600


def manual_questions(
    cells: list[JsonCell], settings: list[dict[str, Any] | None], notes: list[str]
) -> list[ManualQuestion]:
    """Return a question for each part of the stub that otter's question marks enclose.

    `settings` has an entry for each part if the notebook is an instructor's.
    """
    markdown = "\n\n".join(text_of(cell) for cell in cells if cell["cell_type"] == "markdown")
    parts = _PART.findall(markdown)
    prompts = [_prompt(part) for part in parts]
    known = settings if len(settings) == len(parts) else [{}] * len(parts)
    questions, assumed = list[ManualQuestion](), list[str]()
    for index, (part, given) in enumerate(zip(parts, known, strict=True)):
        if given is None:
            continue  # it is only marked to be in otter's PDF
        name = str(given.get("name") or _name(part, prompts[index]) or f"Written {index + 1}")
        if any(earlier.name == name for earlier in questions):
            name = f"{name} ({index + 1})"
        words = _own_words(prompts[index], prompts[:index] + prompts[index + 1 :])
        if words is None:
            notes.append(f"{name} is left out: it has no prompt of its own to find its answer by.")
            continue
        points = given.get("points", _stated_points(part))
        if not isinstance(points, int | float) or not 0 <= points < 1e9:
            assumed.append(name)
            points = 1
        criterion = f"It answers: {prompts[index][:_CRITERION_LENGTH]}"
        questions.append(ManualQuestion(name, points, criterion, words))
    if assumed:
        notes.append(f"No points are stated for {', '.join(assumed)}. rubric.py gives each 1.")
    return questions


def _prompt(part: str) -> str:
    """Return the part's text up to where the student writes."""
    before_answer = re.split(rf"{re.escape(ANSWER_PROMPT)}|[*_]Write your answer here", part)[0]
    return " ".join(_COMMENT.sub("", before_answer).split())


def _name(part: str, prompt: str) -> str | None:
    found = re.search(r"^name: *(\S+)", part, re.MULTILINE)
    found = found or re.match(r"\W*(Question \w+(?:\.\w+)*)", prompt)
    return found[1] if found else None


def _stated_points(part: str) -> float | None:
    if not (found := _POINTS.search(part)):
        return None
    points = float(found[1] or found[2])
    return int(points) if points.is_integer() else points


def _own_words(prompt: str, others: list[str]) -> str | None:
    """Return the prompt's first few words, with as many more as tell it from the others."""
    words = prompt.split()
    for length in range(min(_FEWEST_WORDS, len(words)) or 1, len(words) + 1):
        start = " ".join(words[:length])
        if not any(start in other for other in others):
            return start
    return None
