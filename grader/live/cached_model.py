"""Asking a model as seldom as possible: each reply is kept on disk, and new calls are capped."""

from pathlib import Path

import msgspec

from grader.errors import GraderError
from grader.live.providers import Connection, Model, Reply
from grader.storage import data_folder, digest, move_data_out_of_cache, write_whole


class ModelUsage(msgspec.Struct, frozen=True):
    """Which model a result was measured with, and how its replies went."""

    model: str
    served_by: list[str]
    temperature: int | None
    max_tokens: int
    replies: int
    new_calls: int
    cut_off: int = 0  # replies that reached `max_tokens`
    too_long: int = 0  # prompts that the server refused for their length, or shortened


class CachedModel:
    """A model whose replies are kept on disk.

    It connects only for a new prompt, so kept replies need no key.
    """

    def __init__(self, model: Model, max_tokens: int, max_calls: int) -> None:
        self.model = model
        self._max_tokens = max_tokens
        self._max_calls = max_calls
        self._connection: Connection | None = None
        self._replies: dict[str, Reply] = {}
        move_data_out_of_cache()

    @property
    def _calls(self) -> int:
        return self._connection.calls if self._connection else 0

    def ask(self, prompt: str) -> Reply:
        """Return the kept reply to this prompt, or else get a new one and keep it."""
        # Not in the engine's `Cache`: replies cost money, so they outlive an upgrade of the grader.
        key = digest(str(self.model), self.model.base_url, self._max_tokens, prompt)
        if key not in self._replies:
            path = data_folder() / "replies" / f"{key}.json"
            self._replies[key] = _kept_reply(path) or self._call_and_keep(prompt, path)
        return self._replies[key]

    def usage(self) -> ModelUsage:
        """Sum up what was asked so far. A prompt that was repeated counts once."""
        replies = self._replies.values()
        return ModelUsage(
            model=str(self.model),
            served_by=sorted({reply.served_by for reply in replies if reply.served_by}),
            temperature=0 if all(reply.temperature == 0 for reply in replies) else None,
            max_tokens=self._max_tokens,
            replies=len(replies),
            new_calls=self._calls,
            cut_off=sum(reply.flaw == "cut_off" for reply in replies),
            too_long=sum(reply.flaw == "too_long" for reply in replies),
        )

    def _call_and_keep(self, prompt: str, path: Path) -> Reply:
        try:
            data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.mkdir(exist_ok=True)
            reply = self._call(prompt)
            if reply.flaw != "too_long":  # the server may have a larger context next time
                write_whole(path, msgspec.json.encode(reply))
        except OSError as error:
            raise GraderError(
                f"Replies can't be kept in {path.parent}: {error.strerror}. "
                "Set GRADE_DATA to a folder that you can write to."
            ) from None
        return reply

    def _call(self, prompt: str) -> Reply:
        if self._calls >= self._max_calls:
            raise GraderError(
                f"Stopped at the cap of {self._max_calls} new calls. The replies are kept: "
                "run again to go on, or raise --max-calls."
            )
        self._connection = self._connection or Connection(self.model, self._max_tokens)
        return self._connection.send(prompt)


def _kept_reply(path: Path) -> Reply | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Reply)
    except (OSError, ValueError, msgspec.DecodeError):
        return None
