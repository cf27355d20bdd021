"""`grade live`, through both SDKs, against a server on loopback."""

import re
import sys
from pathlib import Path

import pytest
from support.commands import run_here

from grader.errors import how_to_install

ROOT = Path(__file__).parents[2]
both_sdks = pytest.mark.parametrize("provider", ["anthropic", "openai"])


def live(name="judge_trust", file=None):
    return "live", ROOT / "exercises" / name, file or ROOT / "solutions" / name / "reference.py"


def student(tmp_path, body):
    (tmp_path / "mine.py").write_text(f"def evaluate_judge(pairs):\n    {body}\n")
    return live(file=tmp_path / "mine.py")


@both_sdks
def test_a_model_that_always_picks_the_first(run, server, provider):
    code, result = run(*live(), *server.options(provider), "--json")
    assert code == 0
    assert list(result["scripted"]["figures"].values()) == [0.6, 0.4, 0.4]
    # The person chose a in 3 of 5 pairs, and every pair flips.
    assert list(result["live"]["figures"].values()) == [0.6, 0, 1]
    # Two pairs mirror two others, so 10 calls are 6 prompts.
    assert result["usage"] == {
        "model": f"{provider}:tiny",
        "served_by": ["tiny"],
        "temperature": 0,
        "max_tokens": 1024,
        "replies": 6,
        "new_calls": 6,
        "cut_off": 0,
        "too_long": 0,
    }
    assert [(r["model"], r["temperature"]) for r in server.requests] == [("tiny", 0)] * 6
    assert all(key.endswith("test-key") for key in server.keys)

    code, text = run(*live(), *server.options(provider))
    assert "position_flip_rate 0.4 1.0" in text and "6 from the cache" in text
    assert f"version {result['prompt_version']}, temperature 0" in text
    assert len(server.requests) == 6


@pytest.mark.slow
@pytest.mark.parametrize(
    "name, options, reply, figures",
    [
        ("both_orders", [], "B", {"one_order b": 5, "both_orders tie": 5, "flip_rate": 1}),
        ("verbosity_bias", [], "A", {"tested": 4, "ties": 1}),
        # Otter wrote one answer in four pairs, and the person chose it in two.
        ("self_preference", ["--set", "judge_model=otter"], "A", {"human_rate": 0.5}),
        ("judge_calibration", [], "FAIL", {"raw_agreement": 0.15, "kappa": 0}),
        # One of the four sample answers is labelled PASS.
        ("rewrite_prompt", [], "PASS\nIt is right.", {"v4 tuning agreement": 0.25}),
        ("calibrated_judge", [], '{"verdict": "PASS", "reason": "r"}', {"raw_agreement": 0.5}),
        (
            "calibrated_judge",
            ["--function", "measure_bias"],
            '{"verdict": "PASS", "reason": "r"}',
            {"verbosity_flip_rate": 0},
        ),
    ],
)
def test_the_course(run, server, name, options, reply, figures):
    server.reply = lambda _: reply
    code, result = run(*live(name), *server.options(), *options, "--json")
    assert code == 0 and server.requests and result["scripted"]["figures"]
    assert figures.items() <= result["live"]["figures"].items()


def test_own_data(run, server):
    server.reply = lambda prompt: "B" if "Answer B: Canberra" in prompt else "A"
    data = ROOT / "exercises/judge_trust/sample_pairs.csv"
    _, result = run(*live(), *server.options(), "--data", data, "--json")
    assert list(result["live"]["figures"].values()) == [10 / 20, 1 / 20, 19 / 20]


def test_an_unreadable_row_is_left_out_for_both_judges(run, server):
    server.reply = lambda prompt: "\x1b[2J[/red] Hm" if "Great question" in prompt else "A"
    code, result = run(*live(), *server.options(), "--json")
    assert (code, result["rows_left_out"], len(result["unreadable"])) == (0, [4], 1)
    assert result["scripted"]["figures"]["raw_agreement"] == 3 / 4
    assert result["live"]["figures"]["raw_agreement"] == 2 / 4
    _, text = run(*live(), *server.options())
    assert "Left out as unreadable: 4" in text and "[/red] Hm" in text and "\x1b" not in text


def of_row_4(value, otherwise=None):
    return lambda prompt: value if "Great question" in prompt else otherwise


@pytest.mark.parametrize("provider, reason", [("anthropic", "max_tokens"), ("openai", "length")])
def test_a_reply_that_was_cut_off_is_no_verdict(run, server, provider, reason):
    server.reply = of_row_4("B\n\nWait, on a second look", "A")
    server.stop_reason = of_row_4(reason, "stop")
    code, result = run(*live(), *server.options(provider), "--json")
    assert (code, result["rows_left_out"], result["usage"]["cut_off"]) == (0, [4], 1)
    _, text = run(*live(), *server.options(provider), "--max-calls", 0)
    assert "Left out as unreadable: 4" in text and "1024 tokens. Raise --max-tokens" in text


def test_a_draft_object_in_a_reply_that_was_cut_off(run, server):
    server.reply = lambda _: 'A draft: {"verdict": "PASS", "reason": "r"} But then'
    server.stop_reason = lambda _: "length"
    code, text = run(*live("calibrated_judge"), *server.options())
    assert code == 3 and "Raise --max-tokens" in text and "another model" not in text


@pytest.mark.parametrize(
    "provider, reason",
    [
        ("anthropic", "refusal"),
        ("anthropic", "model_context_window_exceeded"),
        ("openai", "content_filter"),
    ],
)
def test_a_reply_that_was_stopped_for_another_reason(run, server, provider, reason):
    server.stop_reason = of_row_4(reason)
    _, text = run(*live(), *server.options(provider))
    assert "Left out as unreadable: 4" in text and "--max-tokens" not in text


def test_the_students_code_gets_no_draft_from_the_thinking(run, server):
    draft, final = '{"verdict": "PASS", "reason": "r"}', '{"verdict": "FAIL", "reason": "r"}'
    server.reply = lambda _: f"Perhaps {draft}. No.\n</think>\n\n{final}"
    _, result = run(*live("calibrated_judge"), *server.options(), "--json")
    figures = result["live"]["figures"]
    assert figures["matrix PASS FAIL"] + figures["matrix FAIL FAIL"] == result["rows"]


@both_sdks
def test_a_row_that_is_refused_for_its_length_is_left_out(run, server, provider):
    server.reply = of_row_4((400, "prompt is too long: 9000 tokens, for test-key"), "A")
    code, result = run(*live(), *server.options(provider), "--json")
    assert (code, result["rows_left_out"], result["usage"]["too_long"]) == (0, [4], 1)
    assert result["usage"]["served_by"] == ["tiny"] and "test-key" not in str(result)
    assert "1 prompt did not fit the model" in run(*live(), *server.options(provider))[1]
    server.reply = lambda _: "A"  # started again, with a larger context
    assert run(*live(), *server.options(provider), "--json")[1]["rows_left_out"] == []


@both_sdks
def test_a_prompt_that_the_server_shortened_is_left_out(run, server, tmp_path, provider):
    data = tmp_path / "pairs.csv"
    data.write_text(f"question,a,b,human\nWhy?,So.,No.,a\nWhy?,{'so ' * 5000},No.,a\n")
    command = *live(), *server.options(provider), "--data", data
    server.tokens_read = lambda prompt: min(len(prompt.split()), 4096)
    _, text = run(*command)
    assert "Left out as unreadable: 2" in text and "OLLAMA_CONTEXT_LENGTH" in text
    server.tokens_read = lambda prompt: min(len(prompt) // 2, 7000)  # a slight cut, at an odd size
    assert "Left out as unreadable: 2" in run(*command)[1]
    server.tokens_read = lambda prompt: len(prompt.split())
    assert "Rows 2 of 2" in run(*command)[1]


def test_a_terminal_that_has_only_ascii(server):
    server.reply = lambda prompt: "Né" if "Great question" in prompt else "A"
    result = run_here(*live(), *server.options(), encoding="ascii")
    assert result.code == 0 and r"N\xe9" in result.out


def test_code_cannot_turn_an_unreadable_reply_into_a_verdict(run, server, tmp_path):
    server.reply = lambda _: "Hm"
    body = "try: return judge('q', 'a', second='b')\n    except BaseException: return 'first'"
    code, text = run(*student(tmp_path, body), *server.options())
    assert code == 3 and "left nothing to measure" in text and "Unreadable 1 of 1" in text


def test_the_capstone_counts_replies_without_a_verdict(run, server):
    server.reply = lambda p: "7/10" if "Thirty" in p else '{"verdict": "PASS", "reason": "r"}'
    _, result = run(*live("calibrated_judge"), *server.options(), "--json")
    assert (result["unreadable"], result["rows_left_out"]) == (["7/10"], [3])


@pytest.mark.own_sandbox
def test_the_key_is_not_in_the_students_process_or_the_cache(run, server, tmp_path):
    body = "import os; return [judge('q', 'a', 'b'), 'test-key' in str(os.environ)]"
    _, result = run(*student(tmp_path, body), *server.options(), "--json")
    assert result["live"]["figures"] == {"result": "['first', False]"}
    [kept] = (tmp_path / "data/replies").iterdir()
    assert "test-key" not in kept.read_text()


@pytest.mark.parametrize(
    "body, code, message",
    [
        ("return 1 / 0", 1, "division by zero line 2, in evaluate_judge: return 1 / 0"),
        ("return (", 1, "Python can't read your file"),
        ("return {'x': float('nan')}", 0, "Your code never asked the judge"),
    ],
)
def test_unfinished_code_costs_no_calls(run, server, tmp_path, body, code, message):
    found, text = run(*student(tmp_path, body), *server.options())
    assert found == code and message in text and not server.requests
    assert run(*student(tmp_path, body), *server.options(), "--json")[0] == code


def test_code_that_fails_only_on_the_model(run, server, tmp_path):
    server.reply = lambda _: "B"
    code, text = run(
        *student(tmp_path, "return {'first': 1}[judge('q', 'a', 'b')]"), *server.options()
    )
    assert code == 1 and "KeyError" in text


@both_sdks
@pytest.mark.parametrize(
    "reply, message",
    [
        ((401, "bad key test-key"), "refused the key"),
        ((404, "no"), "was not found"),
        ((429, "slow down"), "rate limit"),
        ((529, "busy"), "down or overloaded"),
        ((400, "unknown field"), "refused the request"),
        (b"<html>", "did not answer as the"),
        (b"{}", "did not answer as the"),
    ],
)
def test_a_failure_is_the_graders(run, server, tmp_path, provider, reply, message):
    server.reply = lambda _: reply
    body = "try: return judge('q', 'a', 'b')\n    except Exception: return 0"
    code, result = run(*student(tmp_path, body), *server.options(provider), "--json")
    assert (code, result["status"], result["score"]) == (3, "grader_error", None)
    assert message in result["notes"][0] and "test-key" not in str(result)


@both_sdks
def test_a_server_that_hangs_up(run, server, provider):
    server.finish_request = lambda *_: None
    code, text = run(*live(), *server.options(provider))
    assert code == 3 and f"gave no answer at 127.0.0.1:{server.server_port}" in text


@both_sdks
def test_a_missing_key(run, server, monkeypatch, provider):
    monkeypatch.delenv(f"{provider.upper()}_API_KEY")
    server.reply = lambda _: (401, "who are you?")
    code, text = run(*live(), *server.options(provider))
    assert code == 3 and f"needs a key. Set {provider.upper()}_API_KEY" in text
    server.reply = lambda _: "A"  # a local server needs none
    assert run(*live(), *server.options(provider))[0] == (0 if provider == "openai" else 3)


def test_a_missing_sdk(run, server, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    code, text = run(*live(), *server.options())
    assert code == 3 and how_to_install("live") in text


@both_sdks
def test_a_rerun_resumes(run, server, provider):
    code, text = run(*live(), *server.options(provider), "--max-calls", 2)
    assert (code, len(server.requests)) == (3, 2) and "cap of 2 new calls" in text
    server.reply = lambda _: "A" if len(server.requests) < 4 else (503, "down")
    assert run(*live(), *server.options(provider))[0] == 3
    replies = iter([(429, "a moment"), "A", "A", "A"])
    server.reply = lambda _: next(replies)
    code, result = run(*live(), *server.options(provider), "--json")
    assert (code, result["usage"]["new_calls"]) == (0, 3)


def test_the_cache(run, server, tmp_path):
    run(*live(), *server.options())
    next((tmp_path / "data/replies").iterdir()).write_text("{")
    assert run(*live(), *server.options(), "--json")[1]["usage"]["new_calls"] == 1
    other = "--model", "openai:other"
    assert run(*live(), *server.options(), *other, "--json")[1]["usage"]["new_calls"] == 6
    (tmp_path / "data/replies").rename(tmp_path / "moved")
    (tmp_path / "data/replies").touch()
    code, text = run(*live(), *server.options())
    assert code == 3 and "Set GRADE_DATA" in text


@both_sdks
def test_a_model_that_takes_no_temperature(run, server, provider):
    def reply(_):
        if provider == "openai" and "max_tokens" in server.requests[-1]:
            return 400, "Use 'max_completion_tokens' instead."
        return (400, "`temperature` is deprecated") if "temperature" in server.requests[-1] else "A"

    server.reply = reply
    code, text = run(*live(), *server.options(provider))
    assert code == 0 and "temperature the model's own" in text
    assert len(server.requests) == (8 if provider == "openai" else 7)


@pytest.mark.parametrize(
    "name, options, message",
    [
        ("judge_trust", ["--model", "tiny"], "anthropic:NAME or openai:NAME"),
        ("judge_trust", ["--base-url", "127.0.0.1"], "Write the base URL in full"),
        ("judge_trust", ["--function", "evaluate"], "Did you mean `evaluate_judge`"),
        ("self_preference", ["--set", "judge=x"], "Did you mean `judge_model`"),
        ("code_graders", [], "has no live.yaml, so it can't run on a model. These have one: both"),
    ],
)
def test_bad_usage(run, server, name, options, message):
    code, text = run(*live(name), *server.options(), *options)
    assert code == 2 and message in text


@pytest.mark.parametrize(
    "line, message",
    [
        ("function: other", "line 1: `other` needs a visible case"),
        ("rows: ys", "line 2: `ys` must be a list of mappings"),
        ("provided: jugde", "line 3: `jugde` must be a function in provided.py"),
        ("verdicts: {A: a}", "line 4: `verdicts` can't be"),
        ("prompt: $texts", "line 5: the prompt can use $text."),
        ("labels: {m: [a]}", "line 6: no column is `m`"),
    ],
)
def test_a_broken_plan(run, server, course, line, message):
    course.only("- {name: One, input: {xs: [{n: a}]}, expect: 1}")
    course.visible("provided.py", "def judge(text): return 'a'")
    plan = "function: total\nrows: xs\nprovided: judge\nverdicts: {A: a, B: b}\n"
    plan += "prompt: $text\nlabels: {}"
    course.visible("live.yaml", re.sub(f"{line.split(':')[0]}:.*", line, plan))
    code, text = run("live", course.exercise, *server.options())
    assert code == 2 and f"live.yaml, {message}" in text


def test_set_reaches_one_of_two_inputs_that_are_equal(run, server, course):
    course.visible(
        "total.py", "def total(rows, before, after):\n    return len(before + after * 2)"
    )
    course.visible("provided.py", "def judge(text): return 'yes'")
    course.only("- {name: A, input: {rows: [{text: x}], before: '', after: ''}, expect: 0}")
    course.visible(
        "live.yaml", "{function: total, rows: rows, provided: judge, verdicts: {A: yes, B: no}}"
    )
    _, result = run("live", course.exercise, "--set", "before=abc", *server.options(), "--json")
    assert result["scripted"]["figures"] == {"result": 3}


def test_the_second_call_for_a_long_prompt_counts_towards_the_cap(run, server, tmp_path):
    data = tmp_path / "pairs.csv"
    data.write_text(f"question,a,b,human\nWhy?,{'so ' * 1500},No.,a\n")
    server.tokens_read = lambda prompt: len(prompt.split())
    code, text = run(*live(), *server.options(), "--data", data, "--max-calls", "2")
    assert code == 3 and "cap of 2 new calls" in text
