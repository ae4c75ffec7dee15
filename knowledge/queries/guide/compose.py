"""Put a guide together, and write it out."""

import re
from collections import Counter
from dataclasses import asdict
from typing import Any

from django.utils.translation import gettext as _

from knowledge.models import Decision
from knowledge.queries.guide import habits, lessons
from knowledge.queries.guide.parts import Area, Guide, Item, Section
from reviews.domain.fields import storable
from reviews.domain.limits import MAX_PATH_CHARS
from reviews.formats.output.readable import inert
from reviews.models import Repository
from reviews.queries.clones import tracked_files
from reviews.queries.commits import CommitFilter
from reviews.queries.findings import FindingFilter

RECENT_COMMITS = 1000
RECENT_FINDINGS = 2000


def folder_of(typed: str) -> str:
    steps = storable(typed[:MAX_PATH_CHARS]).strip().replace("\\", "/").split("/")
    return "/".join(step for step in steps if step not in ("", ".", "*", "**"))


def guide_for(repo: Repository, folder: str = "") -> Guide:
    area = Area(repo, folder_of(folder))
    commits = list(CommitFilter(area.scope).qs.defer("body")[:RECENT_COMMITS])
    scoped = FindingFilter(area.scope | {"counted": "true"}).qs
    findings = list(scoped.defer("details")[:RECENT_FINDINGS])
    present = tracked_files(repo)
    reviewers = list(habits.reviewers(area, commits, findings))
    agreed = list(lessons.decided(area, Decision.Kind.LOOK_FOR))
    undecided = list(lessons.decided(area, Decision.Kind.UNDECIDED))
    sections = [
        Section("notes", _("Notes from the maintainers"), [*lessons.pinned(area)]),
        Section("look_for", _("What the team has agreed to look for"), agreed),
        Section("flagged", _("What reviews ask for"), [*lessons.asked_for(area, findings)]),
        Section("decisions", _("Settled decisions"), [*lessons.settled(area)]),
        Section("undecided", _("Recorded, but not decided either way"), undecided),
        Section("declined", _("Raised, and turned down"), [*lessons.turned_down(area, findings)]),
        Section("conventions", _("How commits are written"), [*habits.conventions(area, commits)]),
        Section("setbacks", _("Reverts and review notes"), [*habits.setbacks(area, commits)]),
        Section(
            "files", _("Hot files"), [*habits.hot_files(area, commits, findings, present)], True
        ),
        Section("reviewers", _("Who reviews here"), reviewers, True),
        Section("authors", _("Who works here"), [*habits.authors(area, commits)], True),
    ]
    paths = [*(path for c in commits for path in c.files[:5]), *(f.path for f in findings)]
    depth = area.folder.count("/") + 1 + bool(area.folder)
    inner = Counter(
        "/".join(steps[:depth])
        for path in paths
        if area.holds(path) and len(steps := path.split("/")) > depth
        if not present or path in present
    )
    folders = [name for name, _count in inner.most_common(12) if name]
    return Guide(area, [section for section in sections if section.items], folders)


def as_json(guide: Guide) -> dict[str, Any]:
    where = {"repo": guide.area.repo.name, "path": guide.area.folder, "folders": guide.folders}
    return where | {"sections": [asdict(section) for section in guide.sections]}


def as_markdown(guide: Guide, origin: str) -> str:
    lines = ["# " + _("Review guide: %s") % inert(guide.title)]
    for section in guide.sections:
        lines += ["", f"## {section.title}", ""]
        for item in section.items:
            lines += _written(item, origin)
    return "\n".join(lines) + "\n"


def _written(item: Item, origin: str) -> list[str]:
    more = "".join(f" [{n}](<{origin}{url}>)" for n, url in enumerate(item.sources, 2))
    lines = [f"- [{_words(item.title)}](<{origin}{item.url}>) · {inert(item.facts)}{more}"]
    if item.text:
        lines += (f"  > {_words(line)}".rstrip() for line in item.text.split("\n"))
    if item.diff:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", item.diff))])
        lines += (f"  {line}" for line in (f"{fence}diff", *item.diff.splitlines(), fence))
    return lines


def _words(text: str) -> str:
    """Code spans stay as they are, and nothing else is markup."""
    pieces = re.split(r"((?<!`)`[^`\]\n]+`(?!`))", text)
    return "".join(
        piece if n % 2 else re.sub(r"\S+", lambda word: inert(word[0]), piece)
        for n, piece in enumerate(pieces)
    )
