"""What `grade verify` finds. The terminal and the JSON both draw this."""

from typing import Literal

from msgspec import Struct

from grader.report import FORMAT


class Score(Struct, frozen=True):
    """What one file scored."""

    file: str
    score: float
    max_score: float


class Mistake(Struct, frozen=True):
    """A known mistake, with the checks that it fails and what it is diagnosed as."""

    name: str
    caught_by: list[str]
    diagnosed_as: str | None


class Witness(Struct, frozen=True):
    """A call or a run that tells a mutant from the reference, and the command that adds it."""

    call: str
    reference: str
    mutant: str
    command: str


class Survivor(Struct):
    """A mutant that passed every check."""

    name: str
    kind: str
    line: int
    diff: str
    equivalent: str | None = None  # the author's reason
    witness: Witness | None = None
    file: str = "reference.py"
    place: str = ""  # the line as the author knows it, which in a notebook names the cell


class Mutation(Struct, frozen=True):
    """How the checks did on the mutants. Rates are shares of those that are not equivalent."""

    total: int
    equivalent: int
    caught_by_cases: int
    caught: int
    cases_rate: float | None
    rate: float | None
    survivors: list[Survivor]
    caught_by_visible: int
    visible_rate: float | None


class Findings(Struct, kw_only=True):
    """All that was found about one exercise."""

    exercise: str
    status: Literal["verified", "failed", "exercise_error", "grader_error"] = "verified"
    problems: list[str] = []
    warnings: list[str] = []
    checks: int = 0
    reference: Score | None = None
    accepted: list[Score] = []
    stub: Score | None = None
    mistakes: list[Mistake] = []
    mutants: Mutation | None = None
    mutants_skipped: str | None = None  # why
    uncounted_mutants: Mutation | None = None  # the slips that mutants.yaml doesn't count
    advice: list[str] = []  # where the checks are thin, though nothing is wrong with them


class Verification(Struct, frozen=True, kw_only=True):
    """The findings of every exercise that was verified."""

    format: int = FORMAT
    status: str  # the worst of the exercises'
    passed: bool
    exercises: list[Findings]


EXIT_CODES = {"verified": 0, "failed": 1, "exercise_error": 2, "grader_error": 3}
