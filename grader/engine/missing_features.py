"""What a launcher lacks costs no points: work that may have failed for want of it gets no score."""

from grader.engine.scoring import Scores
from grader.errors import ExerciseError, NotRun
from grader.sandbox.launchers import Sandbox

ROUTES = (
    "Grade it on Linux, in WSL2 or in Docker. Code that you trust can also be graded here, "
    "unconfined: without GRADE_LAUNCHER=wasm and, for a class, with --allow-unconfined."
)


class LackWatch:
    """Around one run. Unless it `refuses`, as for a student, it only stops the caching."""

    def __init__(self, sandbox: Sandbox, refuses: bool) -> None:
        self._lacks, self._refuses = sandbox.missing_features, refuses
        self._earlier = len(sandbox.missing_features())

    def __enter__(self) -> "LackWatch":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, ExerciseError):  # such as an import in provided.py
            self._refuse_if_lacking()

    def judge(self, run: Scores) -> None:
        """Raises NotRun. Work that passes every check has shown that it can do without."""
        if self._lacks()[self._earlier :]:
            run.new_records.clear()  # a run that reused them would not know what was missed
        if any(outcome.verdict != "passed" for _, outcome in run.results):
            self._refuse_if_lacking()

    def _refuse_if_lacking(self) -> None:
        """Only the first is named, or the choice of them could spell out a hidden input."""
        if self._refuses and (missed := self._lacks()[self._earlier :]):
            reason = f"Python in WebAssembly lacks {missed[0]}"
            raise NotRun(f"This was not graded, because {reason}. {ROUTES}")
