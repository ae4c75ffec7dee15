"""The guide's sections on busy files, reviewers, authors and commit conventions.

The newest commits and findings only choose which entries to show. Each entry's count is then
queried with the same filter that its link opens, so the count and the list always agree.
"""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from knowledge.queries.guide.parts import Area, Item
from reviews.domain.quoting import shortened
from reviews.gateways.git.writing import EMAIL
from reviews.models import Commit, Finding
from reviews.queries.commits import CommitFilter
from reviews.queries.findings import FindingFilter

SHOWN = 3
SHOWN_REVIEWERS = 5
SHOWN_SETBACKS = 3
USUAL_SHARE = 0.5
LEAST = 3
# Someone with less than this share of what the busiest person did is not listed.
REGULAR_SHARE = 0.15
RECENT = timedelta(days=365)
# A commit that touches more files than this is a sweep, and says nothing about any of them.
SWEEP = 50
MAX_REASON_CHARS = 300
_ROUTINE = re.compile(
    r"(?i)(?:^|/)(?:(?:change(?:log|s)|readme|news|history|authors|requirements|release)[^/]{0,40}"
    r"|[^/]{0,80}[.-]lock(?:\.\w{1,9})?|go\.[a-z.]{3,8}|package\.json|pom\.xml|_?version[\w.]{0,20}"
    r"|__init__\.py"
    r"|(?:cargo|pyproject)\.toml|[^/]{0,200}\.(?:snap|svg|png|po|pot|min\.js|pb\.go))$"
    r"|(?:^|/)(?:\.[\w-]{1,40}|locales?|i18n|vendor|deps|external|third.party|dist|generated"
    r"|static|__snapshots__)(?:/|$)"
)
_BESIDE_THE_CODE = re.compile(
    r"(?i)(?:^|[/.])(?:tests?|__tests__|docs?)/|[._](?:test|spec|config|d)\.\w{1,9}$"
    r"|\.(?:mdx?|rst|txt|jsonl?|dic|ya?ml|toml|xml|lock|cfg|ini)$"
)
_BOT = re.compile(
    r"(?i)\[bot\]|bot\b|copilot|^(?:claude|codex|cursor|devin|jules|gemini|renovate|root|ubuntu)\b"
    r"|github[ -]actions?|\bagent\b|^(?:test|your name|unknown)\b"
)
_REVERT = re.compile(r"(?i)^(?:\S{1,40}: )?reverts?\b(?!.{0,20}\b(?:deps|bump)\b)")
_PREFIX = re.compile(r"[^\w:]{0,3}(:?[A-Za-z][\w/.-]{0,40})(?:\([^)]{0,60}\))?!?: ")
_WHAT_WENT_WRONG = re.compile(
    r"(?i)\b(?:br(?:oke|eak)|caus|regress|crash|leak|wrong|slow)|导致|引起"
)
# A tool or the forge adds these, so nobody has to know of them.
_ADDED_FOR_YOU = re.compile(r"(?i)co-authored-by|claude|codex|agent|generated|made-with|session")


class _Count(NamedTuple):
    number: int
    url: str


def _count(area: Area, page: str, **filters: str) -> _Count:
    selection = CommitFilter if page == "commits" else FindingFilter
    return _Count(selection(area.scope | filters).qs.count(), area.url(page, **filters))


def _since(times: Sequence[datetime]) -> dict[str, str]:
    """The filter for the last year of activity."""
    return {"after": f"{(max(times) - RECENT).astimezone(UTC):%Y-%m-%d}"} if times else {}


def _recent(commits: Sequence[Commit]) -> tuple[list[Commit], dict[str, str]]:
    """Return people's commits from the last year of activity, and the list filter for that year."""
    since = _since([commit.committed_at for commit in commits])
    own = [c for c in commits if commits[0].committed_at - c.committed_at <= RECENT]
    return [c for c in own if not _BOT.search(c.author) and c.author_email != EMAIL], since


def _ranked(counted: Iterable[tuple[str, _Count]], words: str) -> Iterator[Item]:
    ranked = sorted(counted, key=lambda pair: -pair[1].number)
    highest = max((count.number for _name, count in ranked), default=0)
    for name, count in ranked:
        if count.number >= max(2, REGULAR_SHARE * highest):
            yield Item(name, count.url, words % count.number, key=name)


def _leading(names: Iterable[str]) -> list[str]:
    return [name for name, _n in Counter(filter(None, names)).most_common(SHOWN_REVIEWERS + 1)]


def hot_files(
    area: Area, commits: Sequence[Commit], findings: Sequence[Finding], present: Container[str]
) -> Iterator[Item]:
    """The code that changes most. With no commits, the code that reviews comment on most."""

    def files(paths: Iterable[str]) -> list[Area]:
        own = [
            path
            for path in map(area.place.moves.name_today, paths)
            if path != area.folder and area.holds(path) and (not present or path in present)
            if not _ROUTINE.search(path.removeprefix(area.folder))
        ]
        code = [path for path in own if not _BESIDE_THE_CODE.search(path)]
        return [replace(area, folder=path) for path in _leading(code or own)]

    if not commits:
        flagged = files(finding.path for finding in findings)
        counts = ((f.folder, _count(f, "findings", counted="true")) for f in flagged)
        return _linked(_ranked(counts, _("findings: %d")))
    recent, since = _recent(commits)
    changed = files(path for c in recent if len(c.files) <= SWEEP for path in c.files)
    counts = ((file.folder, _count(file, "commits", **since)) for file in changed)
    return _linked(_ranked(counts, _("recent commits: %d")))


def _linked(files: Iterable[Item]) -> Iterator[Item]:
    return (replace(item, file=item.key) for item in files)


def reviewers(area: Area, commits: Sequence[Commit], findings: Sequence[Finding]) -> Iterator[Item]:
    """List the reviewers that commits name, and then the people who opened review threads."""
    recent, since = _recent(commits)
    named = _leading(n for c in recent for n in map(_name, c.approvals) if not _BOT.search(n))
    counts = ((name, _count(area, "commits", reviewed_by=name, **since)) for name in named)
    approvers = list(_ranked(counts, _("recent commits reviewed: %d")))
    threads = [f for f in findings if f.reviewer_kind == "human" and not _BOT.search(f.reviewer)]
    listed = {item.title.casefold() for item in approvers}
    counts = (
        (name, _count(area, "findings", reviewer=name, kind="human", counted="true"))
        for name in _leading(f.reviewer for f in threads if f.reviewer.casefold() not in listed)
    )
    yield from [*approvers, *_ranked(counts, _("threads opened: %d"))]


def authors(area: Area, commits: Sequence[Commit]) -> Iterator[Item]:
    """List who commits most. Each e-mail address is listed under the name that it uses most."""
    recent, since = _recent(commits)
    by_address: dict[str, str] = {}
    for (address, name), _n in Counter((c.author_email, c.author) for c in recent).most_common():
        by_address.setdefault(address.lower() or name, name)
    people = set({name.casefold(): name for name in reversed(by_address.values())}.values())
    names = _leading(commit.author for commit in recent if commit.author in people)
    counts = ((name, _count(area, "commits", written_by=name, **since)) for name in names)
    return _ranked(counts, _("recent commits: %d"))


def conventions(area: Area, commits: Sequence[Commit]) -> Iterator[Item]:
    """Yield the conventions that at least half of the recent commits follow, merges aside."""
    recent, since = _recent(commits)
    recent = [commit for commit in recent if commit.files]
    least = max(LEAST, USUAL_SHARE * len(recent))

    def shown_by(commit: Commit, said: str, key: str) -> Item:
        return Item(said, _page_of(area, commit), _("For example: %s") % commit.subject, key=key)

    def counted(said: str, key: str, **filters: str) -> Item:
        count = _count(area, "commits", **filters, **since)
        return Item(said, count.url, _("recent commits: %d") % count.number, key=key)

    ticketed = [c for c in recent if c.subject.lstrip("[").startswith(tuple(c.issue_keys))]
    if len(ticketed) >= least:
        said = _("The subject starts with a ticket, as in %s") % ticketed[0].issue_keys[0]
        yield shown_by(ticketed[0], said, "ticket")
    prefixed = [(found[1], c) for c in recent if (found := _PREFIX.match(c.subject))]
    if len(prefixed) >= least > len(ticketed):
        spelling = {word.lower(): word for word, _commit in prefixed}
        common = Counter(spelling[word.lower()] for word, _commit in prefixed).most_common(4)
        top_word, top_count = common[0]
        usual = ", ".join(f"`{word}:`" for word, count in common if 20 * count > top_count)
        example = next(commit for word, commit in prefixed if word == top_word)
        yield shown_by(example, _("The subject starts with a prefix, such as %s") % usual, "prefix")
    keys = Counter(key for c in recent for key in {key.capitalize() for key, _value in c.trailers})
    for key, count in sorted(keys.items()):
        if count >= least and not _ADDED_FOR_YOU.search(key):
            yield counted(_("The message has a `%s:` trailer") % key, key, trailer=key)
    for number, count in Counter(len(commit.approvals) for commit in recent).most_common(1):
        if number and count >= least:
            said = _("The usual number of reviewers is %d") % number
            yield counted(said, "reviewers", reviewers=str(number))


def setbacks(area: Area, commits: Sequence[Commit]) -> Iterator[Item]:
    """Recent reverts that say what went wrong, and commits whose review left a note."""
    recent, _filter = _recent(commits)
    marked = [c for c in recent if c.review_note or _REVERT.match(c.subject)]
    bodies = dict(area.repo.commits.filter(pk__in=[c.pk for c in marked]).values_list("pk", "body"))
    told = [(c, c.review_note or _reason(bodies.get(c.pk, ""))) for c in marked]
    explained = [(commit, why) for commit, why in told if why]
    for commit, why in explained[:SHOWN_SETBACKS]:
        day = f"{commit.committed_at:%Y-%m-%d}"
        yield Item(commit.subject, _page_of(area, commit), day, why, key=commit.sha)


def _reason(body: str) -> str:
    """The first paragraph that says what went wrong."""
    for paragraph in body[: 10 * MAX_REASON_CHARS].split("\n\n"):
        said = " ".join(paragraph.split())
        if _WHAT_WENT_WRONG.search(said) and said[0].isalnum() and not _REVERT.match(said):
            return shortened(said, MAX_REASON_CHARS)
    return ""


def _page_of(area: Area, commit: Commit) -> str:
    return reverse("commit", args=[area.repo.name, commit.sha])


def _name(person: str) -> str:
    return person.partition("<")[0].strip() or person.strip("<> ")
