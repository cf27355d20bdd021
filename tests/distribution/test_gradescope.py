"""The zip and its run_autograder. setup.sh needs the package index: .ci/install-checks runs it."""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from grader import GradeError, local
from grader.distribution.gradescope import runner
from grader.sandbox.kernel import landlock

EXAMPLE = Path(__file__).parents[2] / "docs/example_course"

needs_landlock = pytest.mark.skipif(
    not landlock.abi(), reason="or a spare user: see install-checks"
)


@pytest.fixture
def image(course, command, tmp_path):
    """Gradescope's folder, with this environment in place of the one that setup.sh makes."""
    course.write("solutions/total/reference.py", course.right)
    course.write("solutions/total/mistakes/a.py", '"""Too small."""\ntotal = lambda x: sum(x) % 99')
    assert "Autograder Points to 3." in command("gradescope", "total")[1]
    return unpack(course.root / "total-autograder.zip", tmp_path / "autograder")


def unpack(archive, root):
    zipfile.ZipFile(archive).extractall(root / "source")
    (root / "submission").mkdir()
    (root / "submission_metadata.json").write_text("{}")
    (root / "venv").symlink_to(sys.prefix)
    return root


def submit(root, files):
    for name, source in files.items():
        (root / "submission" / name).write_text(source)
    environment = {**os.environ, "AUTOGRADER_ROOT": str(root)}
    script = ["bash", root / "source/run_autograder"]
    done = subprocess.run(script, env=environment, capture_output=True, text=True)
    return json.loads((root / "results/results.json").read_text()), done


def test_the_zip_carries_the_grader_and_pins_what_it_needs(course, image):
    archive = zipfile.ZipFile(course.root / "total-autograder.zip")
    assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    [name] = [name for name in archive.namelist() if name.endswith(".whl")]
    wheel = zipfile.ZipFile(io.BytesIO(archive.read(name)))
    assert "grader/engine/grader.py" in wheel.namelist()
    assert not any(
        "grader/bundled_course" in name or name.endswith(".pyc") for name in wheel.namelist()
    )
    lines = archive.read("requirements.txt").decode().lower().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    metadata = wheel.read(next(n for n in wheel.namelist() if n.endswith("METADATA"))).decode()
    needs = [line for line in metadata.splitlines() if line.startswith("Requires-Dist")]
    for need in (Requirement(line.split(": ")[1]) for line in needs if ";" not in line):
        assert pins[need.name.lower()] in need.specifier


@needs_landlock
def test_results_show_visible_detail_as_text_and_no_hidden_detail(image):
    source = "def total(xs):\n    print('<script>\\x1b[2J', xs)\n    return xs[0]"
    results, _ = submit(image, {"my file (2).py": source})
    assert (results["score"], results["output_format"]) == (1, "text")
    assert [(t["status"], t["visibility"], t["output_format"]) for t in results["tests"]] == [
        ("failed", "visible", "text"),
        ("passed", "visible", "text"),
        ("failed", "after_published", "text"),
    ]
    assert "<script>\\x1b[2J [1, 2, 3]" in results["tests"][0]["output"]
    assert "77001" not in json.dumps(results)


@needs_landlock
def test_secrets_are_closed_and_a_hidden_failure_stays_hidden(image):
    paths = "source/course/hidden_tests/total/cases.yaml", "submission_metadata.json"
    reads = "".join(f"open({str(image / path)!r})\n" for path in paths)
    results, _ = submit(image, {"total.py": reads + "def total(xs): return sum(xs) % 99"})
    assert results["output"].count("PermissionError") == 2
    assert "2 of 2 visible checks passed" in results["output"]
    assert [t["visibility"] for t in results["tests"] if "Too small" in t["output"]] == [
        "after_published"
    ]
    assert "Too small" not in results["output"]


@needs_landlock
def test_a_student_is_told_what_to_hand_in(image):
    results, _ = submit(image, {"essay.pdf": "words"})
    assert "There is no .py or .ipynb file, only essay.pdf" in results["output"]


@pytest.mark.slow
@needs_landlock
@pytest.mark.parametrize(
    ("name", "work", "points"), [("shop", "shop/*.py", 4), ("leap", "test_leap.py", 2)]
)
def test_a_package_and_a_students_tests(command, tmp_path, name, work, points):
    example = shutil.copytree(EXAMPLE, tmp_path / "example")
    assert f"Autograder Points to {points}." in command("gradescope", name, cwd=example)[1]
    root = unpack(example / f"{name}-autograder.zip", tmp_path / "autograder")
    runner.rehearse(root)
    (root / "submission" / work).parent.mkdir(exist_ok=True)
    for folder, score in (
        (example / "solutions" / name, points),
        (example / "exercises" / name, 0),
    ):
        files = {path.relative_to(folder): path.read_text() for path in folder.glob(work)}
        assert submit(root, files)[0]["score"] == score


@pytest.mark.parametrize("broken", ["venv", "source/course/hidden_tests/total/cases.yaml"])
def test_our_failure_is_not_a_zero(course, image, broken):
    (image / broken).unlink()
    (image / broken).write_text("- {secret: 88003}")
    results, done = submit(image, {"total.py": course.right})
    assert done.returncode and done.stderr
    assert "score" not in results and "tests" not in results
    assert "not a zero" in results["output"] and "secret" not in results["output"]


def test_nothing_runs_where_secrets_could_be_read(image, monkeypatch):
    bare = replace(local.choose_policy([]), landlock=0, user=None)
    monkeypatch.setattr(local, "choose_policy", lambda *_: bare)
    with pytest.raises(GradeError, match=r"could read .*submission_metadata.json"):
        runner.grade(image)


@needs_landlock
def test_the_image_fails_to_build_if_the_reference_fails_in_it(image):
    runner.rehearse(image)
    (image / "source/course/solutions/total/reference.py").write_text("import absent")
    with pytest.raises(GradeError, match=r"fails for a right answer too.*absent"):
        runner.rehearse(image)


def test_options_and_refusals(course, command, tmp_path):
    course.configure("limits: {memory_mb: 1024}")
    more = course.write("more.txt", "pandas==2.2.3")
    _, said = command("gradescope", "total", "--requirements", more, "--minutes", 20)
    assert "at least 1280 MB" in said
    archive = zipfile.ZipFile(course.root / "total-autograder.zip")
    assert archive.read("more-requirements.txt") == b"pandas==2.2.3"
    assert b" 1180 " in archive.read("run_autograder")
    assert "inside exercises/" in command("gradescope", "--out", "a.zip", cwd=course.exercise)[1]
    command("release", tmp_path / "copy")
    assert "students' copy" in command("gradescope", "total", cwd=tmp_path / "copy")[1]


@needs_landlock
@pytest.mark.slow
def test_the_script_counts_tries_and_gives_no_score_without_metadata(course, command, tmp_path):
    command("gradescope", "total", "--tries", 2)
    root = unpack(course.root / "total-autograder.zip", tmp_path / "autograder")
    results, done = submit(root, {"total.py": course.right})
    assert "score" not in results and "submission_metadata.json is missing or" in done.stderr
    metadata = {"created_at": "2027-02-01T09:00:00-08:00", "previous_submissions": []}
    (root / "submission_metadata.json").write_text(json.dumps(metadata))
    results, _ = submit(root, {})
    assert results["score"] == 3 and results["output"].endswith("Tries left: 1 of 2.")
