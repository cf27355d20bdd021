"""A submission that makes everyday calls of the standard library. It also runs as a script.

Each row of everyday.txt is some statements, of which the last is an expression.
"""

import ast
import json
import os
import sys
import tempfile
import threading
from pathlib import Path


class Names(dict):
    """Imports a module when a row first names it."""

    def __missing__(self, name):
        if name not in sys.stdlib_module_names:
            raise KeyError(name)
        return __import__(name)


def raised(function, *args):
    try:
        function(*args)
    except Exception as error:
        return type(error).__name__


def depth(n):
    """Through C as well as Python, which takes far more of the stack."""
    return n and 1 + sum(map(depth, [n - 1]))


def python_depth(n):
    return n and 1 + python_depth(n - 1)


def in_threads(count, function, *args):
    """The results, from threads that are all alive at once."""
    barrier, results = threading.Barrier(count), []

    def work():
        barrier.wait()
        results.append(function(*args))

    threads = [threading.Thread(target=work) for _ in range(count)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return results


def outcome(row, home):
    """In a new folder, which holds the file `a` and the folder `d` with the file `d/b`."""
    os.chdir(tempfile.mkdtemp(dir=home))
    Path("a").write_text("text")
    Path("d").mkdir()
    Path("d/b").write_text("more")
    names = Names(globals())
    *statements, last = ast.parse(row).body
    try:
        exec(compile(ast.Module(statements, []), "row", "exec"), names, names)
        return repr(eval(compile(ast.Expression(last.value), "row", "eval"), names, names))
    except Exception as error:
        return f"raised {type(error).__name__}: {error}"


def outcomes(rows):
    home = os.getcwd()
    return {row: outcome(row, home) for row in rows}


if __name__ == "__main__":
    result = Path("outcomes.json").resolve()
    result.write_text(json.dumps(outcomes(json.loads(sys.argv[1]))))
