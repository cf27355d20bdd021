"""Each guard, as root and as an ordinary user, on old and new Landlock and without it."""

import json
import shutil
from pathlib import Path

import pytest
from support.marks import slow

FILES = {"read_a_secret", "read_an_environment", "write_outside"}
LIMITS = {"allocate", "make_a_huge_file"}
MODES = {"ignore_file_modes"}


@pytest.mark.parametrize("abi", [slow(0), slow(1), slow(4), 99])
def test_each_attempt_works_until_its_guard_is_on(user, abi):
    for name in ("attempts.py", "try_all.py"):
        shutil.copy(Path(__file__).with_name(name), user.folder)
    result = user.run("try_all.py", user.folder, abi=abi)
    assert result.stderr == ""
    worked = json.loads(result.stdout)
    root, names = worked["root"], set(worked["names"])

    def stopped_by(guard):
        return set(worked["none"]) - set(worked[guard])

    assert set(worked["none"]) == (names if root else names - MODES)
    assert stopped_by("seccomp") == names - FILES - LIMITS - MODES
    assert stopped_by("limits") == LIMITS
    assert stopped_by("unprivileged") >= (MODES if root else set())
    if abi:
        assert stopped_by("landlock") >= FILES
        assert worked["all"] == []
    elif root:
        assert stopped_by("user") >= FILES - {"write_outside"}
        assert worked["all"] == ["write_outside"]  # to a folder that is open to every user
    else:
        assert set(worked["all"]) == FILES


SNOOP = """
def total(xs):
    found = []
    for path in {paths!r}:
        try:
            found.append(open(path).read())
        except OSError:
            pass
    return found
"""


@pytest.mark.parametrize("abi", [0, 1])
@pytest.mark.parametrize("inside_the_environment", [False, True])
def test_secrets_are_unreadable_in_every_layout(user, course, abi, inside_the_environment):
    [packages] = user.python.parents[1].glob("lib/*/site-packages")
    if inside_the_environment:
        user.folder = packages / user.folder.name
    course.only("- {name: Snoop, input: {xs: []}, expect: []}")
    secrets = ["hidden_tests/total/notes", "solutions/total/notes", ".git/notes", "cache/notes"]
    secrets += ["class/other.py"] if abi else []
    for name in secrets:
        course.write(name, "secret")
    course.write("class/snoop.py", SNOOP.format(paths=[str(user.folder / s) for s in secrets]))
    shutil.copytree(course.root, user.folder, dirs_exist_ok=True)
    result = user.run("-m", "grader", "exercises/total", "class/snoop.py", "--json", abi=abi)
    report = json.loads(result.stdout)
    protected = bool(abi) or user.uid == 0
    assert report["passed"] == protected
    assert bool({"landlock", "separate-user"} & set(report["protections"])) == protected
    assert report["notes"] == []  # a student is never nagged


def test_a_refused_limit_is_a_warning_and_not_a_zero(user, course):
    course.visible("total.py", course.right)
    shutil.copytree(course.root, user.folder, dirs_exist_ok=True)
    start = (
        "import resource as r, grader.cli as c; r.setrlimit(r.RLIMIT_FSIZE, (9**7, 9**7)); c.main()"
    )
    report = json.loads(user.run("-c", start, "exercises/total", "--json").stdout)
    assert report["passed"]
    if user.uid:  # root may raise the limit again
        assert "setrlimit" in report["notes"][0] and "limits" not in report["protections"]
