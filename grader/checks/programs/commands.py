"""How an exercise's program is started."""

from grader.course.exercise import Exercise
from grader.course.runs import Run, package_to_run
from grader.sandbox.dialogue import Command


def bare_command(exercise: Exercise) -> Command:
    """With no arguments and no input."""
    if package := package_to_run(exercise):
        return Command(f"{package}/__main__.py", module=package)
    return Command(exercise.stub.name)


def run_command(exercise: Exercise, run: Run) -> Command:
    files = {name: text.encode(errors="replace") for name, text in run.files.items()}
    stdin = run.typed.encode(errors="replace")
    return bare_command(exercise)._replace(args=run.args, stdin=stdin, files=files)
