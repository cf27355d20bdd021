"""Making the standard library's chance repeatable, so that one submission has one score.

Children, checkers and `grade debug` all do it through this module.
"""

import os
import random
import sys
from collections.abc import Callable
from functools import wraps
from importlib.machinery import ModuleSpec
from math import isfinite
from time import time  # by name, since a test may patch the module
from types import ModuleType
from typing import Any

_CLOCK_UNITS = 1, 10**3, 10**6, 10**9  # in a second
_RECENT_SECONDS = 600
_HASH_MODULUS = 2**61 - 1


def seed_chance() -> None:
    """Seed the shared generators of `random` and numpy, as each load or run of a file begins."""
    random.seed(0)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(0)
        # Where `default_rng()` gets a seed from.
        numpy_random.bit_generator.randbits = random.Random(0).getrandbits


def seed_cell(namespace: dict[str, Any], seed: int, variable: str | None) -> None:
    """Seed the shared generators as a notebook's cell begins, or else only set a variable."""
    if variable:
        namespace[variable] = seed
        return
    random.seed(seed)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(seed)


def chance_state() -> list[Any]:
    """Return something that changes whenever code draws from a generator that it has not seeded."""
    states: list[Any] = [random.getstate(), _entropy.stream.getstate()]
    if numpy_random := sys.modules.get("numpy.random"):
        seeds = getattr(numpy_random.bit_generator.randbits, "__self__", None)
        _, key, position, *_ = numpy_random.get_state()
        states += [(key.tobytes(), position), type(seeds) is random.Random and seeds.getstate()]
    return states


def replace_entropy(seed: str = "libraries") -> None:
    """Have everything that would ask the system for random bytes draw from one seeded stream.

    A load or a run doesn't start the stream again. So two runs of a program in one check get
    different values from `uuid4`, as they would in plain Python.
    """
    real_seed = random.Random.seed

    @wraps(real_seed)
    def seed_generator(self: random.Random, a: Any = None, version: int = 2) -> None:
        real_seed(self, _entropy.seed_for(a), version)

    restart_entropy(seed)
    random.Random.seed = seed_generator  # type: ignore[method-assign]
    vars(random).update(seed=vars(random)["_inst"].seed, _urandom=_entropy.urandom)
    vars(os)["urandom"] = _entropy.urandom
    if hasattr(os, "getrandom"):
        vars(os)["getrandom"] = _entropy.getrandom
    when_imported("ssl", lambda ssl: vars(ssl).update(RAND_bytes=_entropy.urandom))
    for name in "sqlite3", "sqlite3.dbapi2":  # each has a `connect`
        when_imported(name, _give_to_sqlite)


def restart_entropy(seed: str = "student") -> None:
    """Start another stream. Processes that talk to each other need different ones."""
    _entropy.stream.seed(seed)
    _entropy.for_times.clear()
    if tempfile := sys.modules.get("tempfile"):
        vars(tempfile)["_name_sequence"] = None  # it may hold a generator from before


class _Entropy:
    """A stand-in for the system's source of random bytes."""

    def __init__(self) -> None:
        self.stream = random.Random(0)
        self.for_times: dict[float, int] = {}

    def urandom(self, size: int, /) -> bytes:
        return self.stream.randbytes(size)

    def getrandom(self, size: int, flags: int = 0) -> bytes:
        return self.urandom(size)

    def seed_for(self, given: Any) -> Any:
        """Return the seed to use. `random.seed(time.time())` is as good as no seed."""
        if given is None:
            return self.stream.getrandbits(128)
        if type(given) in (int, float) and _is_the_time(given):
            if given not in self.for_times:
                self.for_times[given] = self.stream.getrandbits(128)
            return self.for_times[given]
        return _hash_in_64_bits(given) if type(given) is float and isfinite(given) else given


_entropy = _Entropy()


def _is_the_time(number: float) -> bool:
    now = time()
    return any((now - _RECENT_SECONDS) * unit < number < (now + 1) * unit for unit in _CLOCK_UNITS)


def _hash_in_64_bits(number: float) -> int:
    """Return the seed that `random` makes of a float, as it would outside WebAssembly too."""
    top, bottom = abs(number).as_integer_ratio()
    hashed = top * pow(bottom, -1, _HASH_MODULUS) % _HASH_MODULUS
    if number < 0:
        hashed = -2 if hashed == 1 else -hashed
    return hashed % 2**64


def _give_to_sqlite(module: ModuleType) -> None:
    """Replace the SQL functions `random` and `randomblob` in each new connection."""
    real_connect: Any = vars(module).get("connect")  # a student's file may have this name

    @wraps(real_connect)
    def connect(*args: Any, **kwargs: Any) -> Any:
        made = real_connect(*args, **kwargs)
        made.create_function("random", 0, lambda: _entropy.stream.getrandbits(64) - 2**63)
        made.create_function("randomblob", 1, lambda size: _entropy.urandom(max(1, int(size or 0))))
        return made

    vars(module)["connect"] = connect


def when_imported(library: str, action: Callable[[ModuleType], None]) -> None:
    """Act on a module that is written in Python: now if it is loaded, or else as soon as it is."""

    class Finder:
        def find_spec(self, name: str, *where: Any) -> ModuleSpec | None:
            if name != library:
                return None
            later = sys.meta_path[sys.meta_path.index(self) + 1 :]
            spec = next(filter(None, (each.find_spec(name, *where) for each in later)), None)
            if spec and (loader := spec.loader):
                execute = loader.exec_module

                def execute_and_act(module: ModuleType) -> None:
                    vars(loader)["exec_module"] = execute  # the loader may serve other modules
                    execute(module)
                    action(module)

                vars(loader)["exec_module"] = execute_and_act
            return spec

    if library in sys.modules:
        action(sys.modules[library])
    else:
        sys.meta_path.insert(0, Finder())
