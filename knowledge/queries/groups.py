"""Group findings that make the same point, for the Recurring page and for suggested decisions."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from posixpath import commonpath, dirname

from knowledge.queries.index import database_position
from knowledge.similarity.groups import grouped, most_central_first
from knowledge.similarity.stored import said_in, similarity_of, vectors_version
from reviews.domain.access import Repos
from reviews.domain.findings.titles import point_of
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
    """A group of findings that make the same point."""

    findings: Sequence[Finding]
    """Newest first."""

    @property
    def id(self) -> str:
        return self.findings[0].id

    @cached_property
    def central(self) -> Finding:
        """The finding that is most like the others, preferring one that makes sense alone."""
        members = [self.findings[n] for n in most_central_first([f.message for f in self.findings])]
        return next((finding for finding in members if point_of(finding.message)), members[0])

    @property
    def title(self) -> str:
        return point_of(self.central.message) or self.central.title

    @cached_property
    def tally(self) -> Tally:
        tally = Tally()
        for finding in self.findings:
            tally.add(finding.outcome, finding.basis)
        return tally

    @property
    def changes(self) -> int:
        """The number of different pull requests or commits that the findings are on."""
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
        """A gitignore pattern for the folder that holds all the findings, if there is one."""
        folders = [dirname(finding.path).lstrip("/") for finding in self.findings]
        shared = commonpath(folders) if folders else ""
        return [re.sub(r"[\[\]*?!#]", r"\\\g<0>", shared) + "/**"] if shared else []

    @property
    def regex(self) -> str:
        """Suggest a pattern's regex: the function call that most of the flagged code makes."""
        calls = Counter(
            call
            for finding in self.findings
            for call in dict.fromkeys(_CALL.findall(finding.code))
            for _ in range(2 if call[:-1] in finding.message else 1)
        )
        best = [call for call, count in calls.most_common(1) if count > len(self.findings) / 2]
        return "".join(rf"\b{re.escape(call)}" for call in best)


def recurring(repo: str = "", period: str = "") -> list[Recurring]:
    """List the groups whose findings are on more than one change."""
    return [found for found in alike(repo, "", period) if found.changes > 1]


def alike(repo: str, folder: str, period: str = "") -> list[Recurring]:
    """Group the newest findings. The groups that span the most changes come first."""
    as_of = database_position(), vectors_version()
    groups = _grouped(repo, folder, period, as_of, current.visible())
    wanted = [id for ids in groups for id in ids]
    rows = all_findings().defer("details").in_bulk(wanted)
    found = (Recurring([rows[id] for id in ids if id in rows]) for ids in groups)
    return sorted(found, key=lambda g: -g.changes)


@lru_cache(maxsize=32)
def _grouped(repo: str, folder: str, period: str, _as_of: Hashable, _for: Repos) -> list[list[str]]:
    """Group finding IDs. The last two arguments are unused, and only form part of the cache key."""
    scope = FindingFilter({"repo": repo, "path": folder, "period": period, "counted": True})
    by_rule: dict[str, list[str]] = {}
    worded = []
    for said in said_in(scope.qs, GROUPED):
        if said.rule and said.reviewer_kind == "tool":
            by_rule.setdefault(said.rule, []).append(said.id)
        elif not is_praise(said.text):
            worded.append(said)
    by_text = [[worded[place].id for place in found] for found in grouped(similarity_of(worded))]
    return [ids for ids in (*by_rule.values(), *by_text) if len(ids) > 1]


def group_json(found: Recurring) -> dict[str, object]:
    return {
        **{name: getattr(found, name) for name in ("id", "title", "changes", "reviewers", "repos")},
        "central": found.central.id,
        "rates": found.tally.as_json(),
        "findings": [finding.id for finding in found.findings],
    }
