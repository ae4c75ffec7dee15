"""Write a policy into instruction files for GitHub Copilot.

Copilot reads only the start of each file, so ocr-web writes short files of its own instead of
adding to the team's.
"""

import json
import re

from reviews.domain.policy.prompt import Line
from reviews.domain.policy.schema import Policy
from reviews.domain.translation import gettext as _
from reviews.formats.targets.notes import listed
from reviews.formats.targets.translate import asked, pages, rooted
from reviews.formats.targets.workspace import Workspace, with_block

LABEL = "Copilot"
ENFORCED = ()
MAX_FILE_CHARS = 4000

_OURS = re.compile(r"\.github/instructions/ocr-web-\d+\.instructions\.md")
_NOT_FOR_REVIEW = re.compile(r"\A---\n(?:[^-\n].*+\n){0,20}?excludeAgent:[^#:]{0,80}code-review")


def write(policy: Policy, files: Workspace) -> None:
    texts = [("**", asked(policy, "copilot", with_paths=False))]
    texts += [(",".join(rooted(e.path)), [Line(e.path, e.prompt)]) for e in policy.prompts.paths]
    wanted: dict[str, str] = {}
    for globs, lines in texts:
        head = f"---\napplyTo: {json.dumps(globs, ensure_ascii=False)}\n---\n"
        for page in pages(lines, max(500, MAX_FILE_CHARS - len(with_block(head, "x")))):
            name = f".github/instructions/ocr-web-{len(wanted) + 1}.instructions.md"
            wanted[name] = with_block(head, page)
    for name in {*wanted, *filter(_OURS.fullmatch, files.paths)}:
        files.write(name, wanted.get(name, ""))
    if kept_out := [name for name in wanted if _NOT_FOR_REVIEW.search(files.text(name))]:
        files.notes.append(
            _(
                "Copilot's review is turned off for %s by excludeAgent. Publishing removes that "
                "line, so do not choose Copilot if you want to keep it."
            )
            % listed(kept_out)
        )
