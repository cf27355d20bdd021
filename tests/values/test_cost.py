"""Large values cost little time and memory, whoever returns them."""

import subprocess
import sys
from pathlib import Path

import pytest

CPU_SECONDS = 20  # several times what any needs, and far less than a quadratic search would
MEMORY = 400 << 20


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces both limits")
@pytest.mark.parametrize("values", ["deep", "deep_and_wide", "wide", "huge", "shared"])
def test_large_values_cross_compare_and_show_within_limits(values):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))

    words = [sys.executable, Path(__file__).with_name("large_values.py"), values, "1"]
    done = subprocess.run(words, preexec_fn=limit, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]


def test_a_deep_or_shared_result_costs_only_its_case(course):
    trie = "{a: " * 40 + "1" + "}" * 40
    course.only(f"""
        - {{name: Right, input: {{xs: [40, 1]}}, expect: {trie}}}
        - {{name: Deepest, input: {{xs: [200, 1]}}, expect: {trie}}}
        - {{name: Shared, input: {{xs: [40, 2]}}, expect: 0}}
    """)
    source = """
        def total(xs):
            value = 1
            for _ in range(xs[0]):
                value = dict.fromkeys("ab"[: xs[1]], value)
            return value
    """
    right, deepest, shared = course.grade(source).checks
    assert (right.verdict, deepest.verdict) == ("passed", "failed")
    assert "expected 1 (int), but got {'a': {'a':" in deepest.message
    assert "larger than 8 MB" in shared.message
