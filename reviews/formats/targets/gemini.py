"""Write a policy into Gemini Code Assist's config file and style guide."""

from math import inf

from reviews.domain.findings.taxonomy import Severity
from reviews.domain.policy.schema import Policy
from reviews.formats.targets.limits import Limit, whole_number
from reviews.formats.targets.translate import excludes, guidance
from reviews.formats.targets.workspace import Workspace

LABEL = "Gemini"
ENFORCED = "ignore_files", "mute by paths alone", "min_severity", "max_comments_per_pr"
PATH = ".gemini/config.yaml"

_THRESHOLD = Limit(
    PATH,
    "code_review.comment_severity_threshold",
    "MEDIUM",
    lambda word: Severity(str(word).lower()).rank,
)
_CAP = Limit(
    PATH,
    "code_review.max_review_comments",
    -1,
    lambda most: -inf if whole_number(most) < 0 else -whole_number(most),
)


def write(policy: Policy, files: Workspace) -> None:
    rules = policy.noise_filter
    floor = None if rules.min_severity == Severity.LOW else rules.min_severity
    wanted = {
        "ignore_patterns": excludes(policy, "gemini"),
        _THRESHOLD.key: _THRESHOLD.tightened(floor and floor.upper(), files),
        _CAP.key: _CAP.tightened(rules.max_comments_per_pr, files),
    }
    files.write_settings(PATH, wanted)
    files.write_block(".gemini/styleguide.md", guidance(policy, target="gemini"))
