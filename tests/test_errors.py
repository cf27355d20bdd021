import importlib.metadata
import sys

import pytest

from grader.errors import how_to_install

METADATA = """\
Name: gradewell
Requires-Dist: click>=8.2
Requires-Dist: openai; extra == 'dev'
Requires-Dist: anthropic>=1; extra == 'live'
Requires-Dist: openai; extra == 'live'
"""


@pytest.mark.parametrize(
    ("installer", "files", "python", "command"),
    [
        ("pip", [], "/v/python", "/v/python -m pip install"),
        ("pip", [], "/my env/python", '"/my env/python" -m pip install'),
        ("uv", [], "/v/python", "uv pip install --python /v/python"),
        ("uv", ["pipx_metadata.json"], "/v/python", "pipx inject gradewell"),
    ],
)
def test_the_advice_suits_the_installer(tmp_path, monkeypatch, installer, files, python, command):
    info = tmp_path / "gradewell/gradewell-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(METADATA)
    (info / "INSTALLER").write_text(f"{installer}\n")
    for name in files:
        (info.parent / name).touch()
    monkeypatch.syspath_prepend(info.parent)
    monkeypatch.setattr(sys, "prefix", str(info.parent))
    monkeypatch.setattr(sys, "executable", python)
    assert how_to_install("live").endswith(f': {command} "anthropic>=1" "openai"')


def test_the_advice_for_this_very_install():
    assert '"distributed>=' in how_to_install("cluster")


def test_the_advice_for_a_checkout_that_is_not_installed(monkeypatch):
    monkeypatch.setattr(importlib.metadata, "distributions", lambda name: [])
    assert how_to_install("live").endswith('pip install ".[live]"')
