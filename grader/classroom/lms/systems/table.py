"""Every LMS, by name."""

from grader.classroom.lms.systems.base import Lms
from grader.classroom.lms.systems.blackboard import Blackboard
from grader.classroom.lms.systems.brightspace import Brightspace
from grader.classroom.lms.systems.canvas import Canvas
from grader.classroom.lms.systems.github import GitHubClassroom
from grader.classroom.lms.systems.gradescope import Gradescope
from grader.classroom.lms.systems.moodle import Moodle
from grader.classroom.lms.systems.plain import Plain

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
