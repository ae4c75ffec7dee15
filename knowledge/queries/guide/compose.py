"""Put a guide together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.utils.translation import gettext as _

from knowledge.curating import applying
from knowledge.curating.markdown import as_markdown as as_markdown  # A released name.
from knowledge.models import Decision
from knowledge.queries.guide import habits, lessons
from knowledge.queries.guide.parts import Area, Guide, Section
from knowledge.queries.guide.written.sections import SHOWN_FILES, SHOWN_OWNERS, Written
from reviews.domain.fields import storable
from reviews.domain.findings.moves import is_within
from reviews.domain.limits import MAX_PATH_CHARS
from reviews.models import Commit, Finding, Repository
from reviews.queries.commits import CommitFilter
from reviews.queries.findings import FindingFilter

RECENT_COMMITS = 1000
RECENT_FINDINGS = 2000


def folder_of(typed: str) -> str:
    """Normalise a typed path: forward slashes, and no empty, `.` or wildcard steps."""
    steps = storable(typed[:MAX_PATH_CHARS]).strip().replace("\\", "/").split("/")
    return "/".join(step for step in steps if step not in ("", ".", "*", "**"))


def guide_for(repo: Repository, folder: str = "") -> Guide:
    """Compute the guide that readers see, with maintainers' edits applied."""
    return applying.review(Area(repo, folder_of(folder)), unedited).guide


def written_for(repo: Repository, folder: str = "") -> Guide:
    """Compute only the written rules and the policy's guidance, without reading history."""

    def rules(area: Area) -> Guide:
        written = Written(area.place)
        found = Section("written", "", written.rules()), Section("policy", "", written.guidance())
        return Guide(area, list(found), [])

    return applying.review(Area(repo, folder_of(folder)), rules).guide


def unedited(area: Area) -> Guide:
    """Compute every candidate entry, before edits are applied and sections are cut to length."""
    commits = list(CommitFilter(area.scope).qs.defer("body")[:RECENT_COMMITS])
    scoped = FindingFilter(area.scope | {"counted": "true"}).qs
    findings = list(scoped.defer("details")[:RECENT_FINDINGS])
    present, written = area.place.tree.blobs, Written(area.place)
    agreed = list(lessons.decided(area, Decision.Kind.LOOK_FOR))
    asked = list(lessons.asked_for(area, findings))
    refused = list(lessons.turned_down(area, findings))
    undecided = list(lessons.decided(area, Decision.Kind.UNDECIDED))
    hot = list(habits.hot_files(area, commits, findings, present))
    reviewers = list(habits.reviewers(area, commits, findings))
    rules, policy, boxes = written.rules(), written.policy(), written.checklist()
    # `written` never returns a rule twice, so a second call gives the next best checklist items.
    spare_rules, spare_boxes = written.spare_rules(), written.checklist()
    # What to do, then what not to argue again, then how to send a change, and whom to ask.
    sections = [
        Section("notes", _("Notes from the maintainers"), [*lessons.pinned(area)]),
        Section(
            "written", _("What the team has written down"), rules + spare_rules, most=len(rules)
        ),
        Section("policy", _("What the review policy says"), policy),
        Section("look_for", _("What the team has agreed to look for"), agreed),
        Section("flagged", _("What reviews ask for"), asked, most=lessons.SHOWN),
        Section("decisions", _("Settled decisions"), [*lessons.settled(area)]),
        Section("declined", _("Raised, and turned down"), refused, most=lessons.REFUSALS_SHOWN),
        Section("undecided", _("Recorded, but not decided either way"), undecided),
        Section("setbacks", _("Reverts and review notes"), [*habits.setbacks(area, commits)]),
        Section(
            "checklist", _("Before you open a pull request"), boxes + spare_boxes, most=len(boxes)
        ),
        Section("conventions", _("How commits are written"), [*habits.conventions(area, commits)]),
        Section(
            "reading",
            _("Read the rest"),
            written.further_reading(),
            is_brief=True,
            most=SHOWN_FILES,
        ),
        Section(
            "owners", _("Who owns this code"), [*written.owners()], is_brief=True, most=SHOWN_OWNERS
        ),
        Section(
            "reviewers",
            _("Who reviews here"),
            reviewers,
            is_brief=True,
            most=habits.SHOWN_REVIEWERS,
        ),
        Section(
            "authors",
            _("Who works here"),
            [*habits.authors(area, commits)],
            is_brief=True,
            most=habits.SHOWN,
        ),
        Section("files", _("Hot files"), hot, is_brief=True, most=habits.SHOWN),
    ]
    return Guide(area, sections, _busiest_folders(area, commits, findings))


def _busiest_folders(
    area: Area, commits: Sequence[Commit], findings: Sequence[Finding]
) -> list[str]:
    """List the area's direct subfolders that recent commits and findings touch most."""
    changed = [path for commit in commits for path in commit.files[:5]]
    flagged = [finding.path for finding in findings]
    present = area.place.tree.blobs
    depth = area.folder.count("/") + 1 + bool(area.folder)
    touched = Counter[str]()
    for path in changed + flagged:
        steps, still_exists = path.split("/"), not present or path in present
        if is_within(path, area.folder) and len(steps) > depth and still_exists:
            touched["/".join(steps[:depth])] += 1
    return [name for name, _count in touched.most_common(12) if name]


def is_known(area: Area) -> bool:
    """Say whether any file, commit or finding is at this path.

    A mistyped path still gets the rules of the folders above it, so the page has to warn of it.
    """
    lists = FindingFilter(area.scope), CommitFilter(area.scope)
    return bool(area.place.files) or any(found.qs.exists() for found in lists)


def as_json(guide: Guide) -> dict[str, Any]:
    where = {"repo": guide.area.repo.name, "path": guide.area.folder, "folders": guide.folders}
    return where | {"sections": [asdict(section) for section in guide.sections]}
