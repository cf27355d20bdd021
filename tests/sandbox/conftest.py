import os
import shutil
import stat
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import pytest

from grader.sandbox.kernel import landlock

NOBODY = 65534


def _public(path):
    path = Path(path).resolve()
    return path.exists() and all(up.stat().st_mode & stat.S_IXOTH for up in (path, *path.parents))


@pytest.fixture(scope="session")
def installed():
    """The Python of a normal install of the grader, in a place that every user can read."""
    if not landlock.abi():
        pytest.skip("needs Linux with Landlock")
    version = "python{}.{}".format(*sys.version_info)
    candidates = [sys._base_executable, f"/usr/bin/{version}"]
    base = next((python for python in candidates if os.geteuid() or _public(python)), None)
    if base is None:
        pytest.skip(f"needs a {version} that other users can read")
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        subprocess.run([base, "-m", "venv", "--without-pip", name], check=True)
        packages = Path(name, "lib", version, "site-packages")
        for package in ("grader", "click", "msgspec", "yaml", "psutil", "platformdirs"):
            shutil.copytree(import_module(package).__path__[0], packages / package)
        yield Path(name, "bin/python")


class User:
    def __init__(self, python, folder, uid):
        self.python, self.folder, self.uid = python, folder, uid

    def run(self, *args, abi=99):
        """Run Python as this user, who owns everything in `folder`."""
        become = {}
        if self.uid != os.geteuid():
            become = {"user": self.uid, "group": self.uid, "extra_groups": []}
            for path in (self.folder, *self.folder.rglob("*")):
                os.lchown(path, self.uid, self.uid)
        environment = {"GRADE_LANDLOCK_ABI": str(abi), "GRADE_CACHE": str(self.folder / "cache")}
        command = [self.python, *map(str, args)]
        options = {"cwd": self.folder, "env": environment, "capture_output": True, "text": True}
        return subprocess.run(command, **options, **become)


@pytest.fixture(params=["root", "ordinary"])
def user(request, installed):
    if request.param == "root" and os.geteuid():
        pytest.skip("needs root")
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield User(installed, Path(name), 0 if request.param == "root" else os.geteuid() or NOBODY)
