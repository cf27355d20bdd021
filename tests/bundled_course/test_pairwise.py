"""The pairwise exercises: what their strategies reach, and their references on real verdicts."""

import json
import runpy
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from hypothesis import given, seed, settings

import grader

ROOT = Path(__file__).parents[2]
VERDICTS = ROOT.parent / "shared" / "data" / "llmbar_verdicts.jsonl"
OTHER = {"a": "b", "b": "a"}

# Accuracy and positional agreement on the Natural subset of LLMBar (Zeng et al., ICLR 2024).
PUBLISHED = {
    "GPT-4": (0.955, 0.95),
    "ChatGPT": (0.815, 0.71),
    "LLaMA2": (0.805, 0.79),
    "PaLM2": (0.83, 0.80),
    "Falcon": (0.74, 0.52),
}


def test_judge_trust_strategies_reach_close_and_clearly_longer_lengths():
    strategies = runpy.run_path(str(ROOT / "exercises" / "judge_trust" / "strategies.py"))
    seen = Counter()

    @seed(0)
    @settings(max_examples=100, database=None, deadline=None)
    @given(strategies["labelled_pairs"])
    def draw(pairs):
        assert len({pair["question"] for pair in pairs}) == len(pairs) > 0
        for pair in pairs:
            assert pair["a"] != pair["b"]
            ratio = len(pair["a"]) / len(pair["b"])
            lengths = "a longer" if ratio > 1.2 else "b longer" if 1 / ratio > 1.2 else "close"
            seen[lengths, pair["human"]] += 1

    draw()
    assert len(seen) == 6
    assert min(seen.values()) >= 0.05 * seen.total()


@pytest.mark.slow
def test_hard_coding_the_visible_cases_fails_properties_and_hidden_cases(tmp_path):
    exercise = ROOT / "exercises" / "judge_trust"
    cases = yaml.safe_load((exercise / "cases.yaml").read_text(encoding="utf-8"))
    known = [(case["input"]["pairs"], case["expect"]) for case in cases]
    submission = tmp_path / "memorised.py"
    submission.write_text(
        f"KNOWN = {known!r}\n"
        "def evaluate_judge(pairs):\n"
        "    return next((result for seen, result in KNOWN if seen == pairs), KNOWN[0][1])\n",
        encoding="utf-8",
    )
    checks = grader.grade(exercise, submission).checks
    failed = {(check.kind, check.hidden) for check in checks if check.verdict == "failed"}
    assert failed == {("property", False), ("property", True), ("case", True)}


@pytest.fixture(params=PUBLISHED)
def replay(request, monkeypatch):
    """One real judge's recorded verdicts, standing in for the provided judge."""
    if not VERDICTS.exists():
        pytest.skip("the LLMBar verdicts are not beside the repository")
    rows = map(json.loads, VERDICTS.read_text(encoding="utf-8").splitlines())
    natural = {row["id"]: row for row in rows if row["subset"] == "Natural"}

    def judge(question, first, second):
        row = natural[question]
        # A recorded verdict names the answer, not the slot. An unreadable one counts as wrong, so
        # two of them are the same verdict, as in the published positional agreement.
        pick = row["judges"][request.param][first[0] + second[0]] or OTHER[row["human"]]
        return "first" if pick == first[0] else "second"

    monkeypatch.setitem(sys.modules, "provided", SimpleNamespace(judge=judge))
    pairs = [
        {"question": question, "a": "a", "b": "b", "human": row["human"]}
        for question, row in natural.items()
    ]
    accuracy, agreement = PUBLISHED[request.param]
    return SimpleNamespace(pairs=pairs, accuracy=accuracy, agreement=agreement)


def reference(exercise, function):
    return runpy.run_path(str(ROOT / "solutions" / exercise / "reference.py"))[function]


def test_judge_trust_reproduces_the_published_figures(replay):
    evaluate_judge = reference("judge_trust", "evaluate_judge")
    mirrored = [{**p, "a": "b", "b": "a", "human": OTHER[p["human"]]} for p in replay.pairs]
    forward, swapped = evaluate_judge(replay.pairs), evaluate_judge(mirrored)
    flips = forward["position_flip_rate"]
    assert 1 - flips == pytest.approx(replay.agreement)
    accuracy = pytest.approx(replay.accuracy)
    assert (forward["raw_agreement"] + swapped["raw_agreement"]) / 2 == accuracy
    # A flipped pair is right in exactly one of its two runs.
    assert forward["swap_checked_agreement"] + flips / 2 == accuracy


def test_both_orders_reproduces_the_published_figures(replay):
    better_first = [{**p, "a": p["human"], "b": OTHER[p["human"]]} for p in replay.pairs]
    result = reference("both_orders", "compare_orders")(better_first)
    counts = result["both_orders"]
    assert 1 - result["flip_rate"] == pytest.approx(replay.agreement)
    assert (counts["a"] + counts["tie"] / 2) / 100 == pytest.approx(replay.accuracy)


def test_verbosity_bias_reproduces_the_published_figures(replay):
    # The figures cover every pair, so every wrong answer is padded to have it tested.
    padded = [
        {"question": p["question"], "correct": p["human"], "wrong": OTHER[p["human"]] + " padded"}
        for p in replay.pairs
    ]
    result = reference("verbosity_bias", "measure_verbosity")(padded)
    assert 1 - result["ties"] == pytest.approx(replay.agreement)
    assert result["correct_wins"] + result["ties"] / 2 == pytest.approx(replay.accuracy)


def test_self_preference_reproduces_the_published_accuracy(replay):
    # If the judge's model wrote every preferred answer, its rate is its accuracy.
    authored = [
        {**p, f"model_{p['human']}": "own", f"model_{OTHER[p['human']]}": "rival"}
        for p in replay.pairs
    ]
    result = reference("self_preference", "measure_self_preference")(authored, "own")
    assert (result["judge_rate"], result["human_rate"]) == (replay.accuracy, 1)
