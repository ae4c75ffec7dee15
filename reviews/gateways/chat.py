"""A client for OpenAI-compatible chat endpoints, such as Ollama's `/v1`."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any

import httpx
from pydantic import (
    AliasChoices,
    AliasPath,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from reviews.domain.fields import Count, Text
from reviews.domain.redaction import MARK, redact
from reviews.gateways.http import SHAPE_ERRORS, Http, RateLimited, ServiceError

TIMEOUT_SECONDS = 120
# A shorter key is a placeholder, such as `ollama`, and may be a word of an error's message.
_MIN_KEY_CHARS = 8

Message = Mapping[str, Any]


def _joined(content: object) -> object:
    """Join an answer that comes as a list of parts, leaving out the model's reasoning."""
    if not isinstance(content, list):
        return content
    parts = (part if isinstance(part, dict) else {"text": part} for part in content)
    kept = (part for part in parts if part.get("type", "text") in ("text", "output_text"))
    return "".join(str(part.get("text") or "") for part in kept)


def _count_or_nothing(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    """Treat an invalid token count as missing, rather than rejecting the whole answer."""
    with suppress(ValidationError):
        return validate(value)
    return None


_Tokens = Annotated[Count | None, WrapValidator(_count_or_nothing)]


class ToolCall(BaseModel):
    id: Text = ""
    name: Text = Field("", validation_alias=AliasPath("function", "name"))
    arguments: Any = Field("", validation_alias=AliasPath("function", "arguments"))
    """JSON text, or from some servers the object itself."""


class Answer(BaseModel):
    """One chat completion, read from any of the shapes that providers use."""

    text: Annotated[Text, BeforeValidator(_joined)] = Field(
        "", validation_alias=AliasPath("choices", 0, "message", "content")
    )
    finish_reason: Text = Field("", validation_alias=AliasPath("choices", 0, "finish_reason"))
    tokens_in: _Tokens = Field(None, validation_alias=AliasPath("usage", "prompt_tokens"))
    tokens_out: _Tokens = Field(None, validation_alias=AliasPath("usage", "completion_tokens"))
    tokens_cached: _Tokens = Field(
        None,
        validation_alias=AliasChoices(
            AliasPath("usage", "cache_read_input_tokens"),
            AliasPath("usage", "prompt_tokens_details", "cached_tokens"),
            AliasPath("usage", "prompt_cache_hit_tokens"),
            AliasPath("timings", "cache_n"),
        ),
    )
    tokens_newly_cached: _Tokens = Field(
        None, validation_alias=AliasPath("usage", "cache_creation_input_tokens")
    )
    refusal: Text = Field("", validation_alias=AliasPath("choices", 0, "message", "refusal"))
    calls: Annotated[list[ToolCall], BeforeValidator(lambda calls: calls or [])] = Field(
        [], validation_alias=AliasPath("choices", 0, "message", "tool_calls")
    )
    message: Any = Field(None, validation_alias=AliasPath("choices", 0, "message"))
    """The raw message. Some models need their signed reasoning sent back with a tool's result."""

    @property
    def is_cut_off(self) -> bool:
        return self.finish_reason in ("length", "model_length", "content_filter", "error")


class _Error(BaseModel):
    message: Text = Field("", validation_alias=AliasChoices("message", "msg"))
    type: Text = ""
    code: Text = ""


class ModelService(Http):
    """The base for clients of a model's endpoint. It handles the URL, the key and errors."""

    patience = 1
    path: str

    def __init__(self, url: str, model: str, key: str = "", timeout: float = TIMEOUT_SECONDS):
        address, mark, query = url.partition("?")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        # Azure takes a key in a header of its own, and only a signed token as a bearer.
        is_azure = "/openai/deployments/" in address or "api-version=" in query
        if key and is_azure and not key.startswith("eyJ"):
            headers["api-key"] = key
        base = address.rstrip("/").removesuffix(self.path)
        super().__init__(f"The model {model}", base, lambda: headers, timeout)
        self.model, self.route = model, self.path + mark + query
        self._key = key

    def _checked(self, response: httpx.Response) -> httpx.Response:
        """Raise for an error response, first removing the API key if the error repeats it."""
        has_key = len(self._key) >= _MIN_KEY_CHARS and self._key.encode() in response.content
        if has_key and (not response.is_success or _error_in(response)):
            content = response.content.replace(self._key.encode(), MARK.encode())
            response = httpx.Response(
                response.status_code, headers=response.headers, content=content
            )
        if not (error := _error_in(response)):
            return super()._checked(response)
        said = " ".join(redact(error.message or error.code or error.type).split())[:300]
        # OpenAI reports this as a rate limit, but waiting will not help.
        if "insufficient_quota" in (error.code, error.type):
            advice = "The account's quota or credit is used up, so check its billing."
            raise ServiceError(f"{self.service} refused the request. {advice} {said}", 402)
        if response.is_success:
            status = int(error.code) if re.fullmatch(r"[45]\d\d", error.code) else 400
            raise ServiceError(f"{self.service} reported an error: {said}", status)
        try:
            return super()._checked(response)
        except RateLimited as limited:
            # Other providers tell a spent credit from a rate limit only in their words.
            limited.args = (f"{limited} It said: {said}",)
            raise


class Endpoint(ModelService):
    """A client for the chat completions route."""

    path = "/chat/completions"

    def ask(self, system: str, user: str, **options: object) -> Answer:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        return self.go_on(messages, options)

    def go_on(self, messages: Sequence[Message], options: Mapping[str, object]) -> Answer:
        """Send a whole conversation, and return the model's next message."""
        body = {"model": self.model, "messages": messages, **options}
        response = self.send("POST", self.route, body, repeatable=True)
        try:
            answer = Answer.model_validate(self.parsed(response))
        except ValidationError:
            raise self.unexpected() from None
        if not answer.model_fields_set & {"text", "finish_reason", "refusal", "calls"}:
            raise self.unexpected()
        # Reasoning models served by Ollama and llama.cpp may think aloud first.
        answer.text = re.sub(r"(?s)\A\s*<think>.*?</think>", "", answer.text).strip()
        return answer


def _error_in(response: httpx.Response) -> _Error | None:
    """The error in a response's body, if any. Some gateways report one with status 200."""
    with suppress(*SHAPE_ERRORS, RecursionError):
        body = response.json()
        # Gemini puts its error in a list, and some servers' error is the whole body.
        body = body[0] if isinstance(body, list) else body
        is_error = "choices" not in body and str(body.get("code", 0)) not in ("0", "200")
        given = body.get("error") or (body if is_error else body["choices"][0]["error"])
        error = _Error.model_validate({"message": given} if isinstance(given, str) else given)
        return error if error != _Error() else None
    return None
