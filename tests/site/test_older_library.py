"""Code that needs a newer standard library than the course's is pointed out."""

import pytest

from grader.site.older_library import newer_names, this_library


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("import graphlib", [(1, "it has no module `graphlib`.")]),
        ("import math as m\n\nm.lcm(2, 3)", [(3, "it has no `math.lcm`.")]),
        ("from math import gcd, lcm", [(1, "it has no `math.lcm`.")]),
        ("try: from math import lcm\nexcept ImportError: pass", []),
        ("import math, os, numpy\nmath.gcd, math.misspelt, os.sep", []),
        ("from math import *\nfrom os.path import join", []),
    ],
)
def test_what_python_3_9_added(source, found):
    older = this_library()
    del older["graphlib"]
    older["math"].remove("lcm")
    assert list(newer_names(source.encode(), older)) == found
    assert list(newer_names(source.encode(), this_library())) == []
