"""Write a policy into Cursor Bugbot's `.cursor/BUGBOT.md`."""

from reviews.domain.policy.prompt import worded
from reviews.domain.policy.schema import Policy
from reviews.domain.translation import gettext as _
from reviews.formats.targets.notes import listed
from reviews.formats.targets.translate import asked, pieces
from reviews.formats.targets.workspace import Workspace, with_block

LABEL = "Bugbot"
ENFORCED = ()
PATH = ".cursor/BUGBOT.md"
MAX_FILE_CHARS = 30_000


def write(policy: Policy, files: Workspace) -> None:
    lines = asked(policy, "bugbot")
    room = MAX_FILE_CHARS - len(with_block(files.text(PATH), "x")) if lines else 0
    text = next(pieces(worded(lines), room), "") if room > 0 else ""
    if cut := [line.name for line in lines if f"{line.text}\n" not in f"{text}\n"]:
        files.notes.append(
            _(
                "%(path)s may have %(most)s characters, so these are cut short or left out: "
                "%(names)s."
            )
            % {"path": PATH, "most": f"{MAX_FILE_CHARS:,}", "names": listed(cut)}
        )
    files.write_block(PATH, text)
