"""What the live policy tells reviewers about a place."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from django.utils.translation import gettext as _

from knowledge.queries.decisions import all_decisions, applies
from knowledge.queries.guide.parts import Item
from knowledge.queries.guide.written import choosing, reading
from knowledge.queries.guide.written.links import Links
from reviews.domain.policy.reach import concerns
from reviews.domain.policy.schema import EMPTY, PATH, Pattern, Settled
from reviews.domain.quoting import shortened
from reviews.formats.config import policy_file
from reviews.moderation.reach import live_version
from reviews.queries.places import Place

SHOWN = 5
MAX_TITLE_CHARS = 300


class Live:
    """The parts of the live policy that apply to one file or folder.

    The live policy is the one on the default branch, so drafts and unmerged versions do not count.
    """

    def __init__(self, place: Place) -> None:
        self._place, version = place, live_version(place.repo)
        self._policy = policy_file.parse(version.text) if version else EMPTY
        self._page = version.get_absolute_url() if version else ""

    @property
    def decisions(self) -> list[Settled]:
        return [entry for entry in self._policy.decisions if applies(entry.paths, self._place)]

    @property
    def patterns(self) -> list[Pattern]:
        """The policy's patterns for this place. Unlike decisions, they ignore its earlier names."""
        place = self._place
        return [p for p in self._policy.patterns if concerns(p.paths, place.path, place.is_file)]

    def guidance(self, said: choosing.Said) -> list[Item]:
        """The rules in its prompts, those for chosen paths first."""
        prompts = self._policy.prompts
        scoped = [
            (p.prompt, [p.path]) for p in prompts.paths if choosing.is_for([p.path], self._place)
        ]
        general = [
            (text, list[str]()) for text in (prompts.instructions, *prompts.categories.values())
        ]
        found = (
            self._item(rule.text, _("Guidance"), paths, choosing.key_of(rule.text))
            for prompt, paths in (*scoped, *general)
            for rule in reading.prompt_rules(prompt)
            if said.is_news(rule.text)
        )
        return list(islice(found, SHOWN))

    def entries(self) -> Iterator[Item]:
        """Its decisions and its most severe patterns. A recorded decision has its own section."""
        recorded = set(all_decisions(self._place.repo.name).values_list("key", flat=True))
        for entry in [entry for entry in self.decisions if entry.id not in recorded][: 2 * SHOWN]:
            title, _break, reason = entry.wording.partition("\n")
            what = _("Reviews look for this") if entry.is_looked_for else _("Settled")
            yield self._item(title, what, entry.paths, f"decision:{entry.id}", reason.strip())
        patterns = [p for p in self.patterns if p.message and choosing.is_for(p.paths, self._place)]
        for one in sorted(patterns, key=lambda pattern: -pattern.severity.rank)[:SHOWN]:
            what = _("Reviews look for this")
            yield self._item(one.message, what, one.paths, f"pattern:{one.id}", one.fix)

    @cached_property
    def _source(self) -> str:
        return reading.read(self._place, [PATH]).get(PATH, "")

    def _item(self, text: str, what: str, paths: Sequence[str], key: str, more: str = "") -> Item:
        line = reading.line_of(text, self._source)
        title = shortened(" ".join(text.split()), MAX_TITLE_CHARS)
        item = Item(title, self._page, ", ".join([what, *paths[:3]]), more, key=key)
        if not self._source:
            return item
        return replace(item, url=Links(self._place).to(PATH, line), file=PATH, line=line)
