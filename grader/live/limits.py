"""Telling from a server's answer that the model did not read a whole prompt, or end its reply."""

import re
from typing import Literal

Flaw = Literal["cut_off", "too_long", "filtered"]

# OpenAI's `finish_reason` and Anthropic's `stop_reason`. Any other is the model's own ending.
_STOPS: dict[str | None, Flaw] = {
    "length": "cut_off",
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "too_long",
    "content_filter": "filtered",
    "refusal": "filtered",
}
_ABOUT_LENGTH = re.compile(
    r"context[ _](length|size|window|limit)|maximum model length|too many (input )?tokens"
    r"|(prompt|input|string|message)( is)? too long|input token count",
    re.IGNORECASE,
)
_SMALL_CONTEXTS = 2048, 4096  # Ollama's defaults


def flaw_of(
    stop_reason: str | None, prompt: str, tokens_read: int, own_server: bool
) -> Flaw | None:
    """Why a reply is no verdict whatever it says, or None if it may be one."""
    if own_server and _was_shortened(prompt, tokens_read):
        return "too_long"
    return _STOPS.get(stop_reason)


def refused_for_length(status: int, complaint: str) -> bool:
    """Whether an error is about this prompt's length, so that a shorter one may yet be answered."""
    return status == 413 or (status in (400, 422) and bool(_ABOUT_LENGTH.search(complaint)))


def _was_shortened(prompt: str, tokens_read: int) -> bool:
    """Ollama cuts a prompt to fit its context, and only the count of tokens shows it."""
    if tokens_read < 1000:  # no context is so small: the server doesn't count, or not what it kept
        return False
    fills_a_context = any(abs(tokens_read - size) <= 2 for size in _SMALL_CONTEXTS)
    # A word takes at least one token.
    return fills_a_context or tokens_read < len(prompt.split())
