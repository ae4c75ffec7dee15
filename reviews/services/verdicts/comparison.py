"""Compare files as they were reviewed with the same files as they were merged."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from reviews.domain.findings.threads import CommentRecord
from reviews.domain.outcomes.code import FileChange, Judgement, essence, hunk_sides
from reviews.gateways.git import graph, objects
from reviews.gateways.git.lines import edits_between
from reviews.models import Finding
from reviews.services.verdicts.merges import Landing

# Of the other changed files, in which code that was moved away is looked for.
MAX_OTHER_FILES = 100


class Comparison:
    """One reviewed commit beside one landing, read with a fixed number of git processes."""

    def __init__(self, clone: Path, commit: str, landing: Landing, paths: Iterable[str]) -> None:
        """`commit` is empty when a force-push has taken it away."""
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

    def _names(self, path: str) -> list[str]:
        now = self.changed.get(path, path)
        pairs = (self.commit, path), (self.end, now), (self.bases[0], path), (self.bases[1], now)
        return [f"{commit}:{name}" if commit and name else "" for commit, name in pairs]

    def judge(self, finding: Finding, comment: CommentRecord | None) -> Judgement | None:
        before, after, base_before, base_after = map(self.texts.get, self._names(finding.path))
        first, last = finding.line_start or 1, finding.line_end or finding.line_start or 1
        if after is None or (comment and comment.on_old_side):
            return None
        if before is None:
            return None if self.commit else _from_hunk(finding, comment, after, base_after or "")
        if finding.path not in self._files:
            # A file that the base renamed has no old text under its new name.
            base = (base_before or "", base_after) if base_after is not None else ("", "")
            self._files[finding.path] = FileChange(before, after, *base, edits_between)
        change = self._files[finding.path]
        return change.judge(first, last, finding.replacement, self._moved_away)

    def _moved_away(self, code: str) -> bool:
        return any(after.count(code) > before.count(code) for before, after in self._all_changed)

    @cached_property
    def _all_changed(self) -> list[tuple[str, str]]:
        names = [self._names(path)[:2] for path in list(self.changed)[:MAX_OTHER_FILES]]
        texts = objects.texts(self.clone, (name for pair in names for name in pair))
        return [(essence(texts.get(old, "")), essence(texts.get(new, ""))) for old, new in names]


def _from_hunk(
    finding: Finding, comment: CommentRecord | None, after: str, base_after: str
) -> Judgement | None:
    """The lines that the comment quotes stand in for the file. They end at its last line."""
    lines, from_base = hunk_sides(comment.diff_hunk.removesuffix("\n") if comment else "")
    count = min(len(lines), (finding.line_end or 0) - (finding.line_start or 0) + 1)
    change = FileChange("\n".join(lines), after, "\n".join(from_base), base_after, edits_between)
    return change.judge(len(lines) - count + 1, len(lines), finding.replacement, lambda _: False)
