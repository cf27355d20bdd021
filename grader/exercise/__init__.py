"""An exercise, as its files describe it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from msgspec import UNSET, Meta, Struct, field

Amount = Annotated[float, Meta(ge=0, le=1e9)]
Seconds = Annotated[float, Meta(gt=0, le=3600)]
Name = Annotated[str, Meta(pattern=r"^[^\W\d]\w*$")]
Function = Annotated[str, Meta(pattern=r"^[^\W\d]\w*(\.[^\W\d]\w*)*$")]  # or `shop.cart.total`

RELEASE_FILE = ".release.json"
REFERENCE_FILES = "reference.py", "reference.ipynb"


class Limits(Struct, frozen=True):
    """The time and the memory that a student's code gets."""

    seconds: Seconds = 2
    check_seconds: Seconds | None = None
    memory_mb: Annotated[int, Meta(ge=32, le=1 << 20)] = 512
    cell_seconds: Seconds | None = None  # for a top-level statement, in place of `seconds`

    @property
    def whole_check_seconds(self) -> float:
        return self.check_seconds or 5 * self.seconds


# Where a notebook is run once, and its author has not said otherwise.
NOTEBOOK_CELL_SECONDS, NOTEBOOK_MEMORY_MB = 20, 2048


class Hint(Struct, frozen=True, forbid_unknown_fields=True):
    """One of the author's hints, which a student can ask for."""

    text: str
    function: Function | tuple[Function, ...] = ()  # with none, it is about the whole exercise

    @property
    def functions(self) -> tuple[str, ...]:
        return several(self.function)


class CellSeed(Struct, frozen=True):
    """What cell_seed.yaml says: the seed with which each of a notebook's cells starts."""

    value: int
    variable: Name | None = None  # it is set to the value, and no generator is seeded


class Settings(Struct, frozen=True):
    """What exercise.yaml says."""

    title: str
    function: Function | tuple[Function, ...] = ()
    classes: Name | tuple[Name, ...] = ()
    limits: Limits = Limits()
    files: str | tuple[str, ...] = ()
    data: str | tuple[str, ...] = ()
    hints: str | tuple[str | Hint, ...] = ()
    order: float | None = None
    pass_mark: Amount | Annotated[str, Meta(pattern=r"^\d+(\.\d+)? ?%$")] | None = None
    keep_arguments: bool = False
    forbid: str | tuple[str, ...] = ()
    any_order: bool = False
    compare: Name | None = None
    process: Literal["check", "submission"] = "check"
    quiz: bool = False  # without it, a quiz.yaml is a file like any other
    doctests: bool = False
    student_tests: str | None = None  # the name of a pytest file that is handed in


class CaseEntry(Struct, frozen=True):
    """An item of cases.yaml that makes a call, as it is written."""

    name: str
    input: dict[str, Any] = {}
    expect: Any = UNSET
    raises: str | None = None
    function: Function | None = None
    why: str = ""
    points: Amount = 1
    hint: str | None = None
    question: str | None = None
    extra: bool = False
    tolerance: Amount | None = None
    any_order: bool | None = None
    compare: Name | None = None


@dataclass(frozen=True)
class Case:
    """An item of cases.yaml that makes a call, ready to run."""

    entry: CaseEntry  # with the exercise's defaults filled in
    function: str
    positional: tuple[str, ...]  # the inputs that are passed by position
    hidden: bool
    place: str  # file and line

    @property
    def args(self) -> tuple[Any, ...]:
        return tuple(self.entry.input[name] for name in self.positional)

    @property
    def kwargs(self) -> dict[str, Any]:
        inputs = self.entry.input.items()
        return {name: value for name, value in inputs if name not in self.positional}


class SubjectEntry(Struct, frozen=True, kw_only=True):
    """What every item of cases.yaml has that is no call. A kind of check subclasses it."""

    text_keys: ClassVar[tuple[str, ...]] = ()  # under these, `1.50` and `true` are text as typed

    name: str
    why: str = ""
    points: Amount = 1
    hint: str | None = None
    question: str | None = None
    extra: bool = False

    def problem(self) -> str | None:
        """Say what is wrong with its fields taken together, and the remedy."""
        raise NotImplementedError

    def misfit(self, exercise: "Exercise") -> str | None:
        """Say what is wrong with it in this exercise only, and the remedy."""
        return None


@dataclass(frozen=True)
class SubjectCase:
    """An item of cases.yaml that is no call, and where it was written."""

    entry: SubjectEntry
    hidden: bool
    place: str  # file and line
    key: str = ""  # that marks it in the file, such as `run`


@dataclass(frozen=True)
class Docstring:
    """One of the stub's docstrings, as the author wrote it."""

    file: str  # from the exercise's folder
    owner: str  # such as `Wallet.take`; empty for the module's own
    text: str
    line: int

    @property
    def module(self) -> str:
        return module_name(self.file)

    @property
    def full_name(self) -> str:
        """Return the name that doctest gives it."""
        return f"{self.module}.{self.owner}".removesuffix(".")


class Parameters(Struct, frozen=True):
    """The parameters of a function, by how they can be passed."""

    positional: tuple[str, ...]
    keyword: tuple[str, ...]
    required: tuple[str, ...]
    open_ended: bool = False  # it takes **kwargs


class Definitions(Struct, frozen=True):
    """The names that a right answer defines at its top level."""

    classes: list[str] = []
    functions: list[str] = []


class ProbeHash(Struct, frozen=True):
    """One hash of a function's answers to the first so many of its probes."""

    probes: int
    digest: str


class KnownMistake(Struct, frozen=True):
    """A wrong answer's hint, and a signature of how it does on each check."""

    name: str
    hint: str
    signatures: list[str] = field(name="marks")
    # By function. The first copies lack them.
    probe_hashes: dict[str, ProbeHash] = field(default={}, name="imprints")


class Release(Struct, frozen=True):
    """What a students' copy keeps of the parts that were left out of it."""

    format: int = 1
    hidden: int = 0
    parameters: dict[str, Parameters] = field(default={}, name="signatures")
    mistakes: list[KnownMistake] = []
    checks: list[str] = []  # the names of the checks that the mistakes' signatures are for
    definitions: Definitions | None = None  # the first copies lack them
    stubs: dict[str, bytes] = {}  # by path, as they were handed out; the first copies lack them
    probes: dict[str, list[str]] = {}  # by function: the calls that the mistakes' imprints are of
    testable: list[str] = []  # a hash of each name that a student's own tests may use
    withheld: list[str] = []  # the entries under `data` that hold only secret files
    entry_points: list[str] = []  # where there are rules or `forbid`; the first copies lack them


@dataclass(frozen=True)
class Exercise:
    """One exercise: its settings, its cases, and where its files are. `course` loads one."""

    folder: Path
    settings: Settings
    cases: tuple[Case, ...] = ()
    subject_cases: tuple[SubjectCase, ...] = ()
    release: Release | None = None
    cell_seed: CellSeed | None = None
    hidden_inputs: tuple[str, ...] = ()  # of its data, what only hidden checks give the code
    answer_data: tuple[str, ...] = ()  # and what only they themselves may read
    docstrings: tuple[Docstring, ...] = ()  # those that may hold examples
    entry_points: tuple[str, ...] = ()  # the student's names that checks use; known only for rules
    given_modules: tuple[tuple[str, bytes], ...] = ()  # the author's, which no rule looks into
    needs_main_file: bool = True  # not where students write only a package or tests
    is_written_work: bool = False  # its `files` are all that there is to hand in
    is_script: bool = False  # its file is only run; see scripts.py
    packages: tuple[str, ...] = ()  # the top folders of the student's further Python files

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def title(self) -> str:
        return self.settings.title

    @property
    def root(self) -> Path:
        return self.folder.parent.parent

    @property
    def hidden_folder(self) -> Path:
        return self.root / "hidden_tests" / self.name

    @cached_property
    def authors_folders(self) -> list[Path]:
        """Return both folders of checks, under every name by which Python may know their files."""
        folders = [self.folder, self.hidden_folder]
        return list(dict.fromkeys([*folders, *map(Path.resolve, folders)]))

    @property
    def solutions_folder(self) -> Path:
        return self.root / "solutions" / self.name

    @property
    def stub(self) -> Path:
        return self.folder / f"{self.name}.py"

    @property
    def notebook(self) -> Path:
        """Return the notebook in which a student may work, in place of the stub."""
        return self.folder / f"{self.name}.ipynb"

    @property
    def starter(self) -> Path:
        """Return the file that students start from: the stub, or a notebook in its place."""
        if self.release and self.release.stubs and not self.solutions_folder.is_dir():
            has_stub = self.stub.name in self.release.stubs  # the student may have added either
            has_notebook = self.notebook.name in self.release.stubs
        else:
            has_stub, has_notebook = self.stub.is_file(), self.notebook.is_file()
        return self.notebook if has_notebook and not has_stub else self.stub

    @property
    def reference(self) -> Path | None:
        """Return the reference's main file or, if it has none, the folder of its package."""
        for name in REFERENCE_FILES:
            if (path := self.solutions_folder / name).is_file():
                return path
        return next(filter(self._holds_an_answer, self.reference_folders), None)

    @property
    def reference_folders(self) -> list[Path]:
        """Return the folders in which the reference's further files are looked for."""
        return [self.solutions_folder / "reference", self.solutions_folder]

    @property
    def accepted(self) -> list[Path]:
        return self._solutions_in("accepted")

    @property
    def mistakes(self) -> list[Path]:
        return self._solutions_in("mistakes")

    def _solutions_in(self, name: str) -> list[Path]:
        """Return the answers in a folder: files, or folders of what differs from the reference."""
        folder = self.solutions_folder / name
        files = [*folder.glob("*.py"), *folder.glob("*.ipynb")]
        taken = {file.stem for file in files}
        folders = [path for path in folder.glob("*") if path.name not in taken]
        return sorted([*files, *filter(self._holds_an_answer, folders)])

    def _holds_an_answer(self, folder: Path) -> bool:
        if self.is_written_work:
            return any((folder / name).exists() for name in self.files)
        return any((folder / name).is_dir() for name in self.packages)

    @property
    def functions(self) -> tuple[str, ...]:
        return several(self.settings.function)

    @property
    def files(self) -> tuple[str, ...]:
        """Return the files and folders that are handed in beside the main file."""
        names = [name.rstrip("/") for name in several(self.settings.files)]
        tests = self.settings.student_tests
        return (*names, tests) if tests and tests not in names else (*names,)

    @property
    def may_lack_main_file(self) -> bool:
        """Return whether work that is all in a package, in tests or in writing can be graded."""
        return bool(self.packages or self.settings.student_tests or self.is_written_work)

    def declares(self, path: str) -> bool:
        """Return whether a path from the exercise's folder is one of `files`, or lies in one."""
        is_data = _lies_in(path, several(self.settings.data))
        return path in self.files or (_lies_in(path, self.files) and not is_data)

    @property
    def hints(self) -> tuple[Hint, ...]:
        declared = self.settings.hints
        hints = (declared,) if isinstance(declared, str) else declared
        return tuple(Hint(hint) if isinstance(hint, str) else hint for hint in hints)

    @cached_property
    def provided(self) -> bytes:
        path = self.folder / "provided.py"
        return path.read_bytes() if path.is_file() else b""

    @cached_property
    def data(self) -> dict[str, Path]:
        """Return each data file, by its path inside the exercise. A folder brings its files."""
        named = [self.folder / name for name in several(self.settings.data)]
        paths = [path for top in named for path in (top, *sorted(top.rglob("*"))) if path.is_file()]
        return {path.relative_to(self.folder).as_posix(): path for path in paths}

    def data_for(self, hidden: bool) -> dict[str, Path]:
        """Return the data files that a student's code finds in a hidden check, or a visible one."""
        has_inputs = hidden or self.shares_process
        withheld = {*self.answer_data, *(() if has_inputs else self.hidden_inputs)}
        return {name: path for name, path in self.data.items() if name not in withheld}

    @property
    def shares_process(self) -> bool:
        return self.settings.process == "submission"

    @property
    def lacks_hidden_checks(self) -> bool:
        """Return whether this is a students' copy, from which some checks were left out."""
        if self.settings.student_tests and self.reference:
            return False  # its hidden checks may all come from the known mistakes
        return bool(self.release and self.release.hidden) and not self.hidden_folder.is_dir()

    @property
    def is_students_copy(self) -> bool:
        """Return whether it was released, and has none of the instructor's files beside it."""
        secrets = self.hidden_folder, self.solutions_folder
        return self.release is not None and not any(folder.exists() for folder in secrets)

    def checks_folder(self, hidden: bool) -> Path:
        return self.hidden_folder if hidden else self.folder

    def shown(self, path: Path) -> str:
        """Return a path as messages give it: from the course's root."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()


def several(value: str | tuple[str, ...]) -> tuple[str, ...]:
    """Return a setting that may be one text or several as a tuple."""
    return (value,) if isinstance(value, str) else value


def _lies_in(path: str, names: tuple[str, ...]) -> bool:
    return any(f"{path}/".startswith(f"{name.rstrip('/')}/") for name in names)


def module_name(file: str) -> str:
    """Return the name under which a file of the exercise is imported."""
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
