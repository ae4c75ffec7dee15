"""Find the findings that warned of a production error, by its event ID or its stack trace."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from django.db.models import Q

from reviews.domain.findings.paths import Renames
from reviews.domain.findings.taxonomy import Severity
from reviews.domain.links.errors import Files, Frame, Match
from reviews.domain.outcomes.code import DISTINCTIVE_CHARS, FileChange, essence
from reviews.domain.outcomes.verdicts import Outcome
from reviews.formats.commit_message import stated_verdicts
from reviews.gateways.git import graph, objects
from reviews.gateways.git.lines import edits_between
from reviews.gateways.git.process import GitError
from reviews.models import Finding, Incident, Rename, Repository
from reviews.queries.clones import existing_clone
from reviews.queries.findings import all_findings
from reviews.queries.links.incidents import commits_naming, spellings

NEAR_LINES = 3
FINDINGS_PER_FILE = 200
MAX_LEADS = 20
MAX_WEAK_LEADS = 5


class Found(NamedTuple):
    """A finding that matches an error, before the match is stored as a `Lead`."""

    finding: Finding
    match: Match
    place: str = ""
    depth: int = 0
    """How many frames lie between it and the failure."""

    @property
    def order(self) -> tuple[object, ...]:
        finding = self.finding
        standing = finding.outcome == Outcome.ACCEPTED, -Severity(finding.severity).rank
        return list(Match).index(self.match), self.depth, *standing, finding.id


def matches(incident: Incident) -> list[Found]:
    """List an error's matches, best first, with each finding once."""
    best: dict[str, Found] = {}
    for found in sorted([*_named(incident), *_by_stack(incident)], key=lambda found: found.order):
        best.setdefault(found.finding.id, found)
    strong = sum(found.match != Match.FILE for found in best.values())
    return list(best.values())[: min(MAX_LEADS, strong + MAX_WEAK_LEADS)]


def _named(incident: Incident) -> Iterator[Found]:
    forms = [form for id in spellings(incident.event_id) for form in (id, id.upper())]
    selections = [Q(sentry_event_id__in=forms) & ~Q(sentry_event_id="")]
    for commit in commits_naming(incident.event_id):
        about = Q(commit=commit.sha) | Q(id__in=[id for id, *_ in stated_verdicts(commit.trailers)])
        about |= Q(pull_request=commit.pull_request) if commit.pull_request else Q()
        selections.append(about & Q(repo=commit.repo))
    for selection in selections:
        yield from (Found(f, Match.NAMED) for f in all_findings().filter(selection)[:MAX_LEADS])


def _by_stack(incident: Incident) -> Iterator[Found]:
    stack = incident.stack
    releases = [_Release(repo, paths, incident) for repo, paths in _candidates(stack).items()]
    releases = [release for release in releases if release.is_stated] or releases
    for depth, frame in enumerate(stack):
        located = [(release, release.files.locate(frame.path)) for release in releases]
        closest = max((location.shared_steps for _release, location in located), default=0)
        for release, (path, shared_steps) in located:
            if path and shared_steps == closest:
                place = f"{path}:{frame.line}" if frame.line else path
                for finding, match in release.matches_in(path, frame):
                    yield Found(finding, match, place, depth)


def _candidates(stack: Sequence[Frame]) -> dict[Repository, set[str]]:
    """Find the repositories and paths where a file name in the stack was flagged or renamed."""
    names = {basename(frame.path) for frame in stack}
    paths: dict[int, set[str]] = defaultdict(set)
    for rows, column in (Finding.objects, "path"), (Rename.objects, "new_path"):
        ending = Q(pk__in=[])
        for name in names:
            ending |= Q(**{f"{column}__endswith": name})
        for repo_id, path in rows.filter(ending).values_list("repo_id", column).distinct():
            paths[repo_id].add(path)
    return {repo: paths[id] for id, repo in Repository.objects.in_bulk(paths).items()}


def _quotes(finding: Finding, line: str) -> bool:
    """Whether the flagged code includes this line, and the line is long enough to identify."""
    wanted = essence(line)
    return len(wanted) >= DISTINCTIVE_CHARS and wanted in map(essence, finding.code.split("\n"))


class _Release:
    """One repository as it was when the error happened."""

    def __init__(self, repo: Repository, known_paths: set[str], incident: Incident) -> None:
        self.repo, self.at, self.clone = repo, incident.occurred_at, existing_clone(repo)
        self.commit, self.is_stated, self.files = "", False, Files(known_paths)
        self.stated = incident.commit
        self.renames = Renames(repo.renames.values_list("old_path", "new_path"))
        self._findings: dict[str, list[Finding]] = {}
        self._texts: dict[str, str] = {}
        self._changes: dict[tuple[str, str], FileChange] = {}
        if self.clone:
            with suppress(GitError):
                self._find_commit(self.clone)

    def _find_commit(self, clone: Path) -> None:
        """Find the release's commit.

        If the event names none, use the default branch at that time.
        """
        named = objects.look_up(clone, filter(None, [self.stated]), "commit").get(self.stated)
        tip = self.repo.cursors.get("default_tip")
        commit = named.sha if named else tip and (graph.as_of(clone, tip, self.at) or tip)
        if commit:
            self.files = Files(objects.tree(clone, commit))
            self.commit, self.is_stated = commit, bool(named)

    def findings_in(self, path: str) -> list[Finding]:
        """List the findings made before the error on this file, under any name that it has had."""
        if path not in self._findings:
            rows = all_findings().filter(repo=self.repo, first_seen__lte=self.at, absent=False)
            found = list(rows.filter(path__in=self.renames.names(path))[:FINDINGS_PER_FILE])
            self._findings[path] = found
            names = [f"{self.commit}:{path}", *(f"{f.commit}:{f.path}" for f in found if f.commit)]
            if self.clone and self.commit and found:
                with suppress(GitError):
                    self._texts |= objects.texts(self.clone, names)
        return self._findings[path]

    def matches_in(self, path: str, frame: Frame) -> list[tuple[Finding, Match]]:
        """Match each finding on this file with a frame.

        When git follows a finding to the very line that failed, findings that merely quote the
        same code were about other copies of it, which have been fixed or removed since.
        """
        findings = self.findings_in(path)
        followed = [(one, self.match(one, path, frame, by_quote=False)) for one in findings]
        failing = self._failing_code(path, frame)
        is_located = any(
            match == Match.LINE and self._can_follow(one, path) and _quotes(one, failing)
            for one, match in followed
        )
        if is_located:
            return followed
        return [(one, self.match(one, path, frame)) for one in findings]

    def match(self, finding: Finding, path: str, frame: Frame, by_quote: bool = True) -> Match:
        """Say how closely a frame hits a finding's lines, following edits through git.

        With `by_quote`, a finding that quotes the failing code also matches at another line.
        """
        if not frame.line:
            return Match.FILE
        now = self._texts.get(f"{self.commit}:{path}")
        then = self._texts.get(f"{finding.commit}:{finding.path}")
        first = finding.line_start or 0
        last = max(first, finding.line_end or 0)
        failing = self._failing_code(path, frame)
        wanted = essence(failing)
        is_quoted = _quotes(finding, failing)
        if now is None or then is None or not first:
            return self._without_git(finding, frame.line, is_quoted, bool(failing))
        is_quoted = is_quoted and by_quote
        if (change := self._changes.get((then, now))) is None:
            change = self._changes[then, now] = FileChange(then, now, differ=edits_between)
        copies = change.new.count(wanted)
        # When the release is only a guess, the frame's line number may be off. Its code still
        # identifies the line, unless the file has that code in several places.
        if is_quoted and not self.is_stated and frame.code and copies < 2:
            return Match.LINE
        start, end = change.follow(first), change.follow(last)
        if not start <= frame.line <= end:
            if is_quoted and copies == 1:
                return Match.LINE
            return (
                Match.NEAR if start - NEAR_LINES <= frame.line <= end + NEAR_LINES else Match.FILE
            )
        is_kept = "".join(change.new[frame.line - 1 : frame.line]) in change.old[first - 1 : last]
        return Match.LINE if is_kept else Match.EDITED

    def _can_follow(self, finding: Finding, path: str) -> bool:
        """Whether git has the file both as it was reviewed and as it was released."""
        names = f"{self.commit}:{path}", f"{finding.commit}:{finding.path}"
        return bool(finding.line_start) and all(name in self._texts for name in names)

    def _failing_code(self, path: str, frame: Frame) -> str:
        """The frame's own source line if the event has it, or else that line in the release."""
        if frame.code or not frame.line:
            return frame.code
        lines = self._texts.get(f"{self.commit}:{path}", "").split("\n")
        return lines[frame.line - 1] if frame.line <= len(lines) else ""

    def _without_git(self, finding: Finding, line: int, is_quoted: bool, has_code: bool) -> Match:
        """Match by quoted code or by line numbers, when git cannot follow the lines.

        Equal line numbers in different commits are only a hint, and no hint if the code differs.
        """
        first = finding.line_start or 0
        is_inside = bool(first) and first <= line <= max(first, finding.line_end or 0)
        is_same_commit = bool(self.stated) and finding.commit[:7] == self.stated[:7]
        if is_quoted or (is_inside and is_same_commit):
            return Match.LINE
        return Match.NEAR if is_inside and not (has_code and finding.code) else Match.FILE
