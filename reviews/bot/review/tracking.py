"""Find the lines of earlier findings in a new commit."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from reviews.bot.models import BotFinding
from reviews.domain.limits import MAX_CODE_LINES
from reviews.domain.line_diff import Edit
from reviews.domain.review.change import ChangedFile
from reviews.gateways.git import graph, objects
from reviews.gateways.git.lines import edits_between

State = BotFinding.State
# Shorter code, such as `return None`, is written anew all the time.
MIN_MOVED_CHARS = 16


def follow(clone: Path, head: str, findings: Iterable[BotFinding]) -> None:
    """Move each finding to its lines in `head`, and mark edited ones. Nothing is saved."""
    by_commit: dict[str, list[BotFinding]] = defaultdict(list)
    for finding in findings:
        if finding.commit != head:
            by_commit[finding.commit].append(finding)
    known = objects.look_up(clone, by_commit, "commit")
    for commit, some in by_commit.items():
        paths = graph.changed_paths(clone, commit, head) if commit in known else None
        by_path: dict[str, list[BotFinding]] = defaultdict(list)
        for finding in some:
            finding.commit = head
            if paths is None or finding.path in paths:
                by_path[finding.path].append(finding)
        for path, in_file in by_path.items():
            new_path = (paths or {}).get(path) or path
            for finding in in_file:
                finding.path = new_path
            _in_file(clone, f"{commit}:{path}", f"{head}:{new_path}", in_file)


def _in_file(clone: Path, before: str, after: str, findings: Sequence[BotFinding]) -> None:
    texts = objects.texts(clone, [before, after])
    if after not in texts:
        return
    old, new = (_bare(texts.get(name, "")) for name in (before, after))
    edits = edits_between(old, new) if before in texts else None
    for finding in findings:
        if not finding.line_start:
            continue
        lines = range(finding.line_start - 1, finding.line_end or finding.line_start)
        if edits is None:
            # The old commit was force-pushed away, and this clone never had it.
            found = _search(_bare(finding.claim.code), new, [range(len(new))], lines.start)
            lines, finding.is_edited = found or lines, not found
        else:
            lines = _through(finding, lines, old, new, edits)
        finding.line_start, finding.line_end = lines.start + 1, lines.stop


def _through(
    finding: BotFinding, lines: range, old: list[str], new: list[str], edits: list[Edit]
) -> range:
    """The finding's lines after these edits.

    If the flagged code has been put back, the finding is no longer edited or fixed.
    """
    flagged = _bare(finding.claim.code)
    is_fixed = finding.state == State.FIXED and old[lines.start : lines.stop] != flagged
    lines, is_edited = _moved(lines, old, new, edits)
    if finding.is_edited or is_fixed:
        edited = (e.new for e in edits if e.new.start <= lines.stop and lines.start <= e.new.stop)
        starts = [range(max(0, part.start - len(flagged) + 1), part.stop) for part in edited]
        if found := _search(flagged, new, starts, lines.start):
            if is_fixed:
                finding.reopen()
            finding.is_edited = False
            return found
    finding.is_edited |= is_edited
    return lines


def follow_to_other_files(
    findings: Iterable[BotFinding],
    files: Mapping[str, ChangedFile],
    news: Mapping[str, Collection[int]],
) -> None:
    """Move a finding to another file if its code left its own file and appears there unchanged."""
    arrived: dict[str, list[tuple[ChangedFile, int]]] = defaultdict(list)
    for path, places in news.items():
        for number in sorted(files[path].shown.keys() & places):
            arrived[_bare(files[path].shown[number].text)[0]].append((files[path], number))
    for finding in findings:
        flagged, home = _bare(finding.claim.code), files.get(finding.path)
        has_left = finding.is_edited or not home or home.is_deleted
        if not has_left or finding.state == State.FIXED or len("".join(flagged)) < MIN_MOVED_CHARS:
            continue
        for file, first in arrived.get(flagged[0], ()):
            last = first + len(flagged) - 1
            if file is not home and _bare(file.code(first, last)) == flagged:
                finding.path, finding.line_start, finding.line_end = file.path, first, last
                finding.is_edited = False
                break


def _bare(text: str) -> list[str]:
    """The lines without whitespace, so that reformatting does not count as an edit."""
    return ["".join(line.split()) for line in text.split("\n")]


def _moved(lines: range, old: list[str], new: list[str], edits: list[Edit]) -> tuple[range, bool]:
    """Where the lines are after the edits, and whether their text was changed."""
    shift = sum(len(e.new) - len(e.old) for e in edits if e.old.stop <= lines.start)
    touching = [e for e in edits if e.old.stop > lines.start and e.old.start < lines.stop]
    start = lines.start + shift
    if not touching:
        return range(start, start + len(lines)), False
    if found := _search(old[lines.start : lines.stop], new, [e.new for e in edits], start):
        return found, False
    first, last = touching[0], touching[-1]
    start = min(len(new) - 1, start if first.old.start > lines.start else first.new.start)
    stop = last.new.stop + max(0, lines.stop - last.old.stop)
    return range(start, min(max(stop, start + 1), start + MAX_CODE_LINES)), True


def _search(block: list[str], new: list[str], within: Iterable[range], near: int) -> range | None:
    """Find the copy of the block nearest to `near`, among those that start in these ranges."""
    size = len(block)
    starts = (n for part in within for n in part if any(block) and new[n : n + size] == block)
    start = min(starts, key=lambda n: abs(n - near), default=None)
    return None if start is None else range(start, start + size)
