"""An exercise, as its files describe it."""

from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct

Amount = Annotated[float, Meta(ge=0, le=1e9)]
Seconds = Annotated[float, Meta(gt=0, le=3600)]
Name = Annotated[str, Meta(pattern=r"^[^\W\d]\w*$")]

RELEASE_FILE = ".release.json"


class Limits(Struct, frozen=True):
    seconds: Seconds = 2
    check_seconds: Seconds | None = None
    memory_mb: Annotated[int, Meta(ge=32, le=1 << 20)] = 512


class Settings(Struct, frozen=True):
    """exercise.yaml"""

    title: str
    function: Name | tuple[Name, ...] = ()
    classes: Name | tuple[Name, ...] = ()
    limits: Limits = Limits()
    files: str | tuple[str, ...] = ()
    data: str | tuple[str, ...] = ()
    hints: str | tuple[str, ...] = ()
    order: float | None = None
    pass_mark: Amount | Annotated[str, Meta(pattern=r"^\d+(\.\d+)? ?%$")] | None = None
    keep_arguments: bool = False
    forbid: str | tuple[str, ...] = ()
    any_order: bool = False
    compare: Name | None = None


class CaseEntry(Struct, frozen=True):
    """One item of cases.yaml"""

    name: str
    input: dict[str, Any] = {}
    expect: Any = UNSET
    raises: str | None = None
    function: Name | None = None
    why: str = ""
    points: Amount = 1
    hint: str | None = None
    tolerance: Amount | None = None
    any_order: bool | None = None
    compare: Name | None = None


@dataclass(frozen=True)
class Case:
    entry: CaseEntry  # with the exercise's defaults filled in
    function: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    hidden: bool
    place: str  # file and line


class Signature(Struct, frozen=True):
    positional: tuple[str, ...]
    keyword: tuple[str, ...]
    required: tuple[str, ...]
    open_ended: bool = False  # it takes **kwargs


class KnownMistake(Struct, frozen=True):
    """A wrong answer's hint, and its marks: how it does on each check."""

    name: str
    hint: str
    marks: list[str]


class Release(Struct, frozen=True):
    """What a students' copy keeps of the parts that were left out of it."""

    format: int = 1
    hidden: int = 0
    signatures: dict[str, Signature] = {}
    mistakes: list[KnownMistake] = []
    checks: list[str] = []  # the names of the checks that the marks are for


@dataclass(frozen=True)
class Exercise:
    folder: Path
    settings: Settings
    cases: tuple[Case, ...] = ()
    release: Release | None = None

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

    @property
    def solutions_folder(self) -> Path:
        return self.root / "solutions" / self.name

    @property
    def stub(self) -> Path:
        return self.folder / f"{self.name}.py"

    @property
    def reference(self) -> Path | None:
        path = self.solutions_folder / "reference.py"
        return path if path.is_file() else None

    @property
    def accepted(self) -> list[Path]:
        return sorted(self.solutions_folder.glob("accepted/*.py"))

    @property
    def mistakes(self) -> list[Path]:
        return sorted(self.solutions_folder.glob("mistakes/*.py"))

    @property
    def functions(self) -> tuple[str, ...]:
        return several(self.settings.function)

    @property
    def files(self) -> tuple[str, ...]:
        return several(self.settings.files)

    @property
    def hints(self) -> tuple[str, ...]:
        return several(self.settings.hints)

    @cached_property
    def provided(self) -> bytes:
        path = self.folder / "provided.py"
        return path.read_bytes() if path.is_file() else b""

    @cached_property
    def data(self) -> dict[str, Path]:
        """Each declared data file, by its path inside the exercise. A folder brings its files."""
        named = [self.folder / name for name in several(self.settings.data)]
        paths = [path for top in named for path in (top, *sorted(top.rglob("*"))) if path.is_file()]
        return {path.relative_to(self.folder).as_posix(): path for path in paths}

    def checks_folder(self, hidden: bool) -> Path:
        return self.hidden_folder if hidden else self.folder

    def suites(self, hidden: bool) -> list[Path]:
        files = sorted(self.checks_folder(hidden).glob("*.py"))
        return [path for path in files if is_suite(path.name) and path != self.stub]

    def shown(self, path: Path) -> str:
        """A path as messages give it: from the course's root."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()


def is_suite(filename: str) -> bool:
    return fnmatch(filename, "test_*.py") or fnmatch(filename, "*_test.py")


def several(value: str | tuple[str, ...]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value
