"""Grading on this machine: the one place where the engine meets its launchers."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from grader.checks.context import RubricJudge
from grader.course import load_exercise
from grader.engine.cache import Cache
from grader.engine.checker import ENTRY
from grader.engine.explain import ExplainOptions
from grader.engine.grader import Grader
from grader.engine.scoring import ScoreOptions
from grader.errors import MachineError, UsageError, how_to_install
from grader.exercise import Exercise, layout
from grader.exercise.copies import is_handed_out
from grader.report import Report
from grader.sandbox.launchers import WASM, Sandbox
from grader.sandbox.launchers.native.checkers import NativeCheckers
from grader.sandbox.launchers.native.children import ForkLauncher, SubprocessLauncher
from grader.sandbox.launchers.native.policy import Policy, choose_policy
from grader.submission.reading import read_submission

_USUAL = ScoreOptions()


def in_a_hurry() -> ScoreOptions:
    """Return the options for one file that somebody is waiting for."""
    return ScoreOptions(on_two_cores=(os.cpu_count() or 1) > 1)


def grade(
    exercise_path: str | Path, file_path: str | Path | None = None, *, reveal: bool = False
) -> Report:
    """Grade a file, by default the exercise's stub. Hidden detail is removed unless `reveal`.

    Raises a GradeError where the exercise, the machine or the arguments are at fault.
    """
    return grade_file(load_exercise(exercise_path), file_path, reveal)


def grade_file(
    exercise: Exercise,
    file_path: str | Path | None,
    reveal: bool,
    judge: RubricJudge | None = None,
    trace: bool = False,
    scoring: ScoreOptions = _USUAL,
) -> Report:
    """Grade a file of an exercise that has been loaded."""
    submission = read_submission(exercise, file_path)
    explaining = ExplainOptions(hidden_too=reveal, trace=trace)
    with grader_for_file(exercise, file_path, judge) as grader:
        grading = grader.grade(submission, scoring, explaining)
    return grading.revealed if reveal else grading.report


@contextmanager
def grader_for_file(
    exercise: Exercise, file_path: str | Path | None, judge: RubricJudge | None
) -> Iterator[Grader]:
    """Open a grader that is warmed up, and keeps the file's neighbours from the student's code."""
    policy = policy_for(exercise, nearby=[Path(file_path).parent] if file_path else [])
    is_chosen = bool(os.environ.get("GRADE_LAUNCHER"))
    is_guarded = not is_chosen and file_path and _is_someone_elses(exercise, Path(file_path))
    launcher = confining_launcher(policy) if is_guarded else None
    with open_grader(exercise, policy, judge=judge, launcher=launcher) as grader:
        grader.warm_up()
        yield grader


def _is_someone_elses(exercise: Exercise, file: Path) -> bool:
    """Return whether an instructor is grading a file that is no part of the exercise."""
    own_folders = {exercise.folder.resolve(), exercise.solutions_folder.resolve()}
    return not is_handed_out(exercise) and own_folders.isdisjoint(file.resolve().parents)


def confining_launcher(policy: Policy) -> str | None:
    """Return "wasm" where only that can confine students, or else None for the usual launcher."""
    if policy.landlock or policy.user is not None:
        return None
    from grader.sandbox.launchers import wasm

    return WASM if wasm.is_installed() else None


def policy_for(
    exercise: Exercise, secrets: Iterable[Path] = (), nearby: Iterable[Path] = ()
) -> Policy:
    """Return a confinement that hides the course, the cache, `secrets` and `nearby`."""
    return choose_policy([*layout.secrets(exercise), *secrets], [exercise.root, *nearby])


@contextmanager
def open_grader(
    exercise: Exercise,
    policy: Policy | None = None,
    *,
    judge: RubricJudge | None = None,
    cache: Cache | None = None,
    launcher: str | None = None,
) -> Iterator[Grader]:
    """Open a grader with a sandbox of its own. A native one starts processes only as needed.

    Raises NotRun if the launcher is WebAssembly's, and the exercise can't be graded there.
    """
    policy = policy or policy_for(exercise)
    with closing(open_sandbox(policy, launcher)) as sandbox:
        new_grader = partial(Grader, sandbox=sandbox, judge=judge, cache=cache)
        if exercise.settings.data:
            from grader.engine.trials.secret_data import with_secret_data

            graded = with_secret_data(exercise, new_grader)
        else:
            graded = exercise
        with closing(new_grader(graded)) as grader:
            if WASM in sandbox.children.protections:
                from grader.engine.trials.fitness import refuse_unfit

                refuse_unfit(grader, lambda: open_grader(exercise, policy, launcher="native"))
            yield grader


def open_sandbox(policy: Policy, launcher: str | None = None) -> Sandbox:
    """Open the `native`, `subprocess` or `wasm` launcher. By default GRADE_LAUNCHER names it."""
    # A slip such as cmd.exe's trailing space would leave a stranger's code unconfined.
    asked = os.environ.get("GRADE_LAUNCHER", "").strip().lower()
    forks = hasattr(os, "fork") and "subprocess" not in (launcher, asked)
    checkers = NativeCheckers(policy, ENTRY, forks)
    try:
        if (launcher or asked) == WASM:
            return _wasm_sandbox(policy, checkers)
        children = ForkLauncher(policy) if forks else SubprocessLauncher(policy)
    except OSError as error:
        raise MachineError(f"The sandbox could not start: {error}") from error
    return Sandbox(children, checkers)


def _wasm_sandbox(policy: Policy, checkers: NativeCheckers) -> Sandbox:
    from grader.sandbox.launchers import wasm

    if not wasm.is_installed():
        raise UsageError(f"GRADE_LAUNCHER=wasm needs wasmtime. {how_to_install(WASM)}")
    from grader.sandbox.launchers.wasm.launcher import WasmLauncher

    children = WasmLauncher(policy)
    return Sandbox(children, checkers, children.missing_features)
