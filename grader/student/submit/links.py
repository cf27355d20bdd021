"""A student's personal link. It is kept in their own data folder, which no check can read."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec

from grader.errors import UsageError
from grader.report.receipt import is_loopback
from grader.storage import data_folder, write_whole

_LINKS_FILE = "links.json"  # each link by its course's folder. Under "" is the last one given
_LINK = re.compile(r"(?P<address>https?://[!-~]+?)/link#(?P<token>[0-9a-f]+)")


class ServerLink(NamedTuple):
    """A server's address, and the secret that says who is asking."""

    address: str
    token: str


def parse_link(text: str) -> ServerLink:
    """Read a link. Raise a UsageError if it is none, or if it could be read on its way."""
    with suppress(ValueError):
        if match := _LINK.fullmatch(text.strip().strip("<>\"'")):
            address = urlsplit(match["address"])
            if address.scheme == "https" or is_loopback(address.hostname):
                return ServerLink(match["address"], match["token"])
            raise UsageError(
                "This link starts with http://, so others on the network could read it. Nothing "
                "was sent. Ask your instructor for one that starts with https://."
            )
    raise UsageError('That is not a whole link. Give it in quotes, as in "https://…/link#…".')


def remembered_link(course: Path | None) -> ServerLink | None:
    """Return the link for a course's folder or, outside any course, the last one that was given.

    A folder that has none gets the last one only if no other server is known.
    """
    links = _read()
    if course and str(course) in links:
        return links[str(course)]
    is_certain = course is None or len({link.address for link in links.values()}) == 1
    return links.get("") if is_certain else None


def remember_link(course: Path | None, link: ServerLink) -> None:
    """Keep a link for the next time. It replaces any older one for the same server."""
    links = {key: link if old.address == link.address else old for key, old in _read().items()}
    links |= {"": link, str(course or link.address): link}
    path = data_folder() / _LINKS_FILE
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    write_whole(path, msgspec.json.encode(links))


def _read() -> dict[str, ServerLink]:
    with suppress(OSError, msgspec.DecodeError):
        content = (data_folder() / _LINKS_FILE).read_bytes()
        return msgspec.json.decode(content, type=dict[str, ServerLink])
    return {}
