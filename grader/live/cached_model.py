"""Asking a model as seldom as possible: each reply is kept on disk, and new calls are capped."""

from collections.abc import Callable
from contextlib import suppress

import msgspec

from grader.errors import GraderError
from grader.live.providers import Connection, Model, Reply
from grader.storage import cache_folder, digest, write_whole

Progress = Callable[[int, int], None]  # is told how many steps are done, and of how many


class Usage(msgspec.Struct, frozen=True):
    """What a figure was measured with."""

    model: str
    served_by: list[str]
    temperature: int | None
    max_tokens: int
    replies: int
    new_calls: int


class CachedModel:
    def __init__(self, model: Model, max_tokens: int, max_calls: int) -> None:
        self.model, self._max_tokens, self._max_calls = model, max_tokens, max_calls
        self._connection: Connection | None = None
        self._replies: dict[str, Reply] = {}
        self._calls = 0

    def ask(self, prompt: str) -> Reply:
        # Not `storage.cached`: replies cost money, so they outlive an upgrade of the grader.
        key = digest(str(self.model), self.model.base_url, self._max_tokens, prompt)
        path = cache_folder() / "replies" / f"{key}.json"
        if key not in self._replies:
            with suppress(OSError, ValueError, msgspec.DecodeError):
                self._replies[key] = msgspec.json.decode(path.read_bytes(), type=Reply)
        if key not in self._replies:
            try:
                cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
                path.parent.mkdir(exist_ok=True)
                self._replies[key] = self._call(prompt)
                write_whole(path, msgspec.json.encode(self._replies[key]))
            except OSError as error:
                raise GraderError(
                    f"Replies can't be kept in {path.parent}: {error.strerror}. "
                    "Set GRADE_CACHE to a folder that you can write to."
                ) from None
        return self._replies[key]

    def usage(self) -> Usage:
        replies = self._replies.values()
        return Usage(
            str(self.model),
            sorted({reply.served_by for reply in replies}),
            0 if all(reply.temperature == 0 for reply in replies) else None,
            self._max_tokens,
            len(replies),
            self._calls,
        )

    def _call(self, prompt: str) -> Reply:
        if self._calls >= self._max_calls:
            raise GraderError(
                f"Stopped at the cap of {self._max_calls} new calls. The replies are kept: "
                "run again to go on, or raise --max-calls."
            )
        self._connection = self._connection or Connection(self.model, self._max_tokens)
        self._calls += 1
        return self._connection.send(prompt)
