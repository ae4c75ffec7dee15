"""Read and write `.ocr/policy.yaml`."""

import json
import re
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from reviews.domain.fields import storable
from reviews.domain.policy import schema
from reviews.domain.policy.merge import merge, unnumbered
from reviews.domain.policy.modes import STARTERS, known_modes
from reviews.domain.policy.order import orders_of
from reviews.domain.policy.places import Values, data_of_values, values_of
from reviews.domain.policy.schema import Data, Policy
from reviews.formats.config import yaml_text
from reviews.formats.config.causes import plain_cause
from reviews.formats.config.yaml_text import BadYaml

P = TypeVar("P", bound=schema.Part)

BLANK = "schema: 1\n"
STARTER = yaml_text.dump({"schema": 1, "default_mode": "balanced", "modes": STARTERS})

_VERSION_LINE = re.compile(r"(?m)^version: \d+\n")
_KEYS = ["schema", *(key for part in schema.Part.__subclasses__() for key in part.model_fields)]


def parse(text: str, inherited_modes: tuple[str, ...] = ()) -> Policy:
    """Parse and validate a policy. Raises `BadYaml` with the cause and the line.

    `inherited_modes` names modes of the base policy that `default_mode` may refer to.
    """
    found = _parsed(text, inherited_modes)
    if isinstance(found, BadYaml):
        raise BadYaml(found.cause, found.line)
    return found


@lru_cache(maxsize=64)
def _parsed(text: str, inherited_modes: tuple[str, ...]) -> Policy | BadYaml:
    """Parse with a cache.

    Errors are cached too, since one edit parses the same text several times.
    """
    try:
        return _policy_in(text, inherited_modes)
    except BadYaml as error:
        return BadYaml(error.cause, error.line)


def _policy_in(text: str, inherited_modes: tuple[str, ...]) -> Policy:
    data = yaml_text.load(text)
    if not isinstance(data, dict):
        raise BadYaml("A policy is a YAML mapping that starts with `schema: 1`.")
    try:
        policy = Policy.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        line = yaml_text.line_in(text, first["loc"])
        raise BadYaml(f"{place}: {cause_of(first)}", line) from None
    if policy.default_mode and policy.default_mode not in (*known_modes(policy), *inherited_modes):
        cause = f"default_mode: there is no mode {policy.default_mode!r}"
        raise BadYaml(cause, yaml_text.line_in(text, ["default_mode"]))
    return policy


def validated(part: type[P], data: object) -> P:
    """Validate one section of a policy by itself. Raise `BadYaml` if it is invalid."""
    try:
        return part.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(step for step in first["loc"] if isinstance(step, str))
        raise BadYaml(": ".join(filter(None, [place, cause_of(first)]))) from None


def cause_of(error: ErrorDetails) -> str:
    if error["type"] == "extra_forbidden":
        close = get_close_matches(str(error["loc"][-1]), set(_KEYS) - {error["loc"][-1]}, 1)
        return "unknown key" + "".join(f". Did you mean {key}?" for key in close)
    if error["loc"] == ("schema",):
        return "start the file with `schema: 1`, the layout that this release reads"
    return plain_cause(error)


def tidy(text: str) -> str:
    return storable(text).replace("\r\n", "\n").rstrip("\n") + "\n"


def data_of(text: str) -> Data:
    return dict(json.loads(_as_json(text)))


@lru_cache(maxsize=64)
def _as_json(text: str) -> str:
    """Convert YAML to JSON text, joining any emoji that was escaped as a surrogate pair."""
    dumped = json.dumps(yaml_text.load(text) or {}, ensure_ascii=False)
    return dumped.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def fault_of(text: str) -> str:
    """Why the text is not a valid policy. Empty when it is one."""
    try:
        parse(text)
    except BadYaml as error:
        return str(error)
    return ""


def values_in(text: str) -> Values:
    """The policy's flattened values. Lists and mappings in it are cached, so do not change them."""
    return dict(_values_in(text))


@lru_cache(maxsize=16)
def _values_in(text: str) -> Values:
    return values_of(data_of(text))


def with_values(text: str, values: Values) -> str:
    """Edit the text so that it holds these values, keeping its comments and layout."""
    held = values_in(text)
    if held == values and orders_of(held) == orders_of(values):
        return text
    return with_data(text, data_of_values(values, data_of(text)))


def with_data(text: str, data: Data) -> str:
    """Edit the text so that it holds this data, keeping its comments, layout and version number."""
    return _numbered(text, data, data_of(text).get("version"))


def stamped(text: str, number: int) -> str:
    """Set the version number in a policy's text."""
    return _numbered(text, data_of(text), number)


def with_version_line(text: str, source: str) -> str:
    """Copy the `version:` line from `source`, so that it does not show up as a difference."""
    line = _VERSION_LINE.search(source)
    return _VERSION_LINE.sub(line[0] if line else "", text)


def _numbered(text: str, data: Data, number: int | None) -> str:
    head: dict[str, Any] = {"schema": 1, "version": number} if number else {"schema": 1}
    return yaml_text.rewrite(text, head | unnumbered(data), ordered=["modes"])


def merged(ancestor: str, ours: str, theirs: str) -> tuple[str, list[str]]:
    """Merge two edits of a policy. Return their text with our changes, and the conflicts."""
    data, conflicts = merge(*map(data_of, (ancestor, ours, theirs)))
    return with_new_comments(with_data(theirs, data), ours, ancestor), conflicts


def with_new_comments(text: str, source: str, ancestor: str) -> str:
    """Add the comments that the source has gained since the ancestor."""
    new = {*yaml_text.comments(source).values()} - {*yaml_text.comments(ancestor).values()}
    return yaml_text.with_comments(text, source, new) if new else text


def json_schema() -> dict[str, Any]:
    return Policy.model_json_schema()
