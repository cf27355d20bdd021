"""One file for each LMS. To add one, subclass `base.Lms` and list it in `table`."""

from grader.classroom.lms.systems.base import Lms, Plain
from grader.classroom.lms.systems.blackboard import Blackboard
from grader.classroom.lms.systems.brightspace import Brightspace
from grader.classroom.lms.systems.canvas import Canvas
from grader.classroom.lms.systems.github import GitHubClassroom
from grader.classroom.lms.systems.gradescope import Gradescope
from grader.classroom.lms.systems.moodle import Moodle

PLAIN = Plain()

# The first that knows a download or a roster has it. GitHub's roster has Moodle's "identifier",
# and Brightspace's has Blackboard's "username".
_IN_ORDER = (
    GitHubClassroom(),
    Moodle(),
    Brightspace(),
    Blackboard(),
    Canvas(),
    Gradescope(),
    PLAIN,
)
SYSTEMS: dict[str, Lms] = {lms.name: lms for lms in _IN_ORDER}
