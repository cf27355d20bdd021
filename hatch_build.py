"""Puts the students' copy of the course in the wheel: student code can read what is installed."""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleCourse(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":  # `grade init` then makes the copy from the checkout
            return
        course = Path(self._scratch.name, "course")
        environment = os.environ | {"GRADE_CACHE": str(Path(self._scratch.name, "cache"))}
        subprocess.run([sys.executable, "-B", __file__, course], env=environment, check=True)
        build_data["force_include"][str(course)] = "grader/bundled_course"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


if __name__ == "__main__":
    from grader.distribution.release import students_copy
    from grader.sandbox.launchers.policy import choose_policy
    from grader.storage import write_files

    # Only this project's own code runs, so the building machine needs no sandbox.
    unconfined = replace(
        choose_policy([]), landlock=0, seccomp=False, user=None, unprivileged=False
    )
    write_files(students_copy(Path(__file__).resolve().parent, unconfined), Path(sys.argv[1]))
