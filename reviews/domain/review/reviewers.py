"""The schema of the reviewers file, which lists the models and agents that may be called."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from reviews.domain.connections import checked_url
from reviews.domain.policy.schema import Part
from reviews.domain.policy.values import Id, Words

# A command takes its prompt on standard input, unless it has this in the place of an argument.
PROMPT = "{prompt}"
# How each preset's command line starts. `gateways/presets.py` adds what confines the agent.
PRESETS = {
    "codex": ("codex", "exec", "--sandbox", "read-only", "--skip-git-repo-check"),
    "claude": (
        *("claude", "--print", "--tools", "Read,Grep,Glob"),
        *("--setting-sources", "user", "--strict-mcp-config"),
    ),
    "gemini": ("gemini", "--approval-mode", "default", "--prompt", "Answer as asked above."),
    "opencode": ("opencode", "run"),
    "cursor": ("cursor-agent", "--print", "--mode", "ask", "--trust", PROMPT),
}
REFUSED = {
    "cursor": (
        "The cursor preset is refused, because Cursor's agent could not be tested against a "
        "scripted model, so nothing shows that it cannot write files, run commands or fetch. "
        "Use another preset, or give your own `command` and run it only on code that you trust."
    )
}


class Reviewer(Part):
    """One entry of the reviewers file: an endpoint (`url`), a `preset` agent or a `command`."""

    enabled: bool = False
    url: Annotated[str, AfterValidator(checked_url)] = ""
    model: str = ""
    key_env: str = ""
    options: dict[str, Any] = {}
    """Further fields of each request to an endpoint."""
    tools: bool = False
    """An endpoint's model may read and search the reviewed commit."""
    max_steps: Annotated[int, Field(ge=1, le=50)] = 6
    """The most tool calls for one request."""
    preset: Literal["codex", "claude", "gemini", "opencode", "cursor"] | None = None
    command: tuple[Words, ...] = ()
    timeout_seconds: Annotated[float, Field(gt=0, le=3600)] = 180
    price_per_million_tokens: Annotated[float, Field(ge=0)] | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if sum(map(bool, (self.url, self.preset, self.command))) != 1:
            raise ValueError("give one of url, preset and command")
        if self.url and not self.model:
            raise ValueError("an endpoint needs a model")
        if self.tools and not self.url:
            raise ValueError("only an endpoint can be given tools")
        return self

    @property
    def arguments(self) -> list[str]:
        model = ["--model", self.model] if self.model else []
        return [*PRESETS[self.preset], *model] if self.preset else list(self.command)

    @property
    def refusal(self) -> str:
        """Why this reviewer is never run, or "" if it may be."""
        return REFUSED.get(self.preset or "", "")

    @property
    def destination(self) -> str:
        """Where the prompt goes, in words, for a dry run and for cache keys."""
        if self.refusal:
            return f"nobody. {self.refusal}"
        return f"{self.model} at {self.url}" if self.url else " ".join(self.arguments)


class Setup(Part):
    """The whole reviewers file: the reviewers, and the limits that apply to all of them."""

    reviewers: dict[Id, Reviewer] = {}
    context_lines: Annotated[int, Field(ge=0, le=200)] = 3
    scope_lines: Annotated[int, Field(ge=0, le=1000)] = 80
    """The longest function or class that is sent whole."""
    token_budget: Annotated[int, Field(ge=200, le=1_000_000)] = 12_000
    """For the diff in one request."""
    max_requests: Annotated[int, Field(ge=1, le=1000)] = 10
