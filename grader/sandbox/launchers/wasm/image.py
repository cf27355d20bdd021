"""Keeping the image: it is built once for each version of what goes into it.

It is machine code that a host runs, so it lives in the cache, where only its owner can write.
"""

import os
import platform
import shutil
import sqlite3
import stat
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

from grader.errors import MachineError, UsageError
from grader.sandbox.launchers.wasm import contents
from grader.storage import cache_folder, digest

_HERE = Path(__file__).parent
_RECIPE = "building.py", "contents.py", "runtime.py", "child.wit", "fixed_hashes.wat"
_PACKAGES = "wasmtime", "componentize-py", "pytest", "pluggy", "iniconfig", "packaging", "pygments"
_STEPS = {"snapshot": "starting Python and saving it", "translate": "compiling it for this machine"}
_RUN_STEP = "import sys; sys.path[:] = sys.argv[1:]; from {} import building; building.{}()"
_PATIENCE_SECONDS = 1800  # for another grader's build
_KEPT_SECONDS = 7 * 24 * 3600  # after its last use: another install may share the cache


def image_key() -> str:
    """Return a key for all that goes into the image. Machines that grade alike have the same."""
    recipe = [(_HERE / name).read_bytes() for name in _RECIPE]
    return digest(contents.own_files(), recipe, [version(name) for name in _PACKAGES])


def ready_image(key: str) -> Path:
    """Return the image's file, building it first if it is missing or damaged.

    Progress goes to stderr.
    """
    folder = _private_folder()
    # Machines may share a home folder, and the code uses all that its own processor offers.
    name = digest(key, sys.platform, platform.node())
    if image := _whole_image(folder, name):
        return image
    with _locked(folder / "lock"):
        return _whole_image(folder, name) or _build(folder, name)


def _private_folder() -> Path:
    folder = Path(os.environ.get("GRADE_WASM_CACHE") or cache_folder() / "wasm").resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if sys.platform != "win32":
        status = folder.stat()
        if status.st_uid != os.getuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
            raise UsageError(
                f"Other users can change {folder}, which holds code that grade runs. "
                "Remove it, or set GRADE_WASM_CACHE to a folder of your own."
            )
    return folder


def _whole_image(folder: Path, name: str) -> Path | None:
    """Return the image of this name if its checksum is right, and mark it as recently used."""
    for image in folder.glob(f"{name}.*.image"):
        with suppress(OSError):
            if image.name == _file_name(name, image):
                with suppress(OSError):
                    os.utime(image)
                return image
    return None


def _file_name(name: str, image: Path) -> str:
    """Return the name for an image, with its checksum: damaged machine code could do anything."""
    checksum = 0
    with image.open("rb") as file:
        while chunk := file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return f"{name}.{checksum:08x}.image"


@contextmanager
def _locked(file: Path) -> Iterator[None]:
    """Hold a lock against other graders.

    It is SQLite's, which works on every system and goes with a process that is killed.
    """
    with closing(sqlite3.connect(file, timeout=0.2)) as database:
        deadline, has_said = time.monotonic() + _PATIENCE_SECONDS, False
        while not database.in_transaction:
            try:
                database.execute("BEGIN EXCLUSIVE")  # in short waits, so that Ctrl-C is heard
            except sqlite3.DatabaseError as error:
                if "locked" not in str(error) or time.monotonic() > deadline:
                    raise MachineError(f"The lock {file} can't be taken: {error}.") from error
                if not has_said:
                    has_said = True
                    _say("Waiting for another grader to build Python for WebAssembly.")
        yield


def _build(folder: Path, name: str) -> Path:
    _say("Building Python for WebAssembly. That is done once, and takes about a minute.")
    _remove_unused(folder)
    with tempfile.TemporaryDirectory(dir=folder, prefix="building-") as stage:
        for path, source in (contents.library_files() | contents.own_files()).items():
            Path(stage, "app", path).parent.mkdir(parents=True, exist_ok=True)
            Path(stage, "app", path).write_bytes(source)
        for number, (step, doing) in enumerate(_STEPS.items(), 1):
            _say(f"  Step {number} of {len(_STEPS)}: {doing}")
            _run_step(step, stage)
        built = Path(stage, "image")
        return built.replace(folder / _file_name(name, built))


def _run_step(step: str, stage: str) -> None:
    paths = [os.path.abspath(entry) for entry in sys.path if entry]
    done = subprocess.run(
        [sys.executable, "-c", _RUN_STEP.format(__package__, step), *paths],
        cwd=stage,
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    if done.returncode:
        said = done.stderr.decode(errors="replace")[-1500:]
        raise MachineError(f"Python for WebAssembly could not be built. {said}".strip())


def _remove_unused(folder: Path) -> None:
    for stage in folder.glob("building-*"):  # of a build that was killed
        shutil.rmtree(stage, ignore_errors=True)
    for image in folder.glob("*.image"):
        with suppress(OSError):
            if image.stat().st_mtime < time.time() - _KEPT_SECONDS:
                image.unlink()


def _say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)
