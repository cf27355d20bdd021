"""No LMS: a file or folder named after each student, and a list with a "student" column."""

from collections.abc import Iterator
from posixpath import splitext

from grader.classroom.lms.systems.base import Lms
from grader.classroom.student import Student
from grader.submission.files import File


class Plain(Lms):
    id_titles = ("student",)

    def students(self, files: list[File]) -> Iterator[Student]:
        for file in files:
            top, *inside = file.parts
            if inside:
                yield Student(key=top, files=[file.at(*inside)])
            else:
                yield Student(key=splitext(top)[0], files=[file])

    def is_its_header(self, titles: set[str]) -> bool:
        return "student" in titles
