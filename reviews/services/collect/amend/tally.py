"""Count what an amendment does to findings, and withdraw the evidence that it makes invalid."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from reviews.domain.findings.uploads import Effects
from reviews.models import Finding
from reviews.models.bulk import chunks
from reviews.queries.evidence import standing_evidence
from reviews.queries.removals import links_of, manual_verdicts_of
from reviews.services.verdicts import code


class _Anchor(NamedTuple):
    """What a finding's verdict from code is worked out from."""

    commit: str
    pull_request: int | None
    path: str
    line_start: int | None
    line_end: int | None
    first_seen: datetime


class _Details(NamedTuple):
    anchor: _Anchor
    branch: str
    account: str

    def after(self, row: Mapping[str, Any]) -> "_Details":
        """Return the details as they will be once this row of the finding is saved."""
        anchor = _Anchor(*(row[name] for name in _Anchor._fields))
        return _Details(anchor, row.get("branch", self.branch), row["account"])


class Tally:
    """Remembers findings as they were before an amendment, to compare with them afterwards."""

    def __init__(self, finding_ids: Iterable[str], actor: str) -> None:
        self.actor = actor
        rows = Finding.objects.values_list("id", "branch", "account", *_Anchor._fields)
        self.before = {
            id: _Details(_Anchor(*anchor), branch, account)
            for ids in chunks(sorted(finding_ids))
            for id, branch, account, *anchor in rows.filter(id__in=ids)
        }
        """Those of the findings that people can see."""

    def effects(
        self, doomed: Collection[str], kept: int, rows: Iterable[Mapping[str, Any]], **more: int
    ) -> Effects:
        """Count the findings that are deleted, kept and changed. `rows` are their new rows."""
        verdicts = links = 0
        for ids in chunks(sorted(doomed)):
            findings = Finding.objects.filter(id__in=ids)
            verdicts += manual_verdicts_of(findings)
            links += links_of(findings)
        pairs = ((self.before.get(row["id"]), row) for row in rows)
        return Effects(
            findings_removed=len(doomed),
            findings_kept=kept,
            findings_changed=sum(old != old.after(row) for old, row in pairs if old),
            manual_verdicts_removed=verdicts,
            links_removed=links,
            removed_ids=tuple(sorted(doomed)),
            **more,
        )

    def weigh_again(self, saved: Iterable[tuple[Mapping[str, Any], Collection[str]]]) -> None:
        """Withdraw evidence from code that no longer fits its finding or the finding's commits.

        Each finding's new row comes with those commits. Other evidence is kept, because git may
        have lost the commits that it was read from.
        """
        for some in chunks(saved):
            standing = standing_evidence([row["id"] for row, _ in some])
            outdated = [
                row["id"]
                for row, commits in some
                if standing[row["id"]]
                and (self._has_moved(row) or not code.rests_on(standing[row["id"]], commits))
            ]
            code.retract(outdated, self.actor)

    def _has_moved(self, row: Mapping[str, Any]) -> bool:
        old = self.before.get(row["id"])
        return old is not None and old.anchor != old.after(row).anchor
