"""Write a policy into `REVIEW.md`, which Claude's hosted code review reads."""

from reviews.domain.policy.schema import Policy
from reviews.formats.targets.translate import guidance
from reviews.formats.targets.workspace import Workspace

LABEL = "Claude"
ENFORCED = ()


def write(policy: Policy, files: Workspace) -> None:
    files.write_block("REVIEW.md", guidance(policy, target="claude"))
