"""Putting a site together: the pages, and under `runtime/` all that grades."""

import gzip
import json
import shutil
import sys
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from grader.exercise.layout import course_files
from grader.site import bytecode, downloads, page, portability
from grader.site.older_library import LIBRARY_FILE, this_library
from grader.site.older_python import VERSION_FILE
from grader.storage import digest, write_files

Files = dict[str, bytes]  # by their paths from the site's folder

_PACKAGE = Path(__file__).parents[1]
_RUNTIME = Path(__file__).with_name("runtime")
_PYODIDE_FILES = "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json"
_STANDARD_LIBRARY = "python_stdlib.zip"
# The folders that `service` imports, directly or not. The modules at grade's top level go too.
_ENGINE = (
    *("checks", "engine", "exercise", "lessons", "notebook"),
    *("report", "sandbox", "submission", "values"),
)
_SERVICE = "__init__", "flashcards", "older_library", "older_python", "quiz_result", "service"
_UNUSED_TOOLS = "bin/", "hypothesis/extra/hypofuzz/", "hypothesis/extra/ghostwriter.py"
_WORKER = "service-worker.js"

# For each page's <meta>. The worker inherits it, so a learner's Python can't call out either.
POLICY = (
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; form-action 'none'"
)


def site_files(course: Path) -> Files:
    """Return all of a site's files.

    Every file in the folder `course` is published, so it must be a copy for students.
    """
    files = page.pages(course, POLICY)
    files["editor.js"] = downloads.editor(page.EDITOR_ENTRY)
    files["licenses.txt"] = downloads.licenses()
    files |= {f"runtime/{name}": content for name, content in _runtime(course).items()}
    script = files.pop(f"runtime/{_WORKER}")
    version = _hash(files)
    names = json.dumps(sorted(files))
    files[_WORKER] = f'const VERSION = "{version}";\nconst FILES = {names};\n\n'.encode() + script
    files[".nojekyll"] = b""  # or GitHub Pages would leave some files out
    return files


def warnings(course: Path) -> list[str]:
    """Return a warning for each thing in the course that a browser can't run."""
    libraries = [path.stem for path in downloads.wheels().iterdir()]
    return list(portability.warnings_for(course, libraries))


def _runtime(course: Path) -> Files:
    files = {path.name: path.read_bytes() for path in _RUNTIME.glob("*.js")}
    pyodide = downloads.pyodide()
    files |= {f"pyodide/{name}": (pyodide / name).read_bytes() for name in _PYODIDE_FILES}
    libraries = _compiled_libraries()
    files[f"pyodide/{_STANDARD_LIBRARY}"] = (libraries / _STANDARD_LIBRARY).read_bytes()
    files["libraries.pack"] = _pack(_read(libraries / "site-packages"))
    files["engine.pack"] = _pack(_read(_compiled_engine() / "site-packages"))
    version = json.dumps(sys.version_info[:2]).encode()
    library = json.dumps(this_library()).encode()
    files["course.pack"] = _pack(_read(course) | {VERSION_FILE: version, LIBRARY_FILE: library})
    return files


def _compiled_libraries() -> Path:
    pyodide, wheels = downloads.pyodide(), downloads.wheels()

    def make(folder: Path) -> None:
        shutil.copy(pyodide / _STANDARD_LIBRARY, folder)
        needed = {name: content for name, content in _read(wheels).items() if _is_needed(name)}
        write_files(needed, folder / "site-packages")
        bytecode.compile_in(folder)

    key = pyodide, wheels, _UNUSED_TOOLS, bytecode.SCRIPT
    return downloads.cached_folder("libraries", key, make)


def _is_needed(name: str) -> bool:
    """Return whether a library's file goes into the site.

    Of Pygments' hundreds of languages, pytest uses two.
    """
    if name.startswith("pygments/lexers/"):
        return Path(name).stem in ("__init__", "_mapping", "diff", "python")
    return not name.startswith(_UNUSED_TOOLS)


def engine_files() -> Files:
    """Return the files of grade that run in the browser, by their paths in site-packages."""
    paths = [*_PACKAGE.glob("*.py"), *(_PACKAGE / f"site/{name}.py" for name in _SERVICE)]
    paths += [path for part in _ENGINE for path in course_files(_PACKAGE / part)]
    return {path.relative_to(_PACKAGE.parent).as_posix(): path.read_bytes() for path in paths}


def _compiled_engine() -> Path:
    files = engine_files()

    def make(folder: Path) -> None:
        write_files(files, folder / "site-packages")
        bytecode.compile_in(folder)

    key = downloads.PYODIDE, _hash(files), bytecode.SCRIPT
    return downloads.cached_folder("engine", key, make)


def _read(folder: Path) -> Files:
    paths = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _hash(files: Mapping[str, bytes]) -> str:
    return digest(sorted((name, sha256(content).digest()) for name, content in files.items()))


def _pack(files: Mapping[str, bytes]) -> bytes:
    """Pack files as a line of JSON with their sizes and then their contents, all in gzip.

    A browser can't open a zip.
    """
    names = sorted(files)
    index = json.dumps([(name, len(files[name])) for name in names])
    return gzip.compress(
        b"".join([f"{index}\n".encode(), *map(files.__getitem__, names)]), 6, mtime=0
    )
