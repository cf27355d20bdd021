"""The watch screen: the lesson, the task, the result after each save, and the way on."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import TYPE_CHECKING

from rich.console import Console, RenderableType
from rich.control import Control
from rich.rule import Rule
from rich.segment import Segment, Segments
from rich.text import Text

from grader.course import list_exercises
from grader.exercise import Exercise
from grader.exercise.layout import LESSON
from grader.lessons.lesson import lesson_group
from grader.report.terminal import solution_offer
from grader.student import reader, screen
from grader.student.events import QUIT, KeyPressed, Saved, WatchFailed, listen
from grader.student.hints import take_hint
from grader.student.progress import Standing, is_started, standing, standing_after
from grader.student.submit.links import remembered_link
from grader.student.watched import WatchedExercise
from grader.submission.reading import own_file
from grader.text import printable, read_utf8

if TYPE_CHECKING:
    from grader.student.submit.panel import HandInPanel

_IDLE_SECONDS = 0.2


def watch(first: Exercise, console: Console) -> None:
    """Show the watch screen, starting at this exercise, until the student quits."""
    folders = list_exercises(first.root)
    folders = folders if first.folder in folders else [first.folder]
    # This may have to grade every exercise, so the screen is not blanked yet.
    view = _View(console, folders, folders.index(first.folder))
    with listen(first.folder.parent) as events, console.screen(), suppress(KeyboardInterrupt):
        try:
            view.open(view.index)
            while True:
                try:
                    event = events.get(timeout=_IDLE_SECONDS)
                except Empty:
                    view.idle()
                    continue
                if isinstance(event, WatchFailed):
                    raise OSError(event.reason)
                if event == QUIT:
                    return
                view.handle(event)
        finally:
            view.watched.close()


class _View:
    """The state of the watch screen, which handles each event and draws itself."""

    def __init__(self, console: Console, folders: list[Path], index: int) -> None:
        self.index, self.watched = index, WatchedExercise(folders[index])
        self._console, self._folders, self._size = console, folders, console.size
        self._course = [standing(folder) for folder in folders]
        self._asked_for: Sequence[RenderableType] = []  # hints or a trace, shown above the rest
        self._hand_in: HandInPanel | None = None  # shown in place of the result
        self._scroll = 0
        self._task_only = False
        self._choice: int | None = None  # the exercise under the pointer, while the list is open
        self._reader: reader.LessonReader | None = None  # while the lesson is open
        self._readers: dict[Path, reader.LessonReader] = {}  # of each lesson opened so far
        self._has_link = False  # to a server that takes hand-ins
        self._more = 0  # lines below the screen

    def open(self, index: int) -> None:
        self.watched.close()
        self.index, self.watched = index, WatchedExercise(self._folders[index])
        self._asked_for, self._scroll, self._reader, self._hand_in = [], 0, None, None
        self._has_link = remembered_link(self.watched.folder.parents[1]) is not None
        if self._is_lesson_due():
            self._open_lesson()
        self._draw()  # the task can be read while the first run draws its examples
        self._grade()
        self._task_only = self._course[index].state == "new"
        self._draw()

    def handle(self, event: Saved | KeyPressed) -> None:
        key = event.key if isinstance(event, KeyPressed) else ""
        page = max(1, self._size.height - 8)
        moves = {"up": -1, "down": 1, "page up": -page, "page down": page}
        if key and self._choice is not None:
            self._choose(self._choice + moves.get(key, 0), key)
            return
        if self._reader and self._read(self._reader, key, page):
            self._draw()
            return
        if self._hand_in and key and key not in moves:
            if self._hand_in.is_asking and key == "y":
                self._hand_in.send()
            else:
                self._hand_in = None
        if key in ("n", "p"):
            self.open((self.index + (1 if key == "n" else -1)) % len(self._folders))
            return
        if isinstance(event, Saved):
            if not self._grade():
                return
            self._scroll, self._task_only, self._asked_for, self._reader = 0, False, [], None
            self._hand_in = None
        elif key == "h" and self.watched.exercise:
            self._show(take_hint(self.watched.exercise, self.watched.failing))
        elif key == "s":
            self._show(screen.draw_trace(self.watched.traced()))
        elif key == "u" and self.watched.exercise:
            from grader.student.submit.panel import HandInPanel  # which loads urllib and ssl

            self._show([])
            self._hand_in = HandInPanel(self.watched.exercise)
        elif key == "r":
            self._open_lesson()
        elif key == "l":
            self._open_list()
        elif key == "t":
            self._scroll, self._task_only, self._asked_for = 0, not self._task_only, []
        self._scroll += moves.get(key, 0)
        self._draw()

    def idle(self) -> None:
        has_news = self._hand_in and self._hand_in.follow()
        if self.watched.shrink() or has_news or self._console.size != self._size:
            self._draw()

    def _show(self, asked_for: Sequence[RenderableType]) -> None:
        self._asked_for, self._scroll, self._reader = asked_for, 0, None

    def _lesson_group(self) -> list[Path]:
        return lesson_group(self._folders, self.watched.folder)

    def _is_lesson_due(self) -> bool:
        """Return whether to open the lesson unasked.

        That happens once, and only until one of its exercises is started.
        """
        group = self._lesson_group()
        states = {self._course[self._folders.index(folder)].state for folder in group}
        return states == {"new"} and group[0] not in self._readers

    def _open_lesson(self) -> None:
        if group := self._lesson_group():
            self._reader = self._readers.setdefault(group[0], reader.LessonReader(group[0]))
            self._reader.open()
            self._scroll = 0

    def _read(self, lesson: reader.LessonReader, key: str, page: int) -> bool:
        """Give a key to the lesson, and return whether it was used.

        Going on shows the rest of a long slide first.
        """
        if key in ("enter", "page down") and self._more:
            self._scroll += page
        elif lesson.press(key):
            self._scroll = 0
        elif lesson.is_finished or key in ("t", "r", "escape"):
            self._scroll, self._reader = 0, None
            self._task_only |= key == "t"
        else:
            return False
        return True

    def _open_list(self) -> None:
        self._choice = self.index
        for index, folder in enumerate(self._folders):
            if index != self.index:  # its file may have been edited meanwhile
                self._course[index] = standing(folder)

    def _choose(self, choice: int, key: str) -> None:
        choice = max(0, min(choice, len(self._folders) - 1))
        self._choice = None if key in ("enter", "escape", "l") else choice
        if key == "enter" and choice != self.index:
            self.open(choice)
        else:
            self._draw()

    def _grade(self) -> bool:
        """Grade the files and update the standing. Return whether anything had changed."""
        watched = self.watched
        if not watched.refresh():
            return False
        if not (watched.report and watched.exercise):
            title = self._course[self.index].title
            self._course[self.index] = Standing(watched.folder.name, title, "broken", "")
        elif is_started(watched.exercise):
            self._course[self.index] = standing_after(watched.report)
        else:
            self._course[self.index] = standing(watched.folder)
        return True

    def _draw(self) -> None:
        console = self._console
        width, height = self._size = console.size
        top = screen.render(console, *screen.draw_header(self._course, self.index))
        status = screen.render(console, Rule(style="dim"), *self._status())
        room = max(1, height - len(top) - len(status) - 2)
        if self._choice is None:
            body = self._reader.lines(console) if self._reader else self._body()
            first = self._scroll = max(0, min(self._scroll, len(body) - room))
        else:
            body = screen.render(console, *screen.draw_choices(self._course, self._choice))
            first = max(0, min(self._choice - room // 2, len(body) - room))
        self._more = max(0, len(body) - room - first)
        shown = [*body[first:], *[[]] * room][:room]
        keys = screen.draw_keys(self._keys(), self._caption(), self._more)
        bottom = screen.render(console, *keys)
        lines = [*top, *shown, *status, *bottom]
        # Every cell is written over, since clearing the screen first would make it flicker.
        padded = Segment.set_shape(lines[-height:], width)
        with console:
            console.control(Control.home())
            console.print(Segments(list(screen.segments(console, padded))[:-1]), crop=False)

    def _keys(self) -> dict[str, str]:
        if self._choice is not None:
            return screen.LIST_KEYS
        if self._reader:
            return reader.KEYS
        is_of_use = {"r": bool(self._lesson_group()), "u": self._has_link}
        is_of_use["p"] = not all(is_of_use.values())  # 80 columns have no room for all three
        return {key: use for key, use in screen.KEYS.items() if is_of_use.get(key, True)}

    def _caption(self) -> str:
        if self._reader:
            return f"From {os.path.relpath(self._reader.folder / LESSON)}"
        watched = self.watched
        if watched.exercise and (offer := solution_offer(watched.exercise, watched.report)):
            return offer
        if self._has_link and watched.report and watched.report.passed and not self._hand_in:
            return "Saving does not hand in. Press u for that."
        path = own_file(watched.exercise) if watched.exercise else watched.folder
        return f"Edit {os.path.relpath(path)}"

    def _status(self) -> list[RenderableType]:
        if self._choice is not None:
            return [Text("Choose an exercise.")]
        if self._reader:
            return [self._reader.status()]
        if report := (self._hand_in and self._hand_in.report) or self.watched.report:
            is_last = self.index + 1 == len(self._folders)
            return list(screen.draw_status(report, self.watched.runs, is_last))
        return [
            Text("Nothing was graded. Mend this, then save." if self.watched.runs else "Grading…")
        ]

    def _body(self) -> screen.Lines:
        console, watched = self._console, self.watched
        parts: list[RenderableType] = [*self._asked_for]
        if self._hand_in:
            parts += self._hand_in.draw()
        elif watched.problem:
            parts.append(Text(printable(watched.problem), "red"))
        elif watched.report and not self._task_only:
            parts += screen.draw_result(watched.report)
        lines = screen.render(console, *parts, Text(), Rule("Task", style="dim")) if parts else []
        readme = watched.folder / "README.md"
        task = read_utf8(readme, "replace") if readme.is_file() else ""
        lines += screen.markdown_lines(console, task, console.width)
        return lines if not lines or any(s.text.strip() for s in lines[0]) else lines[1:]
