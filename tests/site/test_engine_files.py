"""A site carries the part of grade that it runs."""

import re

from grader.site.build import engine_files


def test_the_browser_gets_every_module_that_the_service_imports():
    sources = {
        name.removesuffix(".py").removesuffix("/__init__").replace("/", "."): content.decode()
        for name, content in engine_files().items()
        if name.endswith(".py")
    }
    reached, waiting = set(), {"grader.site.service"}
    while waiting:
        module = waiting.pop()
        assert module in sources
        reached.add(module)
        waiting |= set(re.findall(r"(?m)^ *from (grader[\w.]*) import", sources[module])) - reached
