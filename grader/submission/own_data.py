"""Adds to a submission the student's own data files, which their code names in its strings."""

import re
from dataclasses import replace
from fnmatch import fnmatchcase
from posixpath import basename, dirname, splitext

from grader.exercise import Exercise, layout
from grader.exercise.gradescope.splitting import split_files
from grader.submission import Submission
from grader.submission.files import Beside, File, composed, original_name
from grader.text import COMMENT_OR_TEXT

_MAX_BYTES = 16 << 20  # of all of them together
_MAX_PATTERNS = 100
_MAX_WRITES_LOOKED_FOR = 50
_MAX_NOTES = 5
_FIELD = re.compile(r"(?:\{[^{}]*\}|%\d*[ds]|\*)+")  # what is filled in as the code runs
_PATTERN = re.compile(r"([^*]*\*){1,3}[^*]*\.\w+")
_SUFFIX = re.compile(r"\.[A-Za-z]\w*")  # as in `name + ".txt"`


def add_own_data(
    exercise: Exercise, submission: Submission, code: str, beside: Beside
) -> Submission:
    """Return the submission with those files, and a note on each that has to be left out."""
    packages = {name.split("/")[0] for name in submission.files if "/" in name}
    checks = _visible_checks(exercise)
    supplied = {*map(basename, exercise.data), *re.findall(r"\b[\w-]+\.\w+", checks)}
    names = _Names(code, packages, supplied)
    found = {names.path_of(file): file for file in beside(names.may_be)}
    own = [path for path in found if _is_own(exercise, path) and path not in submission.files]
    # Code that lists a folder of the exercise's data must not meet the student's samples there.
    shared = {*map(dirname, exercise.data)}
    own = [path for path in own if dirname(path) not in shared or names.may_be(basename(path))]
    files, notes, room = dict(submission.files), list[str](), _MAX_BYTES
    left_out: list[str] = []
    for number, path in enumerate(own):
        name = path.rpartition("/")[2]
        writes, uses = _writes_and_uses(code, name) if number < _MAX_WRITES_LOOKED_FOR else (0, 0)
        if re.search(rf"(?<![\w.-]){re.escape(path)}(?![\w-])", checks) and "." in name:
            continue  # the checks supply it, or look for it afterwards
        if writes:  # it is left from the student's own runs, and checks start without it
            if uses > writes:
                left_out.append(path)
                notes.append(f"{path} was left out, because your code writes it.")
        elif found[path].size > room:
            left_out.append(path)
            notes.append(f"{path} was left out. Your data files may hold {_MAX_BYTES >> 20} MB.")
        else:
            files[path] = found[path].read()
            room -= len(files[path])
    all_notes = *submission.notes, *notes[:_MAX_NOTES]
    return replace(submission, files=files, notes=all_notes, left_out=tuple(left_out))


class _Names:
    """The files and folders that some code may mean: `words.txt`, `data` or `level{n}.txt`.

    A pattern that fits a file which the exercise has `supplied` is taken to mean only such files.
    """

    def __init__(self, code: str, packages: set[str], supplied: set[str]) -> None:
        texts = [found[0] for found in COMMENT_OR_TEXT.finditer(code) if found[0][0] != "#"]
        paths = [text.strip("'\"").replace("\\", "/") for text in texts if len(text) < 200]
        self._plain = packages | {composed(part) for path in paths for part in path.split("/")}
        patterns = {
            f"*{name}" if _SUFFIX.fullmatch(name) else _FIELD.sub("*", name) for name in self._plain
        }
        usable = sorted(filter(_PATTERN.fullmatch, patterns))[:_MAX_PATTERNS]
        self._patterns = [
            each for each in usable if not any(fnmatchcase(name, each) for name in supplied)
        ]

    def may_be(self, entry: str) -> bool:
        """Whether the code may name a file or a folder, perhaps under a copy's name."""
        return self._has(entry) or self._has(original_name(entry))

    def path_of(self, file: File) -> str:
        """Return the path at which the code looks for a file."""
        return file.path if self._has(file.parts[0]) else original_name(file.path)

    def _has(self, entry: str) -> bool:
        return entry in self._plain or any(fnmatchcase(entry, each) for each in self._patterns)


def _is_own(exercise: Exercise, path: str) -> bool:
    """Whether a file is data, and takes the place of none of the exercise's."""
    if splitext(path)[1].lower() in (".py", ".ipynb", ".pyc", ".pyd", ".so"):
        return False
    taken = exercise.stub.name, layout.PROVIDED, *exercise.data
    if any(f"{path}/".startswith(f"{name}/") or name.startswith(f"{path}/") for name in taken):
        return False
    return layout.role(exercise, False, path) is layout.Role.AUTHORS


def _visible_checks(exercise: Exercise) -> str:
    """Return the text of the visible checks. What is left out must say nothing of hidden ones."""
    named = [exercise.folder / name for name in (layout.CASES, layout.PROPERTIES, layout.RUBRIC)]
    paths = [*named, *layout.suites(exercise, hidden=False)]
    public = {exercise.folder / name: each.public for name, each in split_files(exercise).items()}
    texts = (public.get(path, path.read_bytes()) for path in paths if path.is_file())
    return b"\n".join(texts).decode(errors="replace")


def _writes_and_uses(code: str, name: str) -> tuple[int, int]:
    """Count where code is seen to write a file, and where it names it, also by a variable."""
    literal = rf"""["'](?:[\w./]{{0,80}}/)?{re.escape(name)}["']"""
    variables = set(re.findall(rf"\b(\w{{1,80}}) *= *(?:Path\()?{literal}", code))
    spellings = "|".join([literal, *(rf"\b{each}\b(?! *=)" for each in sorted(variables)[:9])])
    mode = r"""(?:mode *= *)?["'][wax]"""
    writing = rf"(?:{spellings})(?:, *{mode}|\)?\.(?:write_|open\({mode}))"
    saving = rf"\b(?:to_|save|write)\w{{0,40}}\((?:{spellings})"
    writes = len(re.findall(f"{writing}|{saving}", code))
    return writes, len(re.findall(spellings, code)) - len(variables)
