"""Where each of a course's files is shown on the site."""

from pathlib import Path
from urllib.parse import quote

from grader.exercise import Exercise
from grader.exercise.layout import LESSON, course_files, declared_files

CONTENTS = "#/"
README = "README.md"


def address(kind: str, name: str) -> str:
    return f"#/{kind}/{quote(name, safe='')}"


def addresses(root: Path, exercises: list[Exercise]) -> dict[Path, str]:
    """A file without a page of its own leads to its exercise. Only `exercises/` can be reached."""
    top = root / "exercises"
    found = {top: CONTENTS, top / README: CONTENTS}
    for exercise in exercises:
        paths = [exercise.folder, *course_files(exercise.folder)]
        found |= dict.fromkeys(paths, address("exercise", exercise.name))
        if (exercise.folder / LESSON).is_file():
            found[exercise.folder / LESSON] = address("lesson", exercise.name)
    for path in further_pages(root, exercises):
        found[path] = address("page", path.relative_to(top).as_posix())
    return found


def further_pages(root: Path, exercises: list[Exercise]) -> list[Path]:
    """The Markdown files that are no task, lesson, data or student's work."""
    top = root / "exercises"
    taken = {top / README}
    for exercise in exercises:
        names = README, LESSON, *declared_files(exercise), *exercise.data
        taken |= {exercise.folder / name for name in names}
    return [path for path in course_files(top) if path.suffix == ".md" and path not in taken]
