"""Each exercise that can run on a model says how, and the command that it gives works."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
NAMES = sorted(path.parent.name for path in ROOT.glob("exercises/*/live.yaml"))


def reply(prompt):
    if "JSON" in prompt:
        return '{"verdict": "PASS", "reason": "r"}'
    return "PASS" if "PASS or FAIL" in prompt else "A"


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_the_readmes_command(run, server, monkeypatch, name):
    readme = (ROOT / "exercises" / name / "README.md").read_text().replace("\\\n", "")
    [command] = re.findall(r"^grade (live .*)", readme, re.MULTILINE)
    words = shlex.split(command)
    words[words.index("http://127.0.0.1:11434/v1")] = server.url
    monkeypatch.chdir(ROOT)
    monkeypatch.delenv("OPENAI_API_KEY")
    server.reply = reply

    code, result = run(*words, f"solutions/{name}/reference.py", "--json")

    assert (code, result["exercise"], result["rows_left_out"]) == (0, name, [])
    assert result["live"]["figures"].keys() == result["scripted"]["figures"].keys()
    assert result["usage"]["new_calls"] == len(server.requests) > 0
