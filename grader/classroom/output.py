"""The --out folder. Every file in it is replaced whole."""

import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.classroom.gradebook import GradebookRow
from grader.classroom.lms_import import CANVAS_FILE, MOODLE_FILE
from grader.classroom.lms_layouts import Student
from grader.classroom.messages import Graded
from grader.classroom.store import Store
from grader.course.exercise import Exercise
from grader.errors import GraderError
from grader.report.html import feedback_page
from grader.report.json import error_json
from grader.storage import digest, write_whole

Content = bytes | Iterable[bytes]

_FOLDERS = {"results": ".json", "feedback": ".html"}
_FAULT = "Your work could not be graded. That is no fault of yours, and it is not a zero."


class Output:
    def __init__(
        self, folder: Path, exercise: Exercise, students: list[Student], store: Store
    ) -> None:
        self.folder, self._exercise, self._store = folder, exercise, store
        self.pages = _page_names(students)
        self._former = store.pages() - set(self.pages.values())
        store.keep_pages([*self._former, *self.pages.values()])
        with self._writing():
            for name in _FOLDERS:
                (folder / name).mkdir(exist_ok=True)
            for draft in (*folder.glob(".writing-*"), *folder.glob("*/.writing-*")):
                shutil.rmtree(draft)  # left by a run that was killed

    def write_student(self, row: GradebookRow, graded: Graded) -> None:
        # The words of an exercise's or the grader's error may quote a hidden check.
        note = row.note if row.status == "needs_review" else _FAULT
        document = graded.json or error_json(row.status, note.splitlines(), self._exercise.name)
        who = row.student.name or row.student.key
        page = feedback_page(self._exercise.title, who, row.file, graded.feedback, note)
        self._write(f"results/{row.page}.json", f"{document}\n".encode())
        self._write(f"feedback/{row.page}.html", page)

    def finish(self, files: Mapping[str, Content], roster: Path | None) -> None:
        """Write the class's own files, and take away what no longer belongs to this class."""
        for name, content in files.items():
            self._write(name, content)
        stale = [name for name in (CANVAS_FILE, MOODLE_FILE) if name not in files]
        stale += [f"{kind}/{page}{end}" for page in self._former for kind, end in _FOLDERS.items()]
        for path in (self.folder / name for name in stale):
            if not (roster and path.resolve() == roster.resolve()):
                path.unlink(missing_ok=True)
        self._store.keep_pages(self.pages.values())

    def _write(self, name: str, content: Content) -> None:
        with suppress(OSError):
            if isinstance(content, bytes) and (self.folder / name).read_bytes() == content:
                return
        with self._writing():
            write_whole(self.folder / name, content)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise GraderError(
                f"Writing to {self.folder} failed: {error.strerror}. "
                "Mend that, and run the command again to resume."
            ) from error


def _page_names(students: list[Student]) -> dict[str, str]:
    """The student's key, unless some file system would refuse it or mistake it for another."""
    folded = Counter(student.key.casefold() for student in students)
    names = {}
    for key in (student.key for student in students):
        safe = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]', "_", key).encode()[:200].decode(errors="ignore")
        unique = safe == key and folded[key.casefold()] == 1
        names[key] = key if unique else f"{safe}-{digest(key)[:8]}"
    return names
