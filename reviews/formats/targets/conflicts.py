"""Warn when a team's own config files turn a reviewer off, or contradict the policy."""

import re
from collections.abc import Iterator, Sequence

from reviews.domain.policy.schema import Policy
from reviews.domain.policy.values import path_matcher
from reviews.domain.translation import gettext as _
from reviews.formats.targets import coderabbit, gemini, pr_agent
from reviews.formats.targets.notes import listed
from reviews.formats.targets.opposites import asked_for
from reviews.formats.targets.translate import EXCLUDING, example_of, excluded, rooted
from reviews.formats.targets.workspace import Workspace
from reviews.formats.team_files.reading import Setting
from reviews.formats.team_files.remainder import TEXTS, said_to

_REVIEWING = re.compile(r"/?(?:agentic_|auto_)?(?:review|improve)")


def conflicts(target: str, policy: Policy, files: Workspace) -> Iterator[str]:
    yield from _turned_off(target, files)
    ours = excluded(policy.noise_filter, target) if target in EXCLUDING else []
    for path, said in said_to(target, files).items():
        wanted = [*_included(target, path, files), *(one.path for one in said if one.path)]
        if lost := _within(ours, wanted):
            yield (
                _(
                    "%(path)s includes or has instructions for files that the policy leaves out, "
                    "and those will no longer be reviewed: %(globs)s."
                )
                % {"path": path, "globs": listed(lost)}
            )
        theirs = [str(one.value) for one in said if one.setting == Setting.IGNORE_FILES]
        if unused := _within(theirs, [entry.path for entry in policy.prompts.paths]):
            yield (
                _("%(path)s leaves out these files, so their prompts are not used: %(globs)s.")
                % {"path": path, "globs": listed(unused)}
            )
        texts = [(one.path, str(one.value)) for one in said if one.setting in TEXTS]
        if opposite := listed(asked_for(policy.noise_filter, target, texts)):
            yield (
                _("%(path)s asks for what the policy holds back: %(quotes)s.")
                % {"path": path, "quotes": opposite}
            )


def _turned_off(target: str, files: Workspace) -> Iterator[str]:
    """Warn if a file turns this reviewer off. Bugbot and Claude have no such setting in a file."""
    if target == "gemini":
        if files.their_value(gemini.PATH, "code_review.disable") is True:
            yield (
                _("%s turns Gemini off with code_review.disable, so it reviews nothing.")
                % gemini.PATH
            )
        elif (
            files.their_value(gemini.PATH, key := "code_review.pull_request_opened.code_review")
            is False
        ):
            yield _on_request(gemini.PATH, gemini.LABEL, key)
    elif target == "coderabbit":
        path = coderabbit.path_in(files)
        if files.their_value(path, key := "reviews.auto_review.enabled") is False:
            yield _on_request(path, coderabbit.LABEL, key)
    elif target == "pr-agent":
        yield from _pr_agent_off(files)


def _pr_agent_off(files: Workspace) -> Iterator[str]:
    def value(key: str) -> object:
        return files.their_value(pr_agent.PATH, key)

    if value("config.publish_output") is False:
        yield (
            _("%s turns PR-Agent off with config.publish_output, so it posts nothing.")
            % pr_agent.PATH
        )
        return
    keys = ["config.disable_auto_feedback"] * (value("config.disable_auto_feedback") is True)
    for key in "github_app.pr_commands", "gitlab.pr_commands":
        if isinstance(commands := value(key), list):
            keys += [key] * (not any(_REVIEWING.match(str(command)) for command in commands))
    switches = "github_action_config.auto_review", "github_action_config.auto_improve"
    if all(value(key) is False for key in switches):
        keys += switches
    if keys:
        yield _on_request(pr_agent.PATH, pr_agent.LABEL, _(" and ").join(keys))


def _on_request(path: str, label: str, key: str) -> str:
    return _(
        "%(path)s turns automatic reviews off with %(key)s, so %(reviewer)s reviews only when "
        "asked."
    ) % {"path": path, "key": key, "reviewer": label}


def _included(target: str, path: str, files: Workspace) -> list[str]:
    key = {"coderabbit": "reviews.path_filters", "ocr": "include"}.get(target)
    globs = key and files.their_value(path, key)
    return (
        [g for g in globs if isinstance(g, str) and g[:1] != "!"] if isinstance(globs, list) else []
    )


def _within(rules: Sequence[str], globs: Sequence[str]) -> list[str]:
    """Select the globs that the rules fully cover, judging by a shallow and a deep example."""
    matches = path_matcher(tuple(rules))

    def is_covered(glob: str) -> bool:
        form = rooted(glob)[0]
        shallow, deep = form.replace("**/", ""), form.replace("**/", "y/z/")
        return matches(example_of(shallow)) and matches(example_of(deep))

    return [glob for glob in globs if is_covered(glob)] if rules else []
