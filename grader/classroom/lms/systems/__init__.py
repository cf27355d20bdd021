"""Every LMS, each in a file of its own. To add one, subclass `base.Lms` and list it here."""

from grader.classroom.lms.systems.base import Lms, Plain
from grader.classroom.lms.systems.blackboard import Blackboard
from grader.classroom.lms.systems.brightspace import Brightspace
from grader.classroom.lms.systems.canvas import Canvas
from grader.classroom.lms.systems.github import GitHub
from grader.classroom.lms.systems.gradescope import Gradescope
from grader.classroom.lms.systems.moodle import Moodle

PLAIN = Plain()

# The first to recognise a download or a roster wins, so the order matters: GitHub's roster may have
# Moodle's "identifier", and both it and Brightspace's have Blackboard's "username".
_IN_ORDER = (
    GitHub(),
    Moodle(),
    Brightspace(),
    Blackboard(),
    Canvas(),
    Gradescope(),
    PLAIN,
)
SYSTEMS: dict[str, Lms] = {lms.name: lms for lms in _IN_ORDER}
