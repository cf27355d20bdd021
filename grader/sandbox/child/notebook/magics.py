"""The magics that change what a notebook's code finds: its names, files and environment."""

import importlib
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from types import ModuleType, SimpleNamespace
from typing import Any

_VARIABLE = re.compile(r"\$?\{([^{}]+)\}|\$(\w+)")


class Magics:
    """The magics of one load. Each tells `undo` how to take back what would outlast that load."""

    def __init__(self, module: ModuleType, undo: ExitStack) -> None:
        self._module_name, self._names, self._undo = module.__name__, vars(module), undo
        self._given = dict(self._names)
        self._own_file: str = self._names["__file__"]
        self._folder = self._last_folder = os.path.dirname(self._own_file)
        self._written: set[str] = set()
        self._reloads = False

    def for_lines(self) -> dict[str, Callable[..., Any]]:
        """Return the line magics by name."""
        return {
            "aimport": self._aimport,
            "autoreload": self._autoreload,
            "cd": self._cd,
            "env": self._env,
            "pwd": lambda line: os.getcwd(),
            "reset": self._reset,
            "reset_selective": self._reset_selective,
            "run": self._run,
            "set_env": self._env,
            "time": self._time,
            "timeit": self._timeit,
            "who_ls": self._who_ls,
            "xdel": lambda line: self._names.pop(line, None),
            **dict.fromkeys(["sx", "system"], lambda line: []),
        }

    def for_cells(self) -> dict[str, Callable[..., Any]]:
        """Return the cell magics by name."""
        return {
            **dict.fromkeys(["file", "writefile"], self._writefile),
            **dict.fromkeys(["prun", "time"], lambda line, cell: self._time(cell)),
        }

    def _time(self, code: str) -> Any:
        try:
            compiled = compile(code, "<timed>", "eval")
        except SyntaxError:
            compiled = compile(code, "<timed>", "exec")
        return eval(compiled, self._names)

    def _timeit(self, line: str) -> SimpleNamespace | None:
        """Run the code only if -o asks for the result, and then only once."""
        options = re.match(r"(?:-[oqtc]*[nrp] *\d+ +|-[oqtc]+ +)*", line)
        if not options or "o" not in options[0]:
            return None
        caller = sys._getframe(2)  # past the shell's run_line_magic
        start = time.perf_counter()
        exec(line[options.end() :], {**self._names, **caller.f_locals})
        took = time.perf_counter() - start
        result = SimpleNamespace(average=took, best=took, worst=took, stdev=0.0, loops=1, repeat=1)
        result.timings = result.all_runs = [took]
        return result

    def _env(self, line: str) -> Any:
        if not line:
            return dict(os.environ)
        line = self._expand(line)
        name, separator, value = line.partition("=" if "=" in line else " ")
        name = name.strip()
        if not separator:
            return os.environ[name]
        if name in os.environ:
            self._undo.callback(os.environ.__setitem__, name, os.environ[name])
        else:
            self._undo.callback(os.environ.pop, name, None)
        os.environ[name] = value.strip()
        return None

    def _cd(self, line: str) -> None:
        """Change folder, but only within the scratch folder.

        A folder of the student's own machine isn't here, and the exercise's data is.
        """
        target = " ".join(word for word in self._words(line) if word != "-q") or "~"
        target = self._last_folder if target == "-" else _path(target)
        if os.path.isdir(target) and (target + os.sep).startswith(self._folder + os.sep):
            self._last_folder = os.getcwd()
            self._undo.callback(os.chdir, self._last_folder)
            os.chdir(target)
            if "" not in sys.path:
                sys.path.insert(1, "")  # a kernel imports from wherever it is

    def _reset(self, line: str) -> None:
        """Clear the notebook's names, given -f.

        Without it IPython asks, and nobody is here to agree.
        """
        options = line.split()
        if all(option[0] == "-" for option in options) and "f" in line:
            self._names.clear()
            self._names.update(self._given)

    def _reset_selective(self, line: str) -> None:
        if line.startswith("-f "):
            for name in filter(re.compile(line[3:].strip()).search, self._who_ls("")):
                del self._names[name]

    def _who_ls(self, line: str) -> list[str]:
        names = [name for name in self._names if name[0] != "_" and name not in self._given]
        if types := line.split():
            names = [name for name in names if type(self._names[name]).__name__ in types]
        return sorted(names)

    def _run(self, line: str) -> None:
        words, options = self._words(line), []
        while words and words[0].startswith("-"):
            options.append(words.pop(0))
        if not words or words[0].endswith(".ipynb"):
            return
        path = self._script(words[0].replace(".", os.sep) if "-m" in options else words[0])
        with open(path, "rb") as file:
            code = compile(file.read(), self._name_in_tracebacks(path), "exec", dont_inherit=True)
        names = self._names if "-i" in options else {}
        names["__name__"] = os.path.basename(path)[:-3] if "-n" in options else "__main__"
        names["__file__"] = path
        arguments, sys.argv = sys.argv, words
        try:
            with suppress(SystemExit):
                exec(code, names)
        finally:
            sys.argv = arguments
            self._names.update(names, __name__=self._module_name, __file__=self._own_file)

    def _script(self, name: str) -> str:
        path = _path(name if os.path.isfile(name) else name.removesuffix(".py") + ".py")
        if path == self._own_file and path not in self._written:
            raise FileNotFoundError(f"{name} isn't here: the notebook is graded in its place.")
        return path

    def _writefile(self, line: str, cell: str) -> None:
        words = self._words(line)
        names = [word for word in words if word not in ("-a", "--append")]
        path = _path(" ".join(names))
        if path not in self._written:
            self._undo.callback(_restore, path, _content(path))
            self._written.add(path)
        os.makedirs(os.path.dirname(path), exist_ok=True)  # in place of a skipped `!mkdir`
        with open(path, "w" if names == words else "a", encoding="utf-8") as file:
            file.write(cell)
        importlib.invalidate_caches()
        if path == self._own_file:
            self._give_way_to(path)
        elif self._reloads:
            for module in _imported_from(path).values():
                self._reload(module)

    def _give_way_to(self, path: str) -> None:
        """Make an import find the file that the notebook wrote under its own module's name."""
        from importlib import util

        spec = util.spec_from_file_location(self._module_name, self._name_in_tracebacks(path))
        assert spec and spec.loader
        spec.loader = util.LazyLoader(spec.loader)
        module = sys.modules[self._module_name] = util.module_from_spec(spec)
        spec.loader.exec_module(module)

    def _name_in_tracebacks(self, path: str) -> str:
        """Return a file's name for compiling, so that its lines aren't taken for a cell's."""
        if path != self._own_file:
            return path
        return os.path.join(self._folder, os.curdir, os.path.basename(path))

    def _autoreload(self, line: str) -> None:
        self._reloads = line not in ("0", "off")

    def _aimport(self, line: str) -> None:
        if line and not line.startswith("-"):
            exec(f"import {line}", self._names)

    def _reload(self, module: ModuleType) -> None:
        """Reload a module, and renew what the notebook took from it by `from module import`."""
        before = {id(value): name for name, value in vars(module).items() if callable(value)}
        taken = {
            own: before[id(value)] for own, value in self._names.items() if id(value) in before
        }
        importlib.reload(module)
        self._names.update({own: getattr(module, name) for own, name in taken.items()})

    def _words(self, line: str) -> list[str]:
        words = re.findall(r"""(?:"[^"]*"|'[^']*'|\S)+""", self._expand(line))
        return [word.strip("\"'") for word in words]

    def _expand(self, line: str) -> str:
        """Fill in `$name` and `{expression}`. As in IPython, a failure leaves the line as it is."""
        try:
            return _VARIABLE.sub(lambda found: str(eval(found[1] or found[2], self._names)), line)
        except Exception:
            return line


def _path(name: str) -> str:
    return os.path.abspath(os.path.expanduser(name))


def _content(path: str) -> bytes | None:
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return file.read()


def _restore(path: str, content: bytes | None) -> None:
    """Put a written file back as it was, and forget its module.

    The next load must append to the same text, and import it with its own provided names.
    """
    packages = {name.partition(".")[0] for name in _imported_from(path)}
    for name in list(sys.modules):
        if name.partition(".")[0] in packages:
            del sys.modules[name]
    with suppress(OSError):  # the notebook may have removed it
        if content is None:
            os.remove(path)
        else:
            with open(path, "wb") as file:
                file.write(content)


def _imported_from(path: str) -> dict[str, ModuleType]:
    """Return the modules imported from a file. The notebook's own has no spec, so it is not one."""
    return {
        name: module
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType and getattr(module.__spec__, "origin", None) == path
    }
