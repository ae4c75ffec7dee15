"""Findings that keep coming back."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from posixpath import commonpath, dirname

from knowledge.queries.index import Position, database_position
from knowledge.search.grouping import group
from reviews.domain.access import Repos
from reviews.domain.outcomes.rates import JUDGED, Tally
from reviews.domain.outcomes.verdicts import REJECTED as REJECTED
from reviews.domain.policy.tone import is_praise
from reviews.models import Finding
from reviews.queries.findings import FindingFilter, all_findings
from reviews.scoping import current

GROUPED = 5000
_CALL = re.compile(r"\b[A-Za-z_]\w{2,}\(", re.ASCII)


@dataclass(frozen=True)
class Recurring:
    findings: Sequence[Finding]
    """Newest first."""

    @property
    def id(self) -> str:
        return self.findings[0].id

    @property
    def title(self) -> str:
        return self.findings[0].title

    @cached_property
    def tally(self) -> Tally:
        tally = Tally()
        for finding in self.findings:
            tally.add(finding.outcome, finding.basis)
        return tally

    @property
    def changes(self) -> int:
        return len({(finding.repo_id, finding.change or finding.id) for finding in self.findings})

    @property
    def reviewers(self) -> list[str]:
        return sorted({finding.reviewer for finding in self.findings})

    @property
    def repos(self) -> list[str]:
        return sorted({finding.repo.name for finding in self.findings})

    @property
    def rejected(self) -> "Recurring":
        return Recurring([finding for finding in self.findings if finding.outcome in REJECTED])

    @property
    def reasons(self) -> list[str]:
        """People's words, the most repeated first."""
        said = Counter(f.reason for f in self.findings if f.basis in JUDGED and f.reason)
        return [reason for reason, _ in said.most_common()]

    @property
    def paths(self) -> list[str]:
        """A rule that covers them all, if they share a folder."""
        folders = [dirname(finding.path).lstrip("/") for finding in self.findings]
        shared = commonpath(folders) if folders else ""
        return [re.sub(r"[\[\]*?!#]", r"\\\g<0>", shared) + "/**"] if shared else []

    @property
    def regex(self) -> str:
        """A first draft: the call that most of the flagged code makes and the messages name."""
        calls = Counter(
            call
            for finding in self.findings
            for call in dict.fromkeys(_CALL.findall(finding.code))
            for _ in range(2 if call[:-1] in finding.message else 1)
        )
        best = [call for call, count in calls.most_common(1) if count > len(self.findings) / 2]
        return "".join(rf"\b{re.escape(call)}" for call in best)


def recurring(repo: str = "", period: str = "") -> list[Recurring]:
    """The groups that span changes."""
    return [found for found in alike(repo, "", period) if found.changes > 1]


def alike(repo: str, folder: str, period: str = "") -> list[Recurring]:
    """Groups among the newest findings, the widest first."""
    groups = _grouped(repo, folder, period, database_position(), current.visible())
    wanted = [id for ids in groups for id in ids]
    rows = all_findings().defer("details").in_bulk(wanted)
    found = (Recurring([rows[id] for id in ids if id in rows]) for ids in groups)
    return sorted(found, key=lambda g: -g.changes)


@lru_cache(maxsize=32)
def _grouped(repo: str, folder: str, period: str, _as_of: Position, _for: Repos) -> list[list[str]]:
    scope = FindingFilter({"repo": repo, "path": folder, "period": period, "counted": True})
    columns = scope.qs.values_list("id", "message", "rule", "reviewer_kind")[:GROUPED]
    by_rule: dict[str, list[str]] = {}
    worded = []
    for id, message, rule, kind in columns:
        if rule and kind == "tool":
            by_rule.setdefault(rule, []).append(id)
        elif not is_praise(message):
            worded.append((id, message))
    by_words = [[worded[n][0] for n in found] for found in group([text for _, text in worded])]
    return [ids for ids in (*by_rule.values(), *by_words) if len(ids) > 1]


def group_json(found: Recurring) -> dict[str, object]:
    return {
        **{name: getattr(found, name) for name in ("id", "title", "changes", "reviewers", "repos")},
        "rates": found.tally.as_json(),
        "findings": [finding.id for finding in found.findings],
    }
