"""Save, import and export the pattern library, and add patterns to a policy's draft."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import copy
from typing import NamedTuple

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from knowledge.formats import pattern_file
from knowledge.models import TEAM, Pattern
from knowledge.queries.patterns import example_ids
from knowledge.services.policy_entries import Slot
from knowledge.services.policy_moves import Move, moving
from reviews.domain.errors import UserError
from reviews.domain.policy import schema
from reviews.models import Finding, Repository, Subject
from reviews.queries.findings import find_finding
from reviews.scoping import current
from reviews.services import audit
from reviews.services.changes import announce
from reviews.services.policy import drafts


class Imported(NamedTuple):
    """The result of an import: the patterns that were saved, and warnings for the user."""

    patterns: list[Pattern]
    warnings: list[str]


def _fill(pattern: Pattern, given: schema.Pattern) -> Pattern:
    for name, value in given.model_dump(mode="json").items():
        setattr(pattern, "key" if name == "id" else name, value)
    pattern.cwe = f"CWE-{pattern.cwe}" if pattern.cwe.isdecimal() else pattern.cwe
    return pattern


def moves_of(stored: Pattern | None, given: schema.Pattern) -> list[Move]:
    """What saving these values over a stored pattern does to the drafts that hold it."""
    if stored and stored.entry != (entry := _fill(copy(stored), given).entry):
        return [Move(slot_of(stored), stored.entry, entry)]
    return []


def save(
    pattern: Pattern, given: schema.Pattern, actor: str, examples: Sequence[Finding] = ()
) -> Pattern:
    """Save a pattern, and update the drafts that hold it.

    Safe to call twice: if a new pattern duplicates a stored one, the stored one is returned.
    """
    current.demand_everything()
    rows = Pattern.objects.filter(pk=pattern.pk)
    with moving(moves_of(rows.first(), given), actor) as moves:
        moves += moves_of(stored := rows.first(), given)
        return _store(_fill(pattern, given), stored, actor, examples)


def _store(
    pattern: Pattern, stored: Pattern | None, actor: str, examples: Sequence[Finding]
) -> Pattern:
    try:
        with transaction.atomic():
            pattern.save()
    except IntegrityError:
        twin = Pattern.objects.get(key=pattern.key)
        if stored or twin.entry != pattern.entry:
            said = _("There is a pattern with the ID %s already.")
            raise UserError(said % pattern.key) from None
        twin.examples.add(*examples)
        return twin
    pattern.examples.add(*examples)
    _changed(pattern, actor, "pattern.save")
    return pattern


def remove(pattern: Pattern, actor: str) -> None:
    current.demand_everything()
    with moving(expected := [Move(slot_of(pattern), pattern.entry, None)], actor) as moves:
        moves += expected
        _changed(pattern, actor, "pattern.remove")
        pattern.delete()


def import_text(text: str, actor: str, replace: bool = True) -> Imported:
    """Import patterns from YAML. If any pattern is invalid, nothing is imported.

    With `replace`, a pattern whose ID exists is updated, and keeps its examples.
    """
    current.demand_everything()
    # Reading YAML is slow, so it is done before the database is locked.
    entries, changed = pattern_file.read(text), list[Pattern]()
    stored = Pattern.objects.in_bulk(field_name="key") if replace else {}
    expected = [move for e in entries for move in moves_of(stored.get(e.pattern.id), e.pattern)]
    with moving(expected, actor):
        done = _import(entries, actor, replace, changed)
    done.warnings.extend(warning for pattern in changed for warning in policy_warnings(pattern))
    return done


def _import(
    entries: list[pattern_file.Entry], actor: str, replace: bool, changed: list[Pattern]
) -> Imported:
    done = Imported([], [])
    for entry in entries:
        id = entry.pattern.id
        pattern = Pattern.objects.filter(key=id).first() or Pattern()
        if replace or not pattern.pk:
            earlier = pattern.entry if pattern.pk else None
            pattern.false_positives = entry.false_positives or pattern.false_positives
            examples = _stored_findings(entry.examples)
            done.patterns.append(save(pattern, entry.pattern, actor, examples))
            if missing := len(entry.examples) - len(examples):
                done.warnings.append(
                    f"{id}: left out {missing} of its examples, which are not findings stored "
                    "here. Import the file again after the findings."
                )
            if earlier and earlier != pattern.entry:
                changed.append(pattern)
        if entry.unread:
            done.warnings.append(f"{id}: left out {', '.join(entry.unread)}.")
    return done


def _stored_findings(ids: Sequence[str]) -> list[Finding]:
    found = []
    for id in ids:
        with suppress(UserError):
            found.append(find_finding(id))
    return found


def add_starters(actor: str) -> Imported:
    """Add the built-in patterns. A pattern that the library already has is not changed."""
    return import_text(pattern_file.starter_text(), actor, replace=False)


def export_text() -> str:
    library = list(Pattern.objects.all())
    examples = example_ids(library)
    return pattern_file.write(
        (p.entry | {pattern_file.EXAMPLES: sorted(examples[p.pk])}, p.false_positives)
        for p in library
    )


def send_to_policy(patterns: Iterable[Pattern], repo: Repository | None, actor: str) -> None:
    drafts.add_to_draft(repo, {"patterns": [pattern.entry for pattern in patterns]}, actor)


def slot_of(pattern: Pattern) -> Slot:
    return Slot("patterns", pattern.key)


def policy_warnings(pattern: Pattern) -> list[str]:
    """Describe each draft or version whose copy of this pattern differs from it."""
    return slot_of(pattern).warnings(pattern.entry)


def _changed(pattern: Pattern, actor: str, action: str) -> None:
    announce(TEAM, Subject.PATTERN, [str(pattern.pk)])
    audit.log(actor, action, pattern.key)
