"""What a site needs of other projects, fetched with the user's own npm and pip, and then kept."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from grader.errors import GraderError, UsageError
from grader.storage import cache_folder, digest

PYODIDE = "pyodide@314.0.8"  # runtime/interpreter.js uses its private parts
PYTHON = "3.14"
_PLATFORM = "pyemscripten_2026_0_wasm32"

_WHEELS = [
    "fsrs==6.3.4",
    "hypothesis==6.177.3",
    "iniconfig==2.3.1",
    "Jinja2==3.1.6",
    "msgspec==0.23.0",
    "packaging==26.4",
    "pluggy==1.7.0",
    "Pygments==2.21.1",
    "pytest==9.2.0",
    "sortedcontainers==2.4.0",
    "typing_extensions==4.16.0",
]
# These have no wheel for the browser, but work without their machine code.
_LINUX_WHEELS = ["MarkupSafe==3.0.4", "PyYAML==6.0.5"]

_EDITOR = [
    "@codemirror/autocomplete@6.20.4",
    "@codemirror/commands@6.11.2",
    "@codemirror/lang-python@6.2.1",
    "@codemirror/language@6.13.1",
    "@codemirror/lint@6.9.8",
    "@codemirror/search@6.7.3",
    "@codemirror/state@6.7.6",
    "@codemirror/streamparser@6.0.0",
    "@codemirror/view@6.44.3",
    "@lezer/common@1.5.7",
    "@lezer/highlight@1.2.5",
    "@lezer/lr@1.4.14",
    "@lezer/python@1.1.21",
    "@marijn/find-cluster-break@1.0.4",
    "codemirror@6.0.2",
    "crelt@1.0.7",
    "esbuild@0.28.2",
    "style-mod@4.1.5",
    "w3c-keyname@2.2.8",
]


def pyodide() -> Path:
    """Return the folder of Pyodide's npm package."""
    return _npm_packages([PYODIDE]) / "pyodide"


def wheels() -> Path:
    """Return a folder in which the browser's Python libraries are installed."""

    def install(folder: Path) -> None:
        _pip(_LINUX_WHEELS, "manylinux_2_28_x86_64", "manylinux2014_x86_64", folder=folder)
        for machine_code in list(folder.rglob("*.so")):
            machine_code.unlink()
        _pip(_WHEELS, _PLATFORM, folder=folder)

    return cached_folder("wheels", (_WHEELS, _LINUX_WHEELS, _PLATFORM), install)


def editor(entry: str) -> bytes:
    """Return one JavaScript module, with all that the module `entry` imports from CodeMirror."""

    def bundle(folder: Path) -> None:
        project = _npm_packages(_EDITOR).parent
        flags = "--bundle", "--minify", "--format=esm", f"--outfile={folder / 'editor.js'}"
        run([executable("npm"), "exec", "--no", "--", "esbuild", *flags], project, entry)

    return (cached_folder("editor", (_EDITOR, entry), bundle) / "editor.js").read_bytes()


def licenses() -> bytes:
    """Return the licence notices that must go with what the site redistributes."""
    notices = [f"{PYODIDE} is under the Mozilla Public License 2.0. See pyodide.org.".encode()]
    for folder in (_npm_packages(_EDITOR), wheels()):
        for path in sorted(filter(Path.is_file, folder.rglob("LICENSE*"))):
            notices += [path.relative_to(folder).as_posix().encode(), path.read_bytes()]
    return b"\n\n".join(notices)


def require_node() -> None:
    """Raise a UsageError if npm or Node.js is missing, so that no slow work is begun in vain."""
    for name in ("npm", "node"):
        executable(name)


def cached_folder(name: str, key: object, make: Callable[[Path], None]) -> Path:
    """Return the cache's folder for this name and key, which `make` fills the first time.

    The folder is there only once `make` has finished.
    """
    folder = cache_folder() / "site" / f"{name}-{digest(key)}"
    if not folder.is_dir():
        folder.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, name)
            draft.mkdir()
            make(draft)
            if not folder.is_dir():  # another build may have been quicker
                draft.rename(folder)
    return folder


def run(command: Sequence[str | Path], cwd: Path | None = None, input: str = "") -> None:
    """Run a command. If it fails, raise a GraderError with its last lines."""
    done = subprocess.run(
        command, cwd=cwd, input=input, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        said = "\n".join(done.stderr.strip().splitlines()[-8:])
        raise GraderError(f"{Path(command[0]).name} failed, so no site was written:\n{said}")


def _npm_packages(packages: list[str]) -> Path:
    def install(folder: Path) -> None:
        flags = "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"
        run([executable("npm"), "install", "--prefix", folder, *flags, *packages])

    return cached_folder("npm", packages, install) / "node_modules"


def _pip(packages: list[str], *platforms: str, folder: Path) -> None:
    pip = [sys.executable, "-m", "pip"] if find_spec("pip") else [executable("pip")]
    flags = ["--no-deps", "--no-compile", "--only-binary=:all:", f"--python-version={PYTHON}"]
    flags += [f"--platform={platform}" for platform in platforms]
    run([*pip, "install", "--target", folder, *flags, *packages])


def executable(name: str) -> str:
    """Return a command's path, or raise a UsageError that says how to install it."""
    if path := shutil.which(name):
        return path
    remedy = "Install pip" if name == "pip" else "Install Node.js, with its npm"
    raise UsageError(f"`grade site` needs {name}, to fetch Python for the browser. {remedy}.")
