"""What is written into the --out folder for people and the LMS. Each file is replaced whole."""

import os
import re
import shutil
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from grader.classroom.lms.uploads import UPLOAD_FILES
from grader.classroom.marking.decisions import marks_lock
from grader.classroom.marking.final import GradebookRow
from grader.classroom.outputs.drawing import Drawing
from grader.classroom.outputs.for_lms import uploads
from grader.classroom.outputs.grades_file import grades_csv, is_unedited_old_table
from grader.classroom.outputs.own_files import Content, OwnFiles
from grader.classroom.outputs.pages.feedback import feedback_page
from grader.classroom.outputs.pages.overview import overview
from grader.classroom.outputs.results import result_json
from grader.classroom.records import Student
from grader.classroom.storage.folder import GRADES_FILE, ClassFolder, open_class
from grader.classroom.storage.store import STORE_FILE, Store, open_store
from grader.errors import GraderError
from grader.storage import DRAFT_PREFIX, digest

_PAGES = "report.html", "similar.html"
_FOLDERS = {"results": ".json", "feedback": ".html"}


@dataclass(frozen=True)
class WrittenOutputs:
    """The names of the class-wide files that were written, and notes for the instructor."""

    files: list[str]
    notes: list[str]
    copies: list[str] = field(default_factory=list)  # those of the notes that name a kept file


def write_outputs(folder: ClassFolder) -> WrittenOutputs:
    """Bring every output up to date with the stored reports and the marks. Nothing is run."""
    path = folder.path
    # The store's lock keeps `grade class` out, so the folder is opened anew once that is held.
    with open_store(path / STORE_FILE, folder.info.exercise) as store, open_class(path) as latest:
        output = OutputWriter(path, [row.student for row in latest.rows], store, same_reports=True)
        return output.write_class(latest)


class OutputWriter:
    """The writer of a class folder's outputs. It remembers in the store what it wrote."""

    def __init__(
        self, folder: Path, students: Sequence[Student], store: Store, same_reports: bool = False
    ) -> None:
        """Prepare the folder.

        With `same_reports`, a student's files are drawn again only if their grade changed.
        """
        self.folder, self._store = folder, store
        self.pages = _page_names(students)
        earlier = store.pages()
        self._former = earlier - set(self.pages.values())
        with self._writing():
            self._files = OwnFiles(folder)
            if earlier:
                self._files.upgrade([*UPLOAD_FILES, *_PAGES, *_files_of(earlier)])
        drawn = store.take_drawn()
        self._drawn = drawn if same_reports else {}
        self._entries: dict[str, tuple[str, bytes]] = {}  # by student: what each shows, and it
        store.keep_pages([*self._former, *self.pages.values()])
        with self._writing(), marks_lock(folder):
            for name in _FOLDERS:
                (folder / name).mkdir(exist_ok=True)
            for draft in (*folder.glob(f"{DRAFT_PREFIX}*"), *folder.glob(f"*/{DRAFT_PREFIX}*")):
                (shutil.rmtree if draft.is_dir() else os.unlink)(draft)  # a run was killed

    def write_drawing(self, row: GradebookRow, drawing: Drawing) -> None:
        """Write the files that a worker has drawn, and keep its part of report.html."""
        self._write_student(row, drawing.json, drawing.feedback)
        if drawing.entry:
            self._entries[row.student.key] = digest(row.final, row.notes), drawing.entry

    def _write_student(self, row: GradebookRow, json: bytes, feedback: bytes) -> None:
        self.write(f"results/{row.page}.json", json)
        self.write(f"feedback/{row.page}.html", feedback)
        self._drawn[row.student.key] = digest(row.final)

    def _entry(self, row: GradebookRow) -> str:
        """Return the student's part of report.html, if it has been drawn and still holds."""
        shows, entry = self._entries.pop(row.student.key, ("", b""))
        return zlib.decompress(entry).decode() if shows == digest(row.final, row.notes) else ""

    def write_class(self, graded: ClassFolder) -> WrittenOutputs:
        """Write the class's files, and those of each student that are not up to date yet."""
        info, rows = graded.info, graded.rows
        for row in rows:
            if not self._is_drawn(row):
                result = graded.result(row)
                self._write_student(
                    row, result_json(info, row, result), feedback_page(info, row, result)
                )
        self._store.keep_drawn(self._drawn)
        grades = grades_csv(rows, info.checks)
        with self._writing():
            if is_unedited_old_table(self.folder / GRADES_FILE, grades, self._store.scores()):
                self._files.adopt(GRADES_FILE)
        notes = []
        if graded.departed:
            notes.append(
                "Not in this download, so their marks and extensions are not used: "
                f"{', '.join(graded.departed)}."
            )
        for_lms = uploads(graded, self._feedback)
        files: dict[str, Content] = {
            GRADES_FILE: grades,
            "report.html": overview(graded, self._entry),
        }
        files |= for_lms.files
        self.finish(files, Path(info.roster_path) if info.roster_path else None)
        copies = self.take_notes()
        return WrittenOutputs(list(files), [*copies, *notes, *for_lms.notes], copies)

    def take_notes(self) -> list[str]:
        """Return the notes on the files that were kept aside since the last call."""
        return self._files.take_notes()

    def finish(self, files: Mapping[str, Content], roster: Path | None) -> None:
        """Write the class's own files, and take away what no longer belongs to this class."""
        for name, content in files.items():
            self.write(name, content)
        stale = [name for name in UPLOAD_FILES if name not in files]
        with self._writing():
            for name in (*stale, *_files_of(self._former)):
                if not (roster and (self.folder / name).resolve() == roster.resolve()):
                    self._files.remove(name)
            self._files.tidy()
        self._store.keep_pages(self.pages.values())

    def _is_drawn(self, row: GradebookRow) -> bool:
        paths = [self.folder / name for name in _files_of([row.page])]
        is_current = self._drawn.get(row.student.key) == digest(row.final)
        return is_current and all(path.is_file() for path in paths)

    def _feedback(self, row: GradebookRow) -> bytes:
        return (self.folder / f"feedback/{row.page}.html").read_bytes()

    def write(self, name: str, content: Content) -> None:
        """Write one file of the folder, unless it has this content already."""
        with self._writing():
            self._files.write(name, content)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise GraderError(
                f"Writing to {self.folder} failed: {error.strerror}. "
                "Mend that, and run the command again to resume."
            ) from error


def _files_of(pages: Iterable[str]) -> list[str]:
    return [f"{kind}/{page}{end}" for page in pages for kind, end in _FOLDERS.items()]


def _page_names(students: Sequence[Student]) -> dict[str, str]:
    """Return the stem of each student's files, by their key.

    It is the key itself, unless some file system would refuse that or mistake it for another.
    """
    folded = Counter(student.key.casefold() for student in students)
    names = {}
    for key in (student.key for student in students):
        safe = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]', "_", key).encode()[:200].decode(errors="ignore")
        if re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", safe):  # Windows's devices
            safe = f"_{safe}"
        unique = safe == key and folded[key.casefold()] == 1
        names[key] = key if unique else f"{safe}-{digest(key)[:8]}"
    return names
