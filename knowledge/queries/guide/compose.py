"""Put a guide together."""

from collections import Counter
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
from reviews.models import Repository
from reviews.queries.commits import CommitFilter
from reviews.queries.findings import FindingFilter

RECENT_COMMITS = 1000
RECENT_FINDINGS = 2000


def folder_of(typed: str) -> str:
    steps = storable(typed[:MAX_PATH_CHARS]).strip().replace("\\", "/").split("/")
    return "/".join(step for step in steps if step not in ("", ".", "*", "**"))


def guide_for(repo: Repository, folder: str = "") -> Guide:
    return applying.review(Area(repo, folder_of(folder)), unedited).guide


def written_for(repo: Repository, folder: str = "") -> Guide:
    """Only the written rules and the policy's guidance, which need no history to be read."""

    def rules(area: Area) -> Guide:
        written = Written(area.place)
        found = Section("written", "", written.rules()), Section("policy", "", written.guidance())
        return Guide(area, list(found), [])

    return applying.review(Area(repo, folder_of(folder)), rules).guide


def unedited(area: Area) -> Guide:
    """Every candidate, before maintainers' edits and before each section is cut to its `most`."""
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
    # A rule is given once, so a second checklist has the boxes that come next.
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
        Section("reading", _("Read the rest"), written.further_reading(), True, SHOWN_FILES),
        Section("owners", _("Who owns this code"), [*written.owners()], True, SHOWN_OWNERS),
        Section("reviewers", _("Who reviews here"), reviewers, True, habits.SHOWN_REVIEWERS),
        Section(
            "authors", _("Who works here"), [*habits.authors(area, commits)], True, habits.SHOWN
        ),
        Section("files", _("Hot files"), hot, True, habits.SHOWN),
    ]
    paths = [*(path for c in commits for path in c.files[:5]), *(f.path for f in findings)]
    depth = area.folder.count("/") + 1 + bool(area.folder)
    inner = Counter(
        "/".join(steps[:depth])
        for path in paths
        if is_within(path, area.folder) and len(steps := path.split("/")) > depth
        if not present or path in present
    )
    folders = [name for name, _count in inner.most_common(12) if name]
    return Guide(area, sections, folders)


def as_json(guide: Guide) -> dict[str, Any]:
    where = {"repo": guide.area.repo.name, "path": guide.area.folder, "folders": guide.folders}
    return where | {"sections": [asdict(section) for section in guide.sections]}
