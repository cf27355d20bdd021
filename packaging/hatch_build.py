"""Puts the students' copy of the course in the wheel: student code can read what is installed.

Releasing the course runs every known mistake, which is too slow for every install. So what a
release adds to the course's own files is kept in `bundled.json`, with a hash of the course. A build
uses that while the hash holds, and otherwise releases the course anew.

Running this script renews the file. With `--check` it says whether a release still gives the same.

This folder must have no `__init__.py`, or it would hide the `packaging` library.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

RECORD = "packaging/bundled.json"
_FOLDERS = "exercises", "hidden_tests", "solutions"

# The course's `hash`, the paths of the files that are `copied`, and the text of those `generated`.
Record = dict[str, Any]


class BundleCourse(BuildHookInterface):
    def dependencies(self) -> list[str]:
        """Return what the build must install: the grader's dependencies, if it has to release."""
        return [] if kept_record(Path(self.root)) else self.metadata.core.dependencies

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":  # `grade init` then makes the copy from the checkout
            return
        root, course = Path(self.root), Path(self._scratch.name)
        write_course(root, kept_record(root) or _release_elsewhere(), course)
        build_data["force_include"][str(course)] = "grader/bundled_course"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


def course_hash(root: Path) -> str:
    """Hash the course's file names and contents. Prose is left out: no check depends on it."""
    paths = [path for folder in _FOLDERS for path in (root / folder).rglob("*") if path.is_file()]
    hashed = hashlib.sha256()
    for name in sorted(path.relative_to(root).as_posix() for path in paths):
        if "/." not in name and "/__pycache__/" not in name:
            content = b"" if name.endswith(".md") else (root / name).read_bytes()
            hashed.update(ascii((name, content)).encode())
    return hashed.hexdigest()


def kept_record(root: Path) -> Record | None:
    """Return the stored record, or None if the course has changed since it was made."""
    path = root / RECORD
    record = json.loads(path.read_bytes()) if path.is_file() else {}
    return record if record.get("hash") == course_hash(root) else None


def write_course(root: Path, record: Record, folder: Path) -> None:
    """Write the students' copy that the record describes."""
    files = {name: (root / name).read_bytes() for name in record["copied"]}
    files |= {name: text.encode() for name, text in record["generated"].items()}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def release(root: Path) -> Record:
    """Make and audit the students' copy, as `grade release` does."""
    from grader.distribution.release import students_copy
    from grader.sandbox.launchers.native.policy import choose_policy

    # Only this project's own code runs, so the building machine needs no sandbox.
    policy = replace(choose_policy([]), landlock=0, seccomp=False, user=None, unprivileged=False)
    files = students_copy(root, policy)
    copied = [name for name, content in files.items() if _is_copy(root / name, content)]
    return {
        "hash": course_hash(root),
        "copied": copied,
        "generated": {name: files[name].decode() for name in files if name not in copied},
    }


def _is_copy(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _release_elsewhere() -> Record:
    """Release the course in a new process, so that the build itself never imports the grader."""
    command = [sys.executable, "-B", __file__, "--print"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def main(option: str = "") -> None:
    root = Path(__file__).resolve().parents[1]
    sys.path.insert(0, str(root))  # during a build, the grader is not installed yet
    with tempfile.TemporaryDirectory() as cache:
        os.environ["GRADE_CACHE"] = cache
        record = release(root)
    text = json.dumps(record, indent=1) + "\n"
    if option == "--print":
        print(text)
    elif option != "--check":
        (root / RECORD).write_bytes(text.encode())
    elif record != kept_record(root):
        sys.exit(f"{RECORD} is not what a release gives now. Run `make bundled`, and commit it.")


if __name__ == "__main__":
    main(*sys.argv[1:])
