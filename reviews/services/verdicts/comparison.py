"""Compare files as they were reviewed with the same files as they were merged."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePath
from typing import NamedTuple

from reviews.domain.findings.threads import CommentRecord
from reviews.domain.outcomes.code import MAX_DIFF_LINES, FileChange, Judgement, essence, hunk_sides
from reviews.domain.outcomes.code.asking import Ask, read_ask
from reviews.domain.outcomes.code.layout import Essence
from reviews.domain.outcomes.code.reading import UNSURE
from reviews.domain.outcomes.code.reasons import Reason, in_file
from reviews.domain.outcomes.verdicts import Outcome
from reviews.gateways.git import graph, objects
from reviews.gateways.git.lines import edits_between
from reviews.models import Finding
from reviews.services.verdicts.merges import Landing

# So many changed files are searched for moved code, or for the fix of a finding with no path.
MAX_OTHER_FILES = 100


class _Objects(NamedTuple):
    """Git's names (`commit:path`) for four versions of one file. Empty where one is not known."""

    reviewed: str
    merged: str
    base_at_review: str
    base_at_merge: str


class Comparison:
    """Gives code evidence for the findings of one reviewed commit, by comparing it with the merge.

    It loads the files from git in bulk, so the number of git processes does not grow with the
    number of findings. Call `judge` for each finding.
    """

    def __init__(self, clone: Path, commit: str, landing: Landing, paths: Iterable[str]) -> None:
        """Load the files to compare. `commit` is empty when a force-push has removed it."""
        self.clone, self.commit, self.end = clone, commit, landing.end
        self.changed = graph.changed_paths(clone, commit, self.end) if commit else {}
        self.bases = self._bases(landing)
        self.texts = objects.texts(clone, (n for path in set(paths) for n in self._names(path)))
        self._files: dict[str, FileChange] = {}

    def _bases(self, landing: Landing) -> tuple[str, str]:
        """The base branch as the reviewed commit had it, and as the merged one had it."""
        if not landing.base or self.commit == self.end:
            return "", ""
        base = landing.base
        if self.commit and graph.merge_base(self.clone, self.commit, base) == self.commit:
            # After a fast-forward the base holds the change itself.
            base = graph.last_merged_in(self.clone, self.commit, self.end)
        before, after = (
            graph.merge_base(self.clone, commit, base) if commit and base else ""
            for commit in (self.commit, self.end)
        )
        return before, after

    def _names(self, path: str) -> _Objects:
        def name(commit: str, path: str) -> str:
            return f"{commit}:{path}" if commit and path else ""

        merged_path = self.changed.get(path, path)
        base_at_review, base_at_merge = self.bases
        return _Objects(
            reviewed=name(self.commit, path),
            merged=name(self.end, merged_path),
            base_at_review=name(base_at_review, path),
            base_at_merge=name(base_at_merge, merged_path),
        )

    def has_file(self, path: str) -> bool:
        """Whether git could give the file both as it was reviewed and as it was merged."""
        names = self._names(path)
        return names.reviewed in self.texts and names.merged in self.texts

    def judge(self, finding: Finding, comment: CommentRecord | None) -> Judgement | None:
        """Decide whether the later edits answer this finding. None if git gives no evidence."""
        prose = f"{finding.message}\n\n{finding.suggestion}"
        ask = read_ask(prose, finding.replacement, finding.details)
        if not finding.path:
            return self._in_any_file(ask, prose) if self.commit else None
        if self.has_file(finding.path):
            change = self._change(finding.path)
            if (flagged := _flagged(finding, comment, change)) is not None:
                return change.read(ask, flagged, self._moved_away)
        elif self.commit:
            return None
        names = self._names(finding.path)
        after, base_after = self.texts.get(names.merged), self.texts.get(names.base_at_merge)
        if after is None or not comment or comment.on_old_side:
            return None
        return _from_hunk(ask, finding, comment, after, base_after or "")

    def _change(self, path: str) -> FileChange:
        if path not in self._files:
            before, after, base_before, base_after = map(self.texts.get, self._names(path))
            # A file that the base renamed has no old text under its new name.
            base = (base_before or "", base_after) if base_after is not None else ("", "")
            self._files[path] = FileChange(before or "", after or "", *base, edits_between)
        return self._files[path]

    def _in_any_file(self, ask: Ask, prose: str) -> Judgement | None:
        """Judge a finding that names no file against the changed files, first those it mentions."""
        if not self.changed:
            return Judgement(Outcome.IGNORED, Reason.NOTHING_CHANGED, "", 0.9)
        paths = sorted(self._edited_paths, key=lambda path: PurePath(path).stem not in prose)
        diffs = []
        for path in paths:
            found = self._change(path).read(ask, range(0), self._moved_away)
            if found and found.outcome == Outcome.ACCEPTED:
                return replace(found, reason=in_file(path, found.reason))
            if found and found.diff:
                diffs += found.diff.replace(" @@\n", f" @@ {path}\n", 1).split("\n")
        diff = "\n".join(diffs[:MAX_DIFF_LINES])
        return Judgement(Outcome.OPEN, Reason.NAMES_NO_FILE, diff, UNSURE) if diff else None

    @cached_property
    def _edited_paths(self) -> list[str]:
        paths = [old for old, new in self.changed.items() if new][:MAX_OTHER_FILES]
        self.texts |= objects.texts(self.clone, (n for path in paths for n in self._names(path)))
        return paths

    def _moved_away(self, code: str) -> bool:
        return any(
            code in after.text and len(after.find(code) or ()) > len(before.find(code) or ())
            for before, after in self._all_changed
        )

    @cached_property
    def _all_changed(self) -> list[tuple[Essence, Essence]]:
        files = map(self._names, list(self.changed)[:MAX_OTHER_FILES])
        names = [(file.reviewed, file.merged) for file in files]
        texts = objects.texts(self.clone, (name for pair in names for name in pair))
        return [(Essence(texts.get(old, "")), Essence(texts.get(new, ""))) for old, new in names]


def _flagged(finding: Finding, comment: CommentRecord | None, change: FileChange) -> range | None:
    """Find the flagged lines. An empty range means the whole file.

    None if the commit was inferred from a date, and turns out not to have the quoted code.
    """
    if comment and comment.on_old_side:
        return range(0)
    first = finding.line_start
    stated = range(first - 1, finding.line_end or first) if first else range(0)
    if finding.commit or not finding.code:
        return stated or change.locate(finding.code)
    if "".join(change.old[stated.start : stated.stop]) == essence(finding.code):
        return stated
    return change.locate(finding.code) or None


def _from_hunk(
    ask: Ask, finding: Finding, comment: CommentRecord, after: str, base_after: str
) -> Judgement | None:
    """Compare with the diff hunk that the comment quotes, when the reviewed commit is gone.

    The hunk ends at the comment's last line.
    """
    lines, from_base = hunk_sides(comment.diff_hunk.removesuffix("\n"))
    count = min(len(lines), (finding.line_end or 0) - (finding.line_start or 0) + 1)
    if not essence("".join(lines[-count:])):
        return None
    texts = "\n".join(lines), after, "\n".join(from_base), base_after
    change = FileChange(*texts, edits_between, is_excerpt=True)
    return change.read(ask, range(len(lines) - count, len(lines)), lambda _: False)
