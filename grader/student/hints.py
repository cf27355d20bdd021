"""An exercise's hints, given one more at a time."""

from collections.abc import Iterator
from contextlib import suppress

from rich.text import Text

from grader.course.exercise import Exercise
from grader.storage import cache_folder, digest, write_whole
from grader.text import printable


def take_hint(exercise: Exercise) -> int:
    """Count one more hint as taken, and return how many the student has now asked for."""
    path = cache_folder() / f"hints-{digest(str(exercise.folder))}"
    taken = 1
    with suppress(OSError, ValueError):
        taken += int(path.read_bytes())
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_whole(path, b"%d" % taken)
    return taken


def draw_hints(exercise: Exercise, taken: int) -> Iterator[Text]:
    """The hints that were taken, and a line if more were asked for than there are."""
    hints = exercise.hints
    for number, hint in enumerate(hints[:taken], 1):
        label = f"Hint {number} of {len(hints)}  "
        yield Text.assemble((label, "bold cyan"), printable(hint.strip()))
    if taken > len(hints):
        yield Text("There are no more hints." if hints else "This exercise has no hints.", "dim")
