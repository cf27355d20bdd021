"""The instructor's choices, which `grade gradescope` leaves in the zip for the runner."""

from msgspec import Struct

from grader.report.gradescope import ShowHidden

OPTIONS_FILE = "options.json"


class Options(Struct, frozen=True, kw_only=True):
    """When hidden checks show, and how many uploads of each student are graded."""

    show_hidden: ShowHidden = "after-published"
    tries: int | None = None
