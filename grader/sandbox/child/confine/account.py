"""The user that a child appears to be. The machine's own list of users is closed to it."""

import grp
import os
import pwd
from collections.abc import Callable
from functools import partial
from typing import Any

from grader.sandbox.child.wrapping import wrap


def install() -> None:
    """Make `pwd`, `grp` and `os.getlogin` know the child's own user and group."""
    name = os.environ["USER"]
    wrap(os, "getlogin", lambda _: name)
    wrap(pwd, "getpwuid", partial(_look_up, partial(_user, name)))
    wrap(pwd, "getpwnam", partial(_look_up, partial(_user, name)))
    wrap(grp, "getgrgid", partial(_look_up, partial(_group, name)))
    wrap(grp, "getgrnam", partial(_look_up, partial(_group, name)))


def _look_up(own_entry: Callable[[], Any], original: Callable[[Any], Any], key: Any) -> Any:
    entry = own_entry()
    name, _, number, *_ = entry
    return entry if key in (name, number) else original(key)


def _user(name: str) -> pwd.struct_passwd:
    home = os.environ.get("HOME", "/")
    return pwd.struct_passwd((name, "x", os.getuid(), os.getgid(), "", home, "/bin/sh"))


def _group(name: str) -> grp.struct_group:
    return grp.struct_group((name, "x", os.getgid(), []))
