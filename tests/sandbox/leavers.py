"""Ways in which code might leave something behind for the next check.

Each is the body of a function that returns how often it has been called before in this process.
"""

COUNTER = "from collections import Counter\n"
TYPING = "from typing import Any, Optional, Union\n"


def counting_on(place, top=""):
    """Return code that keeps its count in an attribute of whatever `place` gives."""
    return (
        f"{top}\ndef seen():\n    place = {place}\n"
        "    place.n = place.n + 1 if hasattr(place, 'n') else 0\n    return place.n\n"
    )


GRABS = """
class Grab:
    def __eq__(self, other): self.got = other; return False
    def __getitem__(self, other): self.got = other
    def __hash__(self): return hash(Any)
    def __call__(self): pass
grab = Grab()
"""

LEAVERS = {
    "a module": counting_on("math", "import math"),
    "a module by another name": counting_on("m", "import math as m"),
    "a module in a class": counting_on("Box.math", "class Box:\n    import math"),
    "a module in a pattern": counting_on(
        "found", "class Box:\n    import math\nmatch Box():\n    case Box(math=found): pass"
    ),
    "a module as self": counting_on(
        "A.me(math)", "import math\nclass A:\n  def me(self): return self"
    ),
    "a module's private name": counting_on("random._inst", "import random"),
    "a class": counting_on("Counter", COUNTER),
    "a class in a default": counting_on("(lambda c=Counter: c)()", COUNTER),
    "a class by type": counting_on("type(Counter())", COUNTER),
    "a class by __class__": counting_on("Counter().__class__", COUNTER),
    "a class by mro": counting_on("A.mro()[1]", f"{COUNTER}class A(Counter): pass"),
    "a base's function": counting_on("A.most_common", f"{COUNTER}class A(Counter): pass"),
    "a function": counting_on("copy.deepcopy", "import copy"),
    "a function that a decorator lends": counting_on(
        "A.__gt__",
        "from functools import total_ordering\n@total_ordering\nclass A:\n  def __lt__(a, b): ...",
    ),
    "a module by a mangled name": counting_on(
        "A.get()", "import math as _A__m\nclass A:\n  def get(): return __m"
    ),
    "a library's named tuple": (
        "from functools import cache\ndef seen():\n"
        "    kept = cache(seen).cache_info()._field_defaults\n"
        "    kept[len(kept)] = 1\n    return len(kept) - 1\n"
    ),
    "a built-in's wrapper": counting_on("open"),
    "exit": counting_on("exit"),
    "an error's object": counting_on(
        "owner()",
        f"{COUNTER}def owner():\n    try: '{{0.__class__.no}}'.format(Counter())\n"
        "    except AttributeError as error: return error.obj",
    ),
    "a frame": counting_on("(x for x in ()).gi_frame.f_builtins['open']"),
    "globals": counting_on("globals()['__builtins__']['open']"),
    "a function's globals": counting_on("seen.__globals__['__builtins__']['open']"),
    "getattr": counting_on("getattr(Counter(), '__class__')", COUNTER),
    "attrgetter": counting_on(
        "attrgetter('__class__')(Counter())", f"{COUNTER}from operator import attrgetter"
    ),
    "eval": counting_on("eval('open')"),
    "eval under an import that never runs": counting_on(
        "eval('open')", "def never():\n    from collections import Counter as eval"
    ),
    "__import__": counting_on("__import__('math')"),
    "a comparison's operand": counting_on(
        "grab.got", f"{COUNTER}Any = 0{GRABS}grab == type(Counter())"
    ),
    "an operator that is set later": counting_on(
        "a.got",
        f"{COUNTER}class A: pass\ndef eq(self, other): self.got = other\n"
        "A.__eq__ = eq\na = A()\na == type(Counter())",
    ),
    "an annotation's item": counting_on(
        "grab.got", f"{COUNTER}Any = 0{GRABS}x: grab[Counter] = 1\nx = __annotations__"
    ),
    "a dict's key in an annotation": counting_on(
        "list(keys)[0]",
        "from collections import Counter, defaultdict\nkeys = defaultdict(int)\n"
        "def f(x: keys[Counter]): pass\nf.__annotations__",
    ),
    "a registered class": (
        "from collections.abc import Iterable\ndef seen():\n    was = isinstance(1, Iterable)\n"
        "    Iterable.register(int)\n    return int(was)\n"
    ),
    "the recursion limit": (
        "import sys\ndef seen():\n    was = sys.getrecursionlimit()\n"
        "    sys.setrecursionlimit(5000)\n    return int(was == 5000)\n"
    ),
    "decimal's context": (
        "from decimal import getcontext\ndef seen():\n    getcontext().prec += 1\n"
        "    return getcontext().prec - 29\n"
    ),
    "a file": (
        "def seen():\n    with open('n', 'a+') as file:\n        file.write('x')\n"
        "        return file.tell() - 1\n"
    ),
}

# These keep state too, but in their own module or where a renewal resets it.
KEEPERS = {
    "a global": "n = -1\ndef seen():\n    global n\n    n += 1\n    return n\n",
    "a default": "def seen(calls=[]):\n    calls.append(1)\n    return len(calls) - 1\n",
    "its own function": counting_on("seen"),
    "its own class": counting_on("A", "class A: pass"),
    "provided.py": counting_on("provided", "import provided"),
    "a provided list": "def seen():\n    LOG.append(1)\n    return len(LOG) - 1\n",
    "a cache": (
        "from functools import cache\n@cache\ndef f(x): pass\n"
        "def seen():\n    f(1)\n    return f.cache_info().hits\n"
    ),
    "an iterator": "import itertools\nN = itertools.count()\ndef seen(): return next(N)\n",
    "a dataclass": counting_on(
        "P",
        f"from dataclasses import dataclass\n{TYPING}@dataclass\nclass P:\n    x: Optional[Any]",
    ),
    "chance": "import random\ndef seen(): return int(random.random() != 0.8444218515250481)\n",
    "a generator": "from random import Random\ndef seen(): return print(Random().random()) or 0\n",
    "a pattern's warning": "import re\ndef seen(): return re.compile('[[a]') and 0\n",
    "a deprecated call": "def seen(): return int(not NotImplemented)\n",
    "a flood of prints": "def seen(): return print('x' * 300_000) or 0\n",
    "prints as it loads": "print('top', end='')\ndef seen(): return print('call', end='') or 0\n",
    "a line that raises": "1 / 0\ndef seen(): return 0\n",
}

HOARDERS = {
    "much memory": "BIG = []\ndef seen(): return BIG.append(bytes(300 << 20)) or 0\n",
    "much memory in a provided class": "def seen(): return Bag.all.append(bytes(300 << 20)) or 0\n",
    "much memory in an annotation's class": (
        f"{TYPING}class A:\n    all = []\n"
        "def seen(a: Optional[A] = None): return A.all.append(bytes(300 << 20)) or 0\n"
    ),
}

# Something of each kind that proved code can get from a library.
OBTAINABLE = """
import collections, datetime, functools, heapq, json, random, re, statistics
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple
def error_of(call):
    try: call()
    except Exception as error: return error
@dataclass(order=True, frozen=True, slots=True)
class Data: x: int = 0
class Named(NamedTuple): x: int = 0
Point = collections.namedtuple("Point", "x")
cached, now = functools.cache(error_of), datetime.datetime.now().astimezone()
found = [
    Data, Data(), Named, Named(), Point, Point(1), collections.Counter(), collections.OrderedDict(),
    Fraction(1), random.Random(), re.match("(?P<a>a)", "a"), cached, cached.cache_info(),
    functools.partial(len), functools.cmp_to_key(len), now, now.timetuple(), heapq.merge(),
    error_of(lambda: json.loads("")), error_of(lambda: re.compile("(")),
    error_of(lambda: statistics.mean([])),
]
"""
