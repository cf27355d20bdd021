import gc
import time
from concurrent.futures import ThreadPoolExecutor

from grader.exercise.parameters import parse


def test_two_threads_can_parse_while_garbage_is_collected():
    """Python 3.11.7 raises a SystemError if a thread gives way halfway through a tree."""
    sources = [b"x = " + b"[" * depth + b"1, " * 500 + b"]" * depth for depth in (1, 30)] * 10

    def give_way(*_):
        time.sleep(0.0001)

    gc.callbacks.append(give_way)
    try:
        with ThreadPoolExecutor(2) as pool:
            assert [len(statements) for statements in pool.map(parse, sources)] == [1] * 20
    finally:
        gc.callbacks.remove(give_way)
