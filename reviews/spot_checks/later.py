"""Show the person who answers a spot check how a finding's file changed, without its verdict."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from django.utils.translation import gettext as _

from reviews.domain.findings.threads import RequestState
from reviews.domain.line_diff import Edit
from reviews.gateways.git import graph, objects
from reviews.gateways.git.lines import edits_between
from reviews.gateways.git.process import GitError
from reviews.models import Finding
from reviews.queries.clones import existing_clone
from reviews.queries.evidence import standing_evidence
from reviews.services.verdicts.code import KEY, compared_commits

MOST_LINES, MOST_CHARS_IN_A_LINE, CONTEXT_LINES = 400, 300, 3


class Later(NamedTuple):
    """The later edits to a finding's file, with a note if they are missing or incomplete."""

    note: str = ""
    near: str = ""
    """The edits that the code reader looked at."""
    whole: str = ""
    """All edits to the file. A person who saw only the reader's would repeat its errors."""


def later_changes(finding: Finding) -> Later:
    standing = standing_evidence([finding.id])[finding.id]
    code = next((item for item in standing if item.key == KEY), None)
    clone = existing_clone(finding.repo)
    if not code:
        return Later(_why_unknown(finding, clone))
    if clone and (commits := compared_commits(code)):
        with suppress(GitError):
            if found := _from_git(finding, clone, *commits):
                return found._replace(near=code.diff)
    if code.diff:
        return Later(_("Git cannot show the other changes to this file."), code.diff)
    return Later(_("No edit to these lines was recorded. Git cannot show the rest of the file."))


def _why_unknown(finding: Finding, clone: Path | None) -> str:
    request = finding.repo.requests.filter(number=finding.pull_request or 0).first()
    state = request.state if request else ""
    if state == RequestState.OPEN:
        return _("The pull request is not merged yet, so there are no later changes to show.")
    if state == RequestState.CLOSED:
        return _("The pull request was closed without being merged.")
    if not clone:
        return _("There is no clone of this repository, so later changes cannot be shown.")
    if not finding.anchored:
        return _("The reviewer named no line, so later changes were not looked for.")
    if not finding.code_checked:
        return _("Git does not show this change as merged yet.")
    return _("Git could not compare the reviewed file with the merged one.")


def _from_git(finding: Finding, clone: Path, reviewed: str, merged: str) -> Later | None:
    """Diff the whole file between the two commits. None if the clone lacks a commit or the file."""
    path = graph.changed_paths(clone, reviewed, merged).get(finding.path)
    if path == "":
        return Later(_("The file was deleted before the change was merged."))
    names = f"{reviewed}:{finding.path}", f"{merged}:{path or finding.path}"
    texts = objects.texts(clone, names)
    if not texts.keys() >= set(names):
        return None
    before, after = (texts[name].split("\n") for name in names)
    if before == after:
        return Later(_("The file was merged just as the reviewer saw it."))
    edits = edits_between(before, after)
    shown = _nearest(edits, finding.line_start or 1)
    lines = list(_hunks(shown, before, after))
    is_cut = len(shown) < len(edits) or len(lines) > MOST_LINES
    note = _("The file changed a lot, so only the edits nearest to the finding are shown.")
    whole = "\n".join(line[:MOST_CHARS_IN_A_LINE] for line in lines[:MOST_LINES])
    return Later(note if is_cut else "", whole=whole)


def _nearest(edits: Sequence[Edit], line: int) -> list[Edit]:
    """Choose the edits nearest to a line, as many as fit but at least one, in the file's order."""
    chosen: list[Edit] = []
    room = MOST_LINES
    for edit in sorted(edits, key=lambda one: max(one.old.start - line, line - one.old.stop, 0)):
        room -= len(edit.old) + len(edit.new) + CONTEXT_LINES + 1
        if room < 0 and chosen:
            break
        chosen.append(edit)
    return sorted(chosen, key=lambda edit: edit.old.start)


def _hunks(edits: Sequence[Edit], before: Sequence[str], after: Sequence[str]) -> Iterator[str]:
    reached = -1
    for old, new in edits:
        above = before[max(old.start - CONTEXT_LINES, reached, 0) : old.start]
        if old.start - len(above) > reached:
            yield f"@@ -{old.start - len(above) + 1} +{new.start - len(above) + 1} @@"
        yield from (f" {text}" for text in above)
        yield from (f"-{before[line]}" for line in old)
        yield from (f"+{after[line]}" for line in new)
        reached = old.stop
