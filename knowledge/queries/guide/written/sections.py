"""The sections of a guide that come from the team's own files."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from knowledge.queries.guide.parts import Item
from knowledge.queries.guide.written import choosing, owners, reading
from knowledge.queries.guide.written.bearing import Bearing
from knowledge.queries.guide.written.files import SIGNPOST_CHARS, File, Kind
from knowledge.queries.guide.written.judging import Rule
from knowledge.queries.guide.written.links import Links
from knowledge.queries.guide.written.policy import Live
from knowledge.queries.guide.written.reading import Text
from reviews.domain.policy.schema import PATH
from reviews.queries.places import Place

SHOWN_RULES = 10
RULES_OF_ONE_FILE = 6
SHOWN_BOXES = 4
SHOWN_FILES = 4
SHOWN_OWNERS = 4
# Whoever owns less of a folder than this is named in the guide to their own part of it.
OWNER_SHARE = 0.01
OWNED_FILES = 5000
OWNERS_EFFORT = 3_000_000

_owners = lru_cache(maxsize=4)(owners.Owners)


class Written:
    """Builds the guide's entries from the team's files, for one file or folder.

    It remembers the rules that it has returned, and never returns one twice. So the order in which
    you call `rules`, `policy` and `checklist` decides which section gets a rule.
    """

    def __init__(self, place: Place) -> None:
        self.place, self._links, self._said = place, Links(place), choosing.Said()

    @cached_property
    def _live(self) -> Live:
        return Live(self.place)

    @cached_property
    def _bearing(self) -> Bearing:
        return Bearing(self.place)

    @cached_property
    def _files(self) -> dict[File, str]:
        return reading.files_for(self.place, (get_language() or "en")[:2])

    @cached_property
    def _texts(self) -> list[Text]:
        """Nearest first. Instructions for chosen paths are nearer than those for all."""
        texts = (text for found in self._files.items() for text in reading.texts_in(*found))
        fitting = [text for text in texts if choosing.is_for(text.paths, self.place)]
        return sorted(fitting, key=lambda text: (-len(text.file.folder), not text.paths))

    @cached_property
    def _rules(self) -> list[tuple[Text, Rule]]:
        texts = [text for text in self._texts if text.file.kind != Kind.TEMPLATE]
        return choosing.best(texts, self._bearing, self._said, SHOWN_RULES, RULES_OF_ONE_FILE)

    def rules(self) -> list[Item]:
        return self._items(self._rules)

    def spare_rules(self) -> list[Item]:
        """List the next best rules, to replace hidden ones. Call this after the other sections."""
        texts = [text for text in self._texts if text.file.kind != Kind.TEMPLATE]
        return self._items(
            choosing.best(texts, self._bearing, self._said, SHOWN_RULES, SHOWN_RULES)
        )

    def guidance(self) -> list[Item]:
        return self._live.guidance(self._said)

    def policy(self) -> list[Item]:
        return [*self.guidance(), *self._live.entries()]

    def checklist(self) -> list[Item]:
        first = [text for text in self._texts if text.file.kind == Kind.TEMPLATE][:1]
        return self._items(
            choosing.best(first, self._bearing, self._said, SHOWN_BOXES, SHOWN_BOXES)
        )

    def _items(self, chosen: Sequence[tuple[Text, Rule]]) -> list[Item]:
        return [
            Item(
                rule.text,
                self._links.to(text.file.path, rule.line),
                ", ".join(
                    [" › ".join(filter(None, [text.file.path, rule.heading])), *text.paths[:2]]
                ),
                key=choosing.key_of(rule.text),
                file=text.file.path,
                line=rule.line,
            )
            for text, rule in chosen
        ]

    def further_reading(self) -> list[Item]:
        """Long guides for contributors, and the files that have more rules than are shown."""
        shown = Counter(text.file.path for text, _rule in self._rules)
        held = Counter(text.file.path for text in self._texts for _rule in text.rules)
        paths = [
            file.path
            for file, source in self._files.items()
            if (file.kind <= Kind.STYLE and len(source) > SIGNPOST_CHARS)
            or 0 < shown[file.path] < held[file.path]
        ]
        return [Item(path, self._links.to(path), key=path, file=path) for path in paths]

    def owners(self) -> Iterator[Item]:
        """Those who own most of the files here come first."""
        path = owners.place_of(self._links.forge, self.place.tree.blobs)
        if not (text := reading.read(self.place, [path]).get(path)):
            return
        table = _owners(path, text, self._links.forge)
        most = min(OWNED_FILES, OWNERS_EFFORT // (table.effort + 1) + 1)
        files = choosing.sample(self.place.files, most) or [self.place.path]
        entries = Counter(entry for file in files for entry in table.of(file))
        teams: dict[tuple[str, ...], list[owners.Entry]] = defaultdict(list)
        for entry, _count in entries.most_common():
            teams[tuple(sorted(entry.owners))].append(entry)
        owned = Counter({names: sum(map(entries.__getitem__, own)) for names, own in teams.items()})
        for names, count in owned.most_common(2 * SHOWN_OWNERS):
            first, *others = teams[names]
            if count < OWNER_SHARE * len(files):
                break
            patterns = ", ".join(entry.pattern for entry in (first, *others[:2]))
            facts = _("Owner by default") if first.pattern == "*" else _("Owns %s") % patterns
            yield Item(
                ", ".join(first.owners[:12]) + "…" * (len(names) > 12),
                self._links.to(path, first.line),
                f"{first.section}: {facts}" if first.section else facts,
                key=choosing.key_of(" ".join(names)),
                file=path,
                line=first.line,
            )


def source_of(place: Place, path: str) -> str | None:
    """Read a file that this place's guide may link to. Any other path gives None."""
    linked = {PATH, *(name for names in owners.PLACES.values() for name in names)}
    linked.update(file.path for file in reading.known_files(place.tree))
    if path in linked or any(file.path == path for file in reading.files_for(place)):
        return reading.read(place, [path]).get(path)
    return None
