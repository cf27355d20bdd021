from dataclasses import replace

import pytest

from grader import doctor
from grader.errors import how_to_install
from grader.sandbox.kernel import landlock
from grader.sandbox.launchers import wasm
from grader.sandbox.launchers.native.policy import choose_policy

pytestmark = pytest.mark.own_sandbox

needs_landlock = pytest.mark.skipif(not landlock.abi(), reason="needs Linux with Landlock")


def only(monkeypatch, *attempts):
    attacks = [attack for attack in doctor._ATTACKS if attack.attempt in attempts]
    monkeypatch.setattr(doctor, "_ATTACKS", attacks)


@needs_landlock
def test_every_protection_holds_on_linux(command):
    code, said = command("doctor")
    assert (code, said.count("holds")) == (0, 10)


@pytest.mark.slow
def test_without_guards_only_the_limits_hold():
    policy = replace(choose_policy([]), landlock=0, seccomp=False, user=None, unprivileged=False)
    protections, layers = doctor.examine(policy)
    findings = [(protection.guard, protection.finding) for protection in protections]
    assert {*findings} == {("files", "missing"), ("calls", "missing"), ("limits", "holds")}
    assert "landlock" not in layers


def test_an_attempt_that_fails_anyway_shows_nothing(command, monkeypatch):
    only(monkeypatch, "read_key")
    hopeless = doctor._ATTEMPTS + b"def read_key(targets): open('/no/proc/here')\n"
    monkeypatch.setattr(doctor, "_ATTEMPTS", hopeless)
    code, said = command("doctor")
    assert code == 1 and "UNKNOWN  Keys in" in said and "holds" not in said


@pytest.fixture
def no_guard_of_files(monkeypatch):
    monkeypatch.setattr(
        doctor, "choose_policy", lambda _: replace(choose_policy([]), landlock=0, user=None)
    )


def test_webassembly_is_the_remedy(command, monkeypatch, no_guard_of_files):
    only(monkeypatch, "read")
    monkeypatch.setattr(wasm, "is_installed", lambda: False)
    code, said = command("doctor")
    assert code == 1 and "MISSING  Hidden tests" in said and how_to_install("wasm") in said
