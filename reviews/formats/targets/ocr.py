"""alibaba `ocr`. Only the first rule that matches a file applies to it."""

from reviews.domain.errors import UserError
from reviews.domain.policy.schema import Policy
from reviews.domain.policy.values import path_matcher
from reviews.formats.config.json_text import MAX_CHARS
from reviews.formats.targets.translate import example_of, excludes, guidance, rooted
from reviews.formats.targets.workspace import Workspace

LABEL = "alibaba ocr"
ENFORCED = ("ignore_files",)
PATH = ".opencodereview/rule.json"


def _too_long() -> UserError:
    return UserError(
        f"{PATH} would be longer than {MAX_CHARS // 1024} KiB, because each path's rule repeats "
        "the prompts that apply to it. Give fewer path prompts, or leave this reviewer out."
    )


def write(policy: Policy, files: Workspace) -> None:
    general, entries = guidance(policy, with_paths=False), policy.prompts.paths
    if len(general) * len(entries) > MAX_CHARS:
        raise _too_long()
    matchers = [(entry, path_matcher((entry.path,))) for entry in entries]
    prompts = {}
    for entry in entries:
        example = example_of(entry.path)
        prompts[entry.path] = [
            e.prompt for e, covers in matchers if covers(example) or e.path == entry.path
        ]
    if sum(len(prompt) for some in prompts.values() for prompt in some) > MAX_CHARS:
        raise _too_long()
    narrowest_first = sorted(prompts, key=lambda path: -len(prompts[path]))
    texts = [(glob, [general, *prompts[path]]) for path in narrowest_first for glob in rooted(path)]
    rules = [
        # Without the flag, a rule replaces the built-in checklist for the language.
        {"path": glob, "rule": "\n\n".join(parts), "merge_system_rule": True}
        for glob, parts in [*texts, ("**/*", [general])]
    ]
    wanted = {"rules": rules, "exclude": excludes(policy)} if general else {}
    theirs = files.write_settings(PATH, wanted).get("rules")
    if general and theirs:
        globs = ", ".join(str(rule.get("path")) for rule in theirs if isinstance(rule, dict))
        files.notes.append(f"{PATH}: your own rules come first, so ours do not reach {globs}.")
