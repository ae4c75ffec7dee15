"""Find the entry that an edit belongs to, even after its findings have split or merged."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from knowledge.queries.guide.parts import Item
from reviews.domain.findings.identity import alias_key
from reviews.models import FindingKey, Repository
from reviews.models.bulk import chunks

MOST_FINDINGS = 500


class Anchor(NamedTuple):
    """What an edit stores about its entry, in order to find that entry in later guides."""

    key: str
    findings: Sequence[str] = ()
    title: str = ""
    text: str = ""

    def stored(self) -> Self:
        return self._replace(findings=self.findings[:MOST_FINDINGS])

    def share(self, item: Item) -> float:
        """Measure the overlap with an item, as a share of the smaller set of findings.

        An item with the same key counts as a full overlap.
        """
        if item.key == self.key:
            return 1
        shared = set(self.findings).intersection(item.findings)
        return len(shared) and len(shared) / min(len(set(self.findings)), len(item.findings))

    def heir(self, items: Sequence[Item]) -> int | None:
        """Find the index of the item that this entry is today. After a split, the larger part."""
        known = set(self.findings)
        return max(
            (place for place, item in enumerate(items) if self.share(item) >= 0.5),
            key=lambda n: (len(known.intersection(items[n].findings)), items[n].key == self.key),
            default=None,
        )

    def parts(self, items: Sequence[Item]) -> list[int]:
        """Find the indexes of the heir and of every other item that split off from the entry."""
        if (heir := self.heir(items)) is None:
            return []
        # One comment can make two points, so an item that shares the heir's findings is no part.
        taken = set(items[heir].findings)
        apart = (n for n, item in enumerate(items) if n != heir and taken.isdisjoint(item.findings))
        return [heir, *(n for n in apart if self.share(items[n]) > 0.5)]

    def grown(self, items: Sequence[Item]) -> Self:
        """Return a copy that also has the findings which have joined the entry."""
        heir = self.heir(items) if self.findings else None
        joined = [] if heir is None else items[heir].findings
        return self._replace(findings=list(dict.fromkeys([*joined, *self.findings])))

    def renamed(self, present: Mapping[str, str]) -> Self:
        return self._replace(findings=[present.get(id, id) for id in self.findings])


def present_ids(repo: Repository, ids: Iterable[str]) -> dict[str, str]:
    """Map the ID of each finding that was merged into another to that other finding's ID."""
    old = {alias_key(id): id for id in ids}
    rows = FindingKey.objects.filter(finding__repo=repo).values_list("key", "finding")
    return {old[key]: id for some in chunks(old) for key, id in rows.filter(key__in=some)}
