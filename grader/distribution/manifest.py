"""What a students' copy is told of the secrets that it lacks: its `.release.json`."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from grader.checks import Check
from grader.checks.student_tests.interface import hashed_interface
from grader.engine.grader import Grader
from grader.errors import UsageError
from grader.exercise import Definitions, Exercise, KnownMistake, ProbeHash, Release, several
from grader.exercise.gradescope.splitting import split_files
from grader.exercise.layout import course_files, is_notebook
from grader.exercise.modules import (
    declared_parameters,
    python_stubs,
    reference_definitions,
    stub_files,
)
from grader.notebook.document import without_outputs

_LEAST_PROBES = 24  # from a hash of fewer, yes-or-no answers could be worked out


def manifest_of(grader: Grader, left_out: Collection[Path]) -> Release:
    """Make the `.release.json` of a copy that lacks these files of the exercise's folder."""
    exercise = grader.exercise
    if exercise.release and not exercise.hidden_folder.is_dir():
        return exercise.release  # a copy of a copy
    visible = [check for check in grader.code_checks if not check.hidden]
    called = {case.function for case in exercise.cases if not case.hidden}
    declared = declared_parameters(exercise)
    stubs = stub_files(exercise)
    mistakes = _mistakes(grader, visible)
    probed = sorted({function for mistake in mistakes for function in mistake.probe_hashes})
    return Release(
        hidden=sum(check.hidden for check in grader.checks),
        parameters={name: declared[name] for name in sorted(called) if name in declared},
        mistakes=mistakes,
        checks=[check.name for check in visible],
        definitions=_definitions(exercise, left_out),
        stubs={name: as_handed_out(exercise, name, stub) for name, stub in stubs.items()},
        probes={function: grader.mistakes.prober.probes(function) for function in probed},
        entry_points=list(exercise.entry_points),
        testable=hashed_interface(exercise),
        withheld=[
            name
            for name in several(exercise.settings.data)
            if _is_gone(exercise.folder / name, left_out)
        ],
    )


def _is_gone(top: Path, left_out: Collection[Path]) -> bool:
    """Return whether a file is left out, or all that a folder holds."""
    paths = list(course_files(top)) or [top]
    return all(path in left_out for path in paths)


def as_handed_out(exercise: Exercise, name: str, content: bytes) -> bytes:
    """Return a public file as students get it.

    A notebook loses its outputs, which may be left from when its cells held the answers.
    """
    if name == exercise.notebook.name:
        return without_outputs(name, content)
    with suppress(UsageError):  # it may be damaged on purpose, as a task's input
        if is_notebook(name) and not any(f"/{each}".endswith(f"/{name}") for each in exercise.data):
            return without_outputs(name, content)
    return content


def _definitions(exercise: Exercise, left_out: Collection[Path]) -> Definitions:
    """Return the names that the reference defines, but only those that a visible file has too.

    That keeps its private helpers secret.
    """
    if not exercise.reference:
        return Definitions()
    visible = [path for path in course_files(exercise.folder) if path not in left_out]
    cut = {exercise.folder / name: each.public for name, each in split_files(exercise).items()}
    sources = [cut.get(path, path.read_bytes()) for path in visible if path.suffix == ".py"]
    text = b" ".join([*sources, *python_stubs(exercise).values()]).decode(errors="replace")
    public, defined = set(re.findall(r"\w+", text)), reference_definitions(exercise)
    return Definitions(
        classes=[name for name in defined.classes if name in public],
        functions=[name for name in defined.functions if name in public],
    )


def _mistakes(grader: Grader, visible: list[Check]) -> list[KnownMistake]:
    """Return the known mistakes that a student's own run can show.

    The others' hints are about hidden checks.
    """
    exercise, describe = grader.exercise, grader.mistakes.describe
    takes_input = any(case.entry.input for case in exercise.cases if not case.hidden)
    if not takes_input and not any(check.options.points for check in visible):
        # A quiz. Its answers are so few that trying them all would undo any signature.
        return []
    described = [describe(path.stem, visible) for path in exercise.mistakes]
    shown = sorted(
        (mistake for mistake in described if any(mistake.signatures)), key=lambda m: m.signatures
    )
    # A file's name, such as `picks_b_for_c`, may say more than the hint does.
    return [
        replace(mistake, name=f"mistake-{n}", probe_hashes=_probe_hashes(grader, mistake, visible))
        for n, mistake in enumerate(shown, 1)
    ]


def _probe_hashes(
    grader: Grader, mistake: KnownMistake, visible: list[Check]
) -> dict[str, ProbeHash]:
    probe_hashes = grader.mistakes.probe_hashes(mistake.name, visible)
    return {
        function: probe_hash
        for function, probe_hash in probe_hashes.items()
        if probe_hash.probes >= _LEAST_PROBES
    }
