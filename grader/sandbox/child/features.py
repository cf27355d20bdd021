"""The one list of the features that every child has. The responder names none of them.

A confined child can't import our modules, so they are all imported here, beforehand. A feature
that is too heavy for that, as students' tests are, names its modules in `StudentCode.own_modules`.
"""

from grader.sandbox import protocol
from grader.sandbox.child import doctests, modules, patch_sync
from grader.sandbox.child.notebook import handlers as notebook
from grader.sandbox.child.notebook import questions
from grader.sandbox.child.notebook.plots import SCREEN
from grader.sandbox.child.programs import running as programs
from grader.sandbox.child.rules import handlers as rules

# Importing a module registers its handlers.
WITH_HANDLERS = doctests, modules, notebook, patch_sync, programs, rules

PREPARATIONS = {protocol.PreparePlots: SCREEN.prepare}  # requests that come before a Load
BEFORE_LOAD = (notebook.stand_in_for_otter,)
BEFORE_CHECK = patch_sync.undo_all, questions.leave
AROUND_LATE_LOAD = patch_sync.suspended  # so that it goes as it would have before the check began
