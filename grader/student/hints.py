"""An exercise's hints, given one more at a time, starting with the function that fails."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from rich.text import Text

from grader.engine.explain.hints import hint_order
from grader.exercise import Exercise, Hint
from grader.storage import data_folder, digest, move_data_out_of_cache, write_whole
from grader.text import printable


def take_hint(exercise: Exercise, failing: list[str]) -> list[Text]:
    """Record the next hint as taken, and draw it below those that lead up to it.

    `failing` has the failing functions, in the order in which to mend them.
    """
    hints = exercise.hints
    order = hint_order(hints, failing)
    move_data_out_of_cache()
    path = data_folder() / f"hints-{digest(str(exercise.folder))}"
    taken = _read_taken(path, len(hints))
    for shown, index in enumerate(order, 1):
        if index not in taken:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(path, msgspec.json.encode([*taken, index]))
            return list(_draw(hints, order[:shown]))
    ending = "There are no more hints." if hints else "This exercise has no hints."
    return [*_draw(hints, order), Text(ending, "dim")]


def _read_taken(path: Path, total: int) -> list[int]:
    """Return the hints taken so far, by their places in exercise.yaml.

    Version 1 stored only how many, from the top.
    """
    with suppress(OSError, msgspec.DecodeError):
        stored: int | list[int] = msgspec.json.decode(path.read_bytes(), type=int | list[int])
        return list(range(min(stored, total))) if isinstance(stored, int) else stored
    return []


def _draw(hints: tuple[Hint, ...], indexes: list[int]) -> Iterator[Text]:
    for number, index in enumerate(indexes, 1):
        hint = hints[index]
        subject = f" ({', '.join(hint.functions)})" if hint.functions else ""
        label = f"Hint {number} of {len(hints)}{subject}  "
        yield Text.assemble((label, "bold cyan"), printable(hint.text.strip()))
