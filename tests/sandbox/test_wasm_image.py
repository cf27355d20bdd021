"""Keeping WebAssembly's image. A stand-in takes the place of the slow steps of a build."""

import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from grader.errors import MachineError, UsageError
from grader.sandbox.launchers.wasm import contents, image


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADE_WASM_CACHE", str(tmp_path / "images"))
    monkeypatch.setattr(contents, "library_files", dict)
    return tmp_path / "images"


@pytest.fixture
def steps(folder, monkeypatch):
    """Those that have been run."""
    run = []

    def run_step(step, stage):
        run.append(step)
        time.sleep(0.2)
        Path(stage, "image").write_bytes(b"machine code")

    monkeypatch.setattr(image, "_run_step", run_step)
    return run


def test_graders_that_start_together_build_it_once(steps, capsys):
    with ThreadPoolExecutor(4) as pool:
        [file] = set(pool.map(image.ready_image, ["key"] * 4))
    assert (file.read_bytes(), steps) == (b"machine code", ["snapshot", "translate"])
    assert capsys.readouterr().err.count("Step 2 of 2") == 1


def test_a_damaged_one_is_built_again(steps):
    image.ready_image("key").write_bytes(b"machine cod3")
    assert image.ready_image("key").read_bytes() == b"machine code"


def test_a_failed_build_says_why_and_leaves_nothing(folder, monkeypatch):
    monkeypatch.setattr(image, "_RUN_STEP", "raise SystemExit('no room')")
    with pytest.raises(MachineError, match=r"could not be built\. no room"):
        image.ready_image("key")
    assert [path.name for path in folder.iterdir()] == ["lock"]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such modes")
def test_a_folder_that_others_can_change_is_refused(folder, steps):
    folder.mkdir()
    folder.chmod(0o777)
    with pytest.raises(UsageError, match="Other users can change"):
        image.ready_image("key")


def test_the_key_follows_the_childs_code_and_what_that_imports(tmp_path, monkeypatch):
    package = tmp_path / "grader"
    for part in ("sandbox", "values"):
        shutil.copytree(contents.PACKAGE / part, package / part)
    monkeypatch.setattr(contents, "PACKAGE", package)
    keys = [image.image_key()]
    for name, text in [
        ("shared.py", ""),  # nothing imports it yet
        ("values/new.py", "def later():\n    from grader import (\n        shared,\n    )\n"),
        ("shared.py", "changed = True"),
    ]:
        (package / name).write_text(text)
        keys.append(image.image_key())
    assert keys[0] == keys[1] and len(set(keys)) == 3
