"""Which files a checker may use, and the list of those that it did.

The author's code is trusted, but a student can hand it any path. So it may use its libraries, its
exercise's folders and the scratch folders, and beyond those only its allowed files: the
ones that the same check uses on the reference. An audit hook enforces that on every system, and
the launcher has the kernel enforce it too where it can.
"""

import builtins
import errno
import glob
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from os.path import lexists
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

from grader.engine.checker.answer_files import AnswerFiles
from grader.engine.checker.messages import LoadFiles
from grader.engine.fingerprint import FileUse
from grader.exercise import layout
from grader.exercise.layout import Role
from grader.sandbox.faults import CannotCross, FileRefused
from grader.sandbox.launchers import CheckerHost

How = Literal["read", "write", "list", "stat"]

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# For each audit event but `open`: what it does, how many paths it starts with, and whether it ends
# in a folder's descriptor, to which they may be relative.
_FILE_EVENTS: dict[str, tuple[How, int, bool]] = {
    **dict.fromkeys(("os.listdir", "os.scandir"), ("list", 1, False)),
    **dict.fromkeys(("os.mkdir", "os.remove", "os.rmdir"), ("write", 1, True)),
    **dict.fromkeys(("os.chmod", "os.chown", "os.utime"), ("write", 1, True)),
    **dict.fromkeys(("os.rename", "os.link"), ("write", 2, True)),
    "os.truncate": ("write", 1, False),
}
_RUNS_THE_FILE = "A test can't run the student's file in this way. Import it by its name."


class FileGuard:
    """Watches every use of a file in a checker, and refuses those that are not allowed."""

    def __init__(self, request: LoadFiles) -> None:
        self._request, self._exercise = request, request.context.context.exercise
        self.submission: dict[str, bytes] | None = None  # its files, once there is one
        self.files_read: set[str] = set()  # those of them that were asked for, by the stub's path
        self.uses: set[FileUse] = set()  # those that the exercise's fingerprint doesn't cover
        self.refused: set[FileUse] = set()
        exercise = self._exercise
        self._folders = {
            os.path.join(form, ""): folder != exercise.folder  # whether it is the hidden one
            for folder in layout.checks_folders(exercise, request.hidden)
            for form in (folder, folder.resolve())
        }
        self._libraries = tuple(os.path.join(path, "") for path in request.libraries)
        self._import_path = {*map(os.path.realpath, sys.path)}
        self._free: tuple[str, ...] = (
            os.path.join(request.folder, ""),
            os.path.join(os.devnull, ""),
        )
        self._allowed = {
            (use.how, os.path.realpath(exercise.root / use.path))
            for use in request.allowed_files or ()
        }
        has_answers = request.hidden and exercise.answer_data
        self._answers = AnswerFiles(exercise, request.scratch_root) if has_answers else None
        self._copies = os.path.join(request.folder, "submission")
        self._has_copies = False
        self._sources_read: set[str] = set()  # the bare names of the student's files
        self._students_code: set[str] = set()  # the names under which it has been compiled
        self._handlers: dict[str, Callable[..., None]] = {
            "open": self._on_open,
            "compile": self._on_compile,
            "exec": self._on_exec,
            "subprocess.Popen": self._on_process,
            **dict.fromkeys(("os.system", "os.posix_spawn"), self._note_program),
            "sqlite3.connect": self._on_database,
            "glob.glob/2": lambda pattern, _, folder, __: self._on_glob(folder or "", pattern),
            "pathlib.Path.glob": self._on_glob,
            **dict.fromkeys(("socket.connect", "socket.sendto"), self._on_network),
        }

    def install(self, host: CheckerHost) -> None:
        """Start guarding this process. It can't be undone."""
        if self._request.allowed_files is not None:
            host.confine(*self._kernel_rules())
        sys.addaudithook(self._audit)
        if self._answers:
            self._answers.install()
        vars(builtins)["open"] = vars(io)["open"] = self._redirecting(io.open)
        Path.open = self._redirecting(Path.open)  # type: ignore[method-assign]
        Path.stat = self._redirecting(self._noting_stat(Path.stat))  # type: ignore[method-assign]
        os.path.lexists, os.access = self._noting_stat(lexists), self._noting_stat(os.access)
        stat, os.stat = os.stat, self._redirecting(self._noting_stat(os.stat))
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if stat in able:
                able.add(os.stat)

    def allow_scratch(self, folder: str) -> None:
        self._free += (os.path.join(folder, ""),)

    def remove_copies(self) -> None:
        """Remove the copies of the submission, since the next task may be for another student."""
        if self._has_copies:
            # Not `rmtree`: it opens folders by bare names, which could be taken for the stub's.
            for parent, _, names in os.walk(self._copies, topdown=False):
                with suppress(OSError):
                    for name in names:
                        os.remove(os.path.join(parent, name))
                    os.rmdir(parent)

    def _kernel_rules(self) -> tuple[list[str], list[str], list[str]]:
        """Return what may be read, listed and written. The kernel needs files that exist."""
        folders = layout.checks_folders(self._exercise, self._request.hidden)
        files = [path for folder in folders for path in layout.course_files(folder)]
        linked = [real for path in files if not self._place(real := os.path.realpath(path))]
        allowed = {how: [p for h, p in self._allowed if h == how] for how in ("read", "list")}
        readable = [*self._folders, *linked, *filter(os.path.isfile, allowed["read"])]
        listable = [*self._import_path, *map(os.path.dirname, linked), *allowed["list"]]
        listable += filter(os.path.isdir, allowed["read"])
        written = [Path(path) for how, path in self._allowed if how == "write"]
        around = [str(next(filter(Path.is_dir, path.parents))) for path in written]
        return readable, listable, [self._request.folder, self._request.scratch_root, *around]

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in self._handlers:
            self._handlers[event](*args)
        elif event in _FILE_EVENTS:
            how, count, takes_folder = _FILE_EVENTS[event]
            if not (takes_folder and args[-1] not in (None, -1)):
                for path in args[:count]:
                    self._use(how, "." if path is None else path)

    def _on_open(self, path: Any, mode: str | None, flags: int) -> None:
        if isinstance(path, int):
            return
        how: How = "write" if flags & _WRITING else "read"
        # `os.open` doesn't say when a name is relative to a folder's descriptor, as in `rmtree`.
        if mode or how == "write" or os.path.isabs(path) or lexists(path):
            self._use(how, path)

    def _on_database(self, name: Any) -> None:
        text = os.fsdecode(name)
        if not text.startswith("file:"):
            self._use("write", text)
        elif "mode=memory" not in (uri := urlsplit(text)).query:
            self._use("read" if "mode=ro" in uri.query else "write", unquote(uri.path))

    def _on_glob(self, folder: Any, pattern: Any) -> None:
        """Note the plain names in a pattern, which are looked for without an audit event."""
        folder, (head, name) = os.fsdecode(folder), os.path.split(os.fsdecode(pattern))
        is_top = head == os.path.dirname(head)
        for parent in [head] if is_top else glob.glob(head, root_dir=folder, recursive=True):
            if not glob.has_magic(name):
                self._use("stat", os.path.join(folder, parent, name))

    def _use(self, how: How, path: Any) -> None:
        text = "" if isinstance(path, int) else os.fsdecode(path)
        if text in ("", ":memory:") or _is_pseudonym(text):
            return
        if how == "list" and self._answers:
            self._answers.refuse_short_listing(text)
        real = os.path.realpath(text)
        if os.path.join(real, "").startswith(self._free):
            if real.endswith(".py"):
                self._sources_read.add(os.path.basename(real))
            return
        given = os.path.abspath(text)
        if os.path.realpath(given) != real:  # by `..` after a link
            given = real
        role = self._role(given) or self._role(real)
        if role is Role.STUDENTS and how != "stat":
            raise CannotCross(_RUNS_THE_FILE)
        if how != "write" and (role is Role.AUTHORS or self._is_library(how, real, role)):
            return
        root = self._exercise.root
        inside = Path(given).is_relative_to(root)
        use = FileUse(how, Path(given).relative_to(root).as_posix() if inside else given)
        self.uses.add(use)
        if not (how == "stat" or (role and how != "write") or self._is_allowed(how, real)):
            self.refused.add(use)
            raise FileRefused(errno.EACCES, "A check may not use this file", text)

    def _is_library(self, how: How, real: str, role: Role | None) -> bool:
        if how != "read" and real in self._import_path:
            return True
        return role is None and os.path.join(real, "").startswith(self._libraries)

    def _is_allowed(self, how: How, real: str) -> bool:
        if self._request.allowed_files is None or (how, real) in self._allowed:
            return True
        # A temporary file has another name each time, so any new one beside it will do.
        beside = {os.path.dirname(path) for use, path in self._allowed if use == "write"}
        if how == "write" and os.path.dirname(real) in beside and not lexists(real):
            self.allow_scratch(real)
            return True
        return False

    def _place(self, path: str) -> tuple[bool, str] | None:
        """Return whether a path is in the hidden folder, and its path there. None if in neither."""
        for folder, hidden in self._folders.items():
            if os.path.join(path, "").startswith(folder):
                return hidden, path[len(folder) :].replace(os.sep, "/")
        return None

    def _role(self, path: str) -> Role | None:
        place = self._place(path)
        return layout.role(self._exercise, *place) if place else None

    def _noting_stat(self, stat: Callable[..., Any]) -> Callable[..., Any]:
        """Wrap a function so that its use is noted. Asking if a file exists raises no event."""

        @wraps(stat)
        def noting(path: Any, *args: Any, **options: Any) -> Any:
            if options.get("dir_fd") is None:
                self._use("stat", path)
            return stat(path, *args, **options)

        return noting

    def _redirecting(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Wrap a function so that the stub's path leads to a copy of the submission.

        Likewise, the path that withheld data would have in a scratch folder leads to the original.
        """
        exercise = self._exercise
        names = exercise.stub.name, exercise.notebook.name, *exercise.files
        last_parts = [os.path.basename(name) for name in names]

        @wraps(function)
        def redirecting(*args: Any, **kwargs: Any) -> Any:
            path = args[0] if args and isinstance(args[0], str | Path) else ""
            if any(part in str(path) for part in last_parts) and self.submission is not None:
                place = self._place(os.path.abspath(path))
                if place and not place[0] and layout.is_students(exercise, place[1]):
                    args = (self._copy_of(place[1], self.submission), *args[1:])
            if self._answers and (original := self._answers.original(path)):
                args = (original, *args[1:])
            return function(*args, **kwargs)

        return redirecting

    def _copy_of(self, name: str, submission: dict[str, bytes]) -> Path:
        copy = Path(self._copies, name)
        if name in layout.students_files(self._exercise):  # pytest asks for `helper.py/conftest.py`
            copy.parent.mkdir(parents=True, exist_ok=True)
        self._has_copies = True
        self.files_read.add(name)
        for path, content in submission.items():
            if path == name or path.startswith(f"{name}/"):
                Path(self._copies, path).parent.mkdir(parents=True, exist_ok=True)
                Path(self._copies, path).write_bytes(content)
        return copy

    def _on_compile(self, source: Any, filename: Any) -> None:
        """Note code that is compiled from the student's source, which a check may never run."""
        if self._sources_read and isinstance(source, bytes) and self.submission:
            read = {*self._sources_read, self._exercise.stub.name}
            files = [
                text for name, text in self.submission.items() if os.path.basename(name) in read
            ]
            theirs, compiled = [b"".join(text.split()) for text in files], b"".join(source.split())
            if any(text and text in compiled for text in theirs) and not self._role(str(filename)):
                self._students_code.add(filename)
            else:
                self._students_code.discard(filename)

    def _on_exec(self, code: Any) -> None:
        filename = getattr(code, "co_filename", "<>")
        path = "" if _is_pseudonym(filename) else os.path.abspath(filename)
        in_scratch = path.startswith(self._request.scratch_root)
        if in_scratch or filename in self._students_code or self._role(path) is Role.STUDENTS:
            raise CannotCross(_RUNS_THE_FILE)

    def _on_process(self, program: Any, arguments: Any, *_: Any) -> None:
        words = arguments if isinstance(arguments, list | tuple) else [arguments]
        paths = [os.path.abspath(part) for word in words for part in os.fsdecode(word).split()]
        if Role.STUDENTS in map(self._role, [*paths, *map(os.fsdecode, words)]):
            raise CannotCross(_RUNS_THE_FILE)
        self._note_program()

    def _note_program(self, *_: Any) -> None:
        self.uses.add(FileUse("run", "."))

    def _on_network(self, *_: Any) -> None:
        raise CannotCross("A check can't use the network.")


def _is_pseudonym(filename: str) -> bool:
    """Return whether a name is like `<string>`. Python tries to open those all the same."""
    return filename.startswith("<") and filename.endswith(">") and os.sep not in filename
