"""Drawing all that the outputs show of one student. In `grade class` the workers do it."""

import dataclasses
import zlib
from dataclasses import dataclass

from msgspec.structs import replace

from grader.classroom.marking.final import GradebookRow
from grader.classroom.outputs.pages.feedback import feedback_page
from grader.classroom.outputs.pages.overview import student_entry
from grader.classroom.outputs.results import result_json
from grader.classroom.records import ExerciseInfo
from grader.classroom.storage.reports import unpack_result


@dataclass(frozen=True)
class Drawing:
    """A student's two files, and their part of report.html."""

    json: bytes
    feedback: bytes
    entry: bytes  # compressed, since a whole class's are kept. Empty if there is no result


@dataclass(frozen=True)
class DrawingTask:
    """What it takes to draw one student, in a form that is cheap to send."""

    info: ExerciseInfo
    row: GradebookRow
    packed_result: bytes | None
    class_size: int

    @classmethod
    def of(
        cls, info: ExerciseInfo, row: GradebookRow, packed_result: bytes | None, class_size: int
    ) -> "DrawingTask":
        """Return the task without the roster and the student's files, which nothing here shows."""
        student = dataclasses.replace(row.student, files=[], earlier_files=[])
        bare = replace(info, roster=b"", groups=b"")
        return cls(bare, dataclasses.replace(row, student=student), packed_result, class_size)

    def draw(self) -> Drawing:
        info, row = self.info, self.row
        result = unpack_result(self.packed_result) if self.packed_result else None
        entry = result and student_entry(row, result, result.listings, self.class_size)
        return Drawing(
            json=result_json(info, row, result),
            feedback=feedback_page(info, row, result),
            entry=zlib.compress(entry.encode(), level=1) if entry else b"",
        )
