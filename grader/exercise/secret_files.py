"""The files in an exercise's public folder that only its hidden checks or its solutions name."""

import re
from collections.abc import Iterable
from pathlib import Path

from grader.exercise import Exercise, layout
from grader.exercise.copies import is_handed_out
from grader.exercise.mentions import Mention, mentions, text_in

_CODE, _PROSE = (".py", ".ipynb", ".yaml"), (".md",)
_COMMENT = re.compile(r"""(?:^|\s)#[^"'\n]*$|^\s*#.*""", re.MULTILINE)


def secret_files(exercise: Exercise, other_secrets: Iterable[Path] = ()) -> dict[str, Mention]:
    """Return those files, by their paths in the exercise, each with how closely it is named.

    `other_secrets` are further secret files that may name them. A file under `data` that the
    reference names is the task's own, since a right answer reads it.
    """
    if is_handed_out(exercise):
        return {}
    files = {
        name: path
        for name, path in layout.authors_files(exercise, hidden=False).items()
        if not (layout.is_authors_module(name) or name.split("/")[0] in exercise.packages)
    }
    if not files:
        return {}
    from grader.exercise.gradescope.splitting import split_files

    split = split_files(exercise)
    files = {name: path for name, path in files.items() if name not in split}
    solutions = code_in(layout.course_files(exercise.solutions_folder))
    hidden = code_in([*layout.course_files(exercise.hidden_folder), *other_secrets])
    hidden += [each.secret for each in split.values()]
    by_secrets = mentions([*hidden, *solutions], files)
    suspects = {name: path for name, path in files.items() if by_secrets[name]}
    if not suspects:
        return {}
    cut = {exercise.folder / name: each.public for name, each in split.items()}
    by_public = mentions(_public_texts(exercise, {*suspects.values()}, cut), suspects)
    by_answers = mentions(code_in(_right_answers(exercise)), files)
    return {
        name: by_secrets[name]
        for name in suspects
        if _is_closer(by_secrets[name], by_public[name])
        and (name not in exercise.data or _is_closer(by_secrets[name], by_answers[name]))
        and not _is_task_data(exercise, name)
    }


def _is_closer(secret: Mention, public: Mention) -> bool:
    """Return whether only the secret side uses a file. Naming its folder alone is no use of it."""
    return public is Mention.NONE or (public is Mention.FOLDER and secret is Mention.FILE)


def _is_task_data(exercise: Exercise, name: str) -> bool:
    """Return whether a file is the exercise's only data, with no reference to say who reads it."""
    return not exercise.reference and list(exercise.data) == [name]


def _right_answers(exercise: Exercise) -> list[Path]:
    mistakes = exercise.solutions_folder / "mistakes"
    paths = layout.course_files(exercise.solutions_folder)
    return [path for path in paths if not path.is_relative_to(mistakes)]


def code_in(paths: Iterable[Path]) -> list[str]:
    """Return the text of each file of code. A comment that names a file makes no use of it."""
    return [_COMMENT.sub("", text_in(path)) for path in paths if path.suffix in _CODE]


def _public_texts(exercise: Exercise, suspects: set[Path], cut: dict[Path, bytes]) -> list[str]:
    """Return all that students can read and that may name a file, but not the list under `data`.

    `cut` has what is left of each file that hidden tests are cut out of.
    """
    paths = [*layout.course_files(exercise.folder), *exercise.folder.parent.glob("*.md")]
    left_out = {*suspects, *cut, exercise.folder / "exercise.yaml"}
    parts = [content.decode(errors="replace") for content in cut.values()]
    readable = [path for path in paths if path.suffix in (*_CODE, *_PROSE) and path not in left_out]
    return [*map(text_in, readable), *parts, *(hint.text for hint in exercise.hints)]
