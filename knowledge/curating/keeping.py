"""Keep a reworded or moved entry in the guide after its findings are too old to be read."""

from collections.abc import Iterator, Sequence

from django.urls import reverse

from knowledge.curating.matching import Anchor
from knowledge.queries.guide.parts import Area, Item, Section
from reviews.domain.outcomes.verdicts import REJECTED
from reviews.queries.findings import MOST_IDS, FindingFilter

# For each section of review threads, whether its entries are mostly turned down.
_IS_REFUSED = {"flagged": False, "declined": True}


def kept(area: Area, section: Section, anchors: Sequence[Anchor]) -> Iterator[Item]:
    """Rebuild the edited entries that a section no longer has, as they were when edited.

    An entry is dropped once its findings' verdicts go the other way, or a decision records them.
    """
    items = list(section.items)
    for anchor in anchors if section.key in _IS_REFUSED else ():
        if not anchor.findings or anchor.heir(items) is not None:
            continue
        chosen = {"repo": area.repo.name, "ids": ",".join(anchor.findings[:MOST_IDS])}
        found = FindingFilter(chosen).qs
        # A decision that records them has an entry of its own.
        if found.exclude(decisions=None).exists():
            continue
        rows = found.values_list("id", "outcome", "path")
        outcomes = {id: outcome for id, outcome, path in rows if area.holds(path)}
        is_refused = 2 * sum(outcome in REJECTED for outcome in outcomes.values()) > len(outcomes)
        if outcomes and is_refused == _IS_REFUSED[section.key]:
            url = reverse("findings", query=chosen | {"ids": ",".join(outcomes)})
            items.append(
                Item(anchor.title, url, text=anchor.text, key=anchor.key, findings=[*outcomes])
            )
            yield items[-1]
