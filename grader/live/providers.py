"""One call of a model through its provider's SDK. Whatever goes wrong is the grader's fault."""

import os
import re
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal
from urllib.parse import urlsplit

from msgspec import Struct

from grader.errors import GraderError, UsageError, how_to_install

PROVIDERS = "anthropic", "openai"
_TIMEOUT_SECONDS = 300

# Why a reply can't count: it was not finished, the prompt was not all read, or it was blocked.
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
_LEAST_CONTEXT = 1000  # tokens
_FILLER_WORDS = 50


@dataclass(frozen=True)
class Model:
    """A model's name, and the server to ask, if that is not the provider's own."""

    provider: str
    name: str
    base_url: str | None = None

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}"


class Reply(Struct, frozen=True):
    """What a model said to one prompt, as it is kept on disk."""

    text: str
    served_by: str | None  # the server's own name for the model, which shows what an alias meant
    temperature: int | None  # None where the model takes none
    flaw: Flaw | None = None  # with one, the text is no verdict, whatever it says


def choose_model(given: str, base_url: str | None) -> Model:
    """Return the model that `given` names as PROVIDER:NAME, with the server that will answer."""
    provider, _, name = (part.strip() for part in given.partition(":"))
    if provider.lower() not in PROVIDERS or not name:
        raise UsageError(f"Name the model as anthropic:NAME or openai:NAME, not {given!r}.")
    # The SDKs would read this variable themselves, and the cache has to know who answered.
    base_url = (base_url or os.environ.get(f"{provider.upper()}_BASE_URL", "")).strip()
    if base_url and not _is_address(base_url):
        raise UsageError("Write the base URL in full, such as http://127.0.0.1:11434/v1.")
    return Model(provider=provider.lower(), name=name, base_url=base_url.rstrip("/") or None)


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


class Connection:
    """A client for one model. The SDK retries what may pass, and waits as a rate limit asks."""

    def __init__(self, model: Model, max_tokens: int) -> None:
        self._model = model
        self._variable = f"{model.provider.upper()}_API_KEY"
        self._key = os.environ.get(self._variable, "").strip()
        if not self._key and not (model.provider == "openai" and model.base_url):
            raise GraderError(f"{model} needs a key. Set {self._variable}.")
        try:
            self._sdk = import_module(model.provider)
        except ImportError:
            missing = f"The {model.provider} package is missing."
            raise GraderError(f"{missing} {how_to_install('live')}") from None
        client = self._sdk.Anthropic if model.provider == "anthropic" else self._sdk.OpenAI
        # A local server wants no key, but the SDK insists on one.
        self._client = client(
            api_key=self._key or "none", base_url=model.base_url, timeout=_TIMEOUT_SECONDS
        )
        self._options = {"temperature": 0, "max_tokens": max_tokens}
        self.calls = 0  # one for each prompt, and one for each check that a prompt wasn't cut

    def send(self, prompt: str) -> Reply:
        """Ask, and ask again without any option that the model refuses."""
        self.calls += 1
        while True:
            try:
                return self._send(prompt)
            except Exception as error:  # any other kind would be handed to the student's code
                status = getattr(error, "status_code", 0)
                if refused_for_length(status, str(error)):
                    return self._reply(self._detail(error), served_by=None, flaw="too_long")
                if not (status == 400 and self._adapt(str(error))):
                    raise GraderError(self._explain(error)) from None

    def _send(self, prompt: str) -> Reply:
        text, stop_reason, tokens_read, served_by = self._request(prompt, self._options)
        own_server = bool(self._model.base_url)
        flaw = flaw_of(stop_reason, prompt, tokens_read, own_server)
        if own_server and not flaw and not self._reads_more(prompt, tokens_read):
            flaw = "too_long"
        return self._reply(text, served_by=served_by, flaw=flaw)

    def _reads_more(self, prompt: str, tokens_read: int) -> bool:
        """Return whether the server reads more of a longer prompt, and so didn't cut this one."""
        if tokens_read < _LEAST_CONTEXT:
            return True
        self.calls += 1
        # Only the count matters, so the reply may be short.
        brief = {name: min(value, 16) for name, value in self._options.items()}
        _, _, tokens_of_longer, _ = self._request(prompt + " and" * _FILLER_WORDS, brief)
        return tokens_of_longer >= tokens_read + _FILLER_WORDS / 2

    def _request(self, prompt: str, options: dict[str, int]) -> tuple[str, str | None, int, str]:
        """Return the reply's text, why it stopped, the tokens that were read, and who replied."""
        messages = [{"role": "user", "content": prompt.encode(errors="replace").decode()}]
        request: dict[str, Any] = {"model": self._model.name, "messages": messages}
        if self._model.provider == "anthropic":
            # Its SDK has no argument for the temperature, which only some models take.
            limit = options["max_tokens"]
            said = self._client.messages.create(**request, max_tokens=limit, extra_body=options)
            text = "".join(block.text for block in said.content if block.type == "text")
            stop_reason = said.stop_reason
            counts = "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"
            tokens_read = sum(getattr(said.usage, name, 0) or 0 for name in counts)
        else:
            said = self._client.chat.completions.create(**request, **options)
            text = said.choices[0].message.content or ""
            stop_reason = said.choices[0].finish_reason
            tokens_read = getattr(said.usage, "prompt_tokens", 0) or 0
        return text, stop_reason, tokens_read, str(said.model or self._model.name)

    def _reply(self, text: str, served_by: str | None, flaw: Flaw | None) -> Reply:
        return Reply(
            text=text.encode(errors="replace").decode(),
            served_by=served_by,
            temperature=self._options.get("temperature"),
            flaw=flaw,
        )

    def _adapt(self, complaint: str) -> bool:
        """Change the option that the server complained of, and return whether there was one.

        Which options a model takes can only be learnt by being refused.
        """
        options = self._options
        if "temperature" in complaint and "temperature" in options:
            del options["temperature"]
        elif "max_completion_tokens" in complaint and "max_tokens" in options:
            options["max_completion_tokens"] = options.pop("max_tokens")
        else:
            return False
        return True

    def _explain(self, error: Exception) -> str:
        status = getattr(error, "status_code", 0)
        model = self._model
        if isinstance(error, self._sdk.APIConnectionError):
            host = self._client.base_url.netloc.decode()
            problem = f"gave no answer at {host}. Check that the server is up"
        elif status in (401, 403) and not self._key:
            problem = f"needs a key. Set {self._variable}"
        elif status in (401, 403):
            problem = f"refused the key. Check {self._variable}"
        elif status == 404:
            problem = "was not found. Check its name and the base URL, which often ends in /v1"
        elif status == 429:
            problem = "is over its rate limit or quota. Wait a while"
        elif status >= 500:
            problem = "is down or overloaded. Wait a while"
        elif status >= 400:
            problem = "refused the request"
        else:
            problem = f"did not answer as the {model.provider} API does. Check the base URL"
        return (
            f"{model} {problem}. Replies so far are kept for the next run.\n{self._detail(error)}"
        )

    def _detail(self, error: Exception) -> str:
        detail = str(error).replace(self._key, "[key]") if self._key else str(error)
        return detail[:300]


def flaw_of(
    stop_reason: str | None, prompt: str, tokens_read: int, own_server: bool
) -> Flaw | None:
    """Return why a reply is no verdict whatever it says, or None if it may be one."""
    if own_server and _was_shortened(prompt, tokens_read):
        return "too_long"
    return _STOPS.get(stop_reason)


def refused_for_length(status: int, complaint: str) -> bool:
    """Return whether an error is about this prompt's length, so that a shorter one may do."""
    return status == 413 or (status in (400, 422) and bool(_ABOUT_LENGTH.search(complaint)))


def _was_shortened(prompt: str, tokens_read: int) -> bool:
    """Return whether the server seems to have cut the prompt.

    Ollama cuts one to fit its context, and only the count of tokens shows it.
    """
    if tokens_read < _LEAST_CONTEXT:  # the server doesn't count, or not what it kept
        return False
    fills_a_context = any(abs(tokens_read - size) <= 2 for size in _SMALL_CONTEXTS)
    # A word takes at least one token.
    return fills_a_context or tokens_read < len(prompt.split())
