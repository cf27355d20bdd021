"""Translating a child's POSIX paths to and from Windows's, where its folder has another name."""

import re

from grader.values import wire

SEEN_AS = "/grade-scratch"

_SEPARATOR = rb"\\\\"  # a backslash in JSON
# Only a text that is such a path from its start. Anywhere else it could be within more JSON.
_CHILDS_PATH = re.compile(rb'(?<!\\)"' + SEEN_AS.encode() + rb'((?:/[^"\\]*)?)(?=["\\])')
_PATH_OBJECT = re.compile(rb'"FilePath", ?"(?:[^"\\]|\\.)*"')


class ForeignPaths:
    """A rewriter of the paths in messages. It is no guard: the child can send any path at all."""

    def __init__(self, folder: str) -> None:
        self._spelt = wire.pack(folder)[wire.HEADER.size :].strip(b"[]")[1:-1]
        drive, *names = map(re.escape, self._spelt.split(rb"\\"))
        # The backslashes are doubled again in a message that one child passes on to another.
        first = rb"(?P<separator>(?:" + _SEPARATOR + rb"){1,2})"
        rest = rb'(?P<rest>(?:(?P=separator)[^"\\]*)*)'
        self._own_path = re.compile(drive + first + rb"(?P=separator)".join(names) + rest)

    def for_child(self, body: bytes) -> bytes:
        def translate(path: re.Match[bytes]) -> bytes:
            return SEEN_AS.encode() + path["rest"].replace(path["separator"], b"/")

        body = self._own_path.sub(translate, body)
        return _PATH_OBJECT.sub(lambda path: path[0].replace(rb"\\", b"/"), body)

    def for_grader(self, body: bytes) -> bytes:
        def translate(path: re.Match[bytes]) -> bytes:
            return b'"' + self._spelt + path[1].replace(b"/", rb"\\")

        return _CHILDS_PATH.sub(translate, body)
