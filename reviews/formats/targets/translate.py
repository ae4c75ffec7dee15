"""A policy's globs and prompts in the forms that other tools take."""

import re
from collections.abc import Iterator, Sequence

from reviews.domain.policy.modes import named_mode
from reviews.domain.policy.prompt import assemble
from reviews.domain.policy.schema import EMPTY, Policy
from reviews.domain.policy.values import path_matcher


def rooted(glob: str) -> list[str]:
    """A gitignore rule as globs that match a file's whole path, with `**`."""
    body = glob.strip("/")
    if "/" not in glob.rstrip("/") and body != "**":
        body = f"**/{body}"
    if glob.endswith("/"):
        return [f"{body}/**"]
    is_file = body.endswith("**") or re.search(r"[^/]\.[\w*]+$", body)
    return [body] if is_file else [body, f"{body}/**"]


def example_of(glob: str) -> str:
    return re.sub(r"\*+|\?", "x", glob.lstrip("!/")) + "x" * glob.endswith("/")


def exportable(globs: Sequence[str]) -> list[str]:
    """No tool can take a file back in, so a rule that has an exception is left to the gate."""
    kept, exceptions = [], dict[str, None]()
    for glob in reversed(globs):
        if glob[0] == "!":
            exceptions[example_of(glob)] = None
        elif glob[0] != "#" and not (exceptions and any(map(path_matcher((glob,)), exceptions))):
            kept.append(glob)
    return kept[::-1]


def excludes(policy: Policy) -> list[str]:
    return [
        found for glob in exportable(policy.noise_filter.ignore_files) for found in rooted(glob)
    ]


def guidance(policy: Policy, with_paths: bool = True) -> str:
    """Empty when the policy says nothing, which tells a target to remove what it wrote."""
    if assemble(policy, named_mode(policy)) == assemble(EMPTY, named_mode(EMPTY)):
        return ""
    return assemble(policy, named_mode(policy), None if with_paths else [])


def pieces(text: str, size: int) -> Iterator[str]:
    """The text in parts of at most this size, cut between lines where it can be."""
    while text:
        cut = len(text) if len(text) <= size else text.rfind("\n", 1, size + 1) % (size + 1) or size
        yield text[:cut]
        text = text[cut:].lstrip("\n")
