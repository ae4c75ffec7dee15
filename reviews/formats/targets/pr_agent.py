"""Write a policy into PR-Agent's `.pr_agent.toml`.

Its globs are `fnmatch` patterns, in which `*` also matches a slash.
"""

import re

from pathspec import GitIgnoreSpec

from reviews.domain.findings.taxonomy import Severity
from reviews.domain.policy.schema import NoiseFilter, Policy
from reviews.domain.translation import gettext as _
from reviews.formats.targets.limits import Limit, whole_number
from reviews.formats.targets.translate import excluded, guidance, rooted
from reviews.formats.targets.workspace import Block, Workspace

LABEL = "PR-Agent"
ENFORCED = "ignore_files", "mute by paths alone", "min_severity"
PATH = ".pr_agent.toml"

# /improve scores a suggestion from 0 to 10, and calls 7 and up medium, 9 and up high. Its makers
# advise against a threshold above 8.
SCORES = {Severity.MEDIUM: 7, Severity.HIGH: 8, Severity.CRITICAL: 8}

_SCORE = Limit(PATH, "pr_code_suggestions.suggestions_score_threshold", 0, whole_number)
_CAP = Limit(PATH, "pr_reviewer.num_max_findings", 3, lambda most: -whole_number(most))
_IGNORED_UNASKED = "vendor/**"
_COMMANDS = "github_app.pr_commands", "github_app.push_commands", "gitlab.pr_commands"


def write(policy: Policy, files: Workspace) -> None:
    rules, text = policy.noise_filter, Block(guidance(policy, target="pr-agent"))
    globs, regexes = _ignored(rules)
    # A list in the repository takes the place of PR-Agent's own.
    if globs and files.their_value(PATH, "ignore.glob") is None:
        globs = [*dict.fromkeys([*globs, _IGNORED_UNASKED])]
    score = _SCORE.tightened(rules.min_severity and SCORES.get(rules.min_severity), files)
    wanted = {
        "ignore.glob": globs,
        "ignore.regex": regexes,
        _CAP.key: _CAP.tightened(rules.max_comments_per_pr, files),
        "pr_reviewer.extra_instructions": text,
        _SCORE.key: score,
        "pr_code_suggestions.extra_instructions": text,
    }
    commands = " ".join(str(files.their_value(PATH, key)) for key in _COMMANDS)
    # Qodo's newer review has instructions of its own.
    if text and ("/agentic_review" in commands or files.their_value(PATH, "review_agent")):
        wanted["review_agent.issues_user_guidelines"] = text
    files.write_settings(PATH, wanted)
    if score and rules.min_severity != Severity.MEDIUM:
        files.notes.append(
            _(
                "%(path)s: min_severity %(severity)s is written as a score of %(score)s, because "
                "PR-Agent's makers advise against a higher score. So PR-Agent still posts a "
                "suggestion that it scores %(score)s or more, even if the policy would hide it."
            )
            % {"path": PATH, "severity": rules.min_severity, "score": score}
        )
    if overruled := [key for key, value in wanted.items() if value and f"--{key}=" in commands]:
        files.notes.append(
            _(
                "%(path)s: your commands set %(keys)s themselves, which overrides the policy's "
                "value."
            )
            % {"path": PATH, "keys": ", ".join(overruled)}
        )


def _ignored(rules: NoiseFilter) -> tuple[list[str], list[str]]:
    """Convert the excluded paths to PR-Agent's globs or, where `fnmatch` differs, regexes."""
    globs, regexes = list[str](), list[str]()
    for glob in excluded(rules, "pr-agent"):
        forms = [re.sub(r"^\*\*/(?=\*\.\w+$)", "", form) for form in rooted(glob)]
        if all(re.fullmatch(r"\*\.\w+|(?:\*\*/)?[^*?]+(?:/\*\*)?", form) for form in forms):
            globs += dict.fromkeys(g for form in forms for g in (form.removeprefix("**/"), form))
        else:
            patterns = GitIgnoreSpec.from_lines([glob]).patterns
            regexes += [f".*(?:{p.regex.pattern})" for p in patterns if p.regex]
    return globs, regexes
