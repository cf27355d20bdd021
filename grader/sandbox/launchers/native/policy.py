"""Deciding how children are confined on this machine, and what they may read."""

import mimetypes
import os
import stat
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from grader.errors import UsageError
from grader.sandbox.kernel import landlock, seccomp
from grader.sandbox.readable import sample_files

# What the interpreter and compiled packages load. /proc would show the grader's environment.
_SYSTEM = [
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/zoneinfo", "/usr/share/locale", "/etc/localtime"),
    *mimetypes.knownfiles,  # `guess_type` fails if one of these exists and can't be read
    *("/dev/random", "/dev/urandom", "/dev/zero"),
]


@dataclass(frozen=True)
class Policy:
    """Which layers confine a child, and which files it may read."""

    landlock: int  # the ABI to use, or 0
    seccomp: bool
    user: int | None  # an unused id to run as, where root has no Landlock
    unprivileged: bool  # drop capabilities
    limits: bool
    readable: list[str]
    listable: list[str]  # only the names in these show: they hold both libraries and secrets
    samples: list[str] = field(default_factory=list)  # of the libraries, to try once confined

    @property
    def protections(self) -> list[str]:
        """The names under which reports list what is active."""
        active = {
            "process": True,
            "limits": self.limits,
            "landlock": self.landlock,
            "seccomp": self.seccomp,
            "separate-user": self.user is not None,
            "no-capabilities": self.unprivileged,
        }
        return [name for name, on in active.items() if on]


def choose_policy(secrets: Iterable[Path], nearby: Iterable[Path] = ()) -> Policy:
    """Return the strongest policy that this machine offers.

    `secrets` are the grader's to guard, and are closed to other users if nothing else can guard
    them. `nearby` folders may hold anything, so they are only left out of the allowed files.
    """
    secrets = [path.resolve() for path in secrets]
    hidden = [*secrets, *(path.resolve() for path in (*nearby, Path(tempfile.gettempdir())))]
    version = _landlock_version()
    libraries = [*library_path(), *_SYSTEM, *os.environ.get("LD_LIBRARY_PATH", "").split(":")]
    libraries.append(os.path.join(sys.base_prefix, "lib"))
    roots = sorted({Path(p).resolve() for p in libraries if os.path.isabs(p) and os.path.exists(p)})
    roots = [root for root in roots if root not in secrets]
    readable = {path for root in roots for path in _without(root, hidden)}
    user = None if version else _spare_user()
    if user is not None:
        for secret in secrets:
            _close(secret)
    return Policy(
        landlock=version,
        seccomp=seccomp.available(),
        user=user,
        unprivileged=sys.platform == "linux" and os.geteuid() == 0,
        limits=sys.platform != "win32",
        readable=sorted(str(path) for path in readable if readable.isdisjoint(path.parents)),
        listable=[str(root) for root in roots if _holds(root, hidden)],
        samples=_samples(hidden, with_files=bool(version)),
    )


def library_path() -> list[str]:
    """Return a child's sys.path: the standard library and installed packages, but no checkout."""
    standard = Path(sysconfig.get_path("stdlib"))
    return [
        entry
        for entry in sys.path
        if Path(entry) == standard
        or Path(entry).name in ("lib-dynload", "DLLs", "site-packages", "dist-packages")
    ]


def _samples(hidden: list[Path], with_files: bool) -> list[str]:
    """Return each folder of libraries and one file in it, for a confined child to try.

    The file is needed because Landlock may allow listing and not reading.
    """
    samples = []
    for entry in filter(os.path.isdir, library_path()):
        allowed = map(str, _without(Path(entry).resolve(), hidden))
        samples += [entry, *(sample_files(allowed)[:1] if with_files else [])]
    return samples


def _landlock_version() -> int:
    cap = os.environ.get("GRADE_LANDLOCK_ABI", "99")
    if not cap.isdecimal():
        raise UsageError(f"GRADE_LANDLOCK_ABI must be a whole number, not {cap!r}.")
    return min(landlock.abi(), int(cap))


def _holds(folder: Path, hidden: list[Path]) -> bool:
    inside = os.path.join(folder, "")
    return any(str(path).startswith(inside) for path in hidden)


def _without(root: Path, hidden: list[Path]) -> Iterator[Path]:
    """Yield paths that cover `root` apart from the hidden ones.

    Landlock can't take back part of an allowed folder, so all that is around a secret is allowed.
    """
    if not _holds(root, hidden):
        yield root
        return
    for entry in root.iterdir():
        if entry not in hidden and not entry.is_symlink():
            yield from _without(entry, hidden)


def _spare_user() -> int | None:
    """Return a user id that owns nothing, if we may become it and still read the libraries."""
    if sys.platform != "linux" or os.geteuid() != 0:
        return None
    import pwd

    folders = {up for entry in _needed() for up in (entry, *entry.parents)}
    if not all(folder.stat().st_mode & stat.S_IXOTH for folder in folders if folder.exists()):
        return None
    taken = {user.pw_uid for user in pwd.getpwall()}
    # Graders that run side by side get different ids, so their children can't meet.
    return next(uid for uid in range(61000 + os.getpid() % 4000, 65534) if uid not in taken)


def _needed() -> list[Path]:
    return [Path(entry).resolve() for entry in (*library_path(), tempfile.gettempdir())]


def _close(secret: Path) -> None:
    """Take away other users' access, unless the child needs a way through."""
    if not any(needed.is_relative_to(secret) for needed in _needed()):
        with suppress(OSError):
            mode = secret.stat().st_mode
            if mode & stat.S_IRWXO and not mode & stat.S_ISVTX:
                secret.chmod(mode & ~stat.S_IRWXO)
