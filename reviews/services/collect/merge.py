"""Merge a finding into another that turned out to be the same."""

from collections.abc import Mapping

from reviews.domain.findings.identity import alias_key
from reviews.models import Finding, FindingKey, Repository, Subject
from reviews.models.bulk import chunks, insert
from reviews.scoping import current
from reviews.services.changes import announce
from reviews.services.verdicts.evidence import settle


def merge_orphans(repo: Repository, moved: Mapping[str, str]) -> None:
    """Merge each finding that has no occurrence left into the one that `moved` names."""
    for ids in chunks(moved):
        orphans = Finding.objects.filter(id__in=ids, occurrences=None).values_list("id", flat=True)
        absorb(repo, {id: moved[id] for id in orphans})


def absorb(repo: Repository, heirs: Mapping[str, str]) -> None:
    """Delete each of these findings, and give its IDs, evidence and links to its heir."""
    for ids in chunks(heirs):
        old = Finding.objects.filter(id__in=ids)
        held = FindingKey.objects.filter(finding__in=ids).values_list("finding", "key")
        keys = [*((id, alias_key(id)) for id in ids), *held]
        insert(FindingKey, [{"finding_id": heirs[id], "key": key} for id, key in keys])
        _hand_over({id: heirs[id] for id in ids})
        for id, category in old.exclude(category_manual="").values_list("id", "category_manual"):
            Finding.objects.filter(id=heirs[id], category_manual="").update(
                category=category, category_manual=category, category_inferred=False
            )
        old.only("id").delete()
        settle({heirs[id] for id in ids})
        announce(repo.pk, Subject.FINDING, [*ids, *(heirs[id] for id in ids)])


@current.everything()
def _hand_over(heirs: Mapping[str, str]) -> None:
    """Move evidence, and every other linked record, from each merged finding to its successor."""
    for relation in Finding._meta.related_objects:
        table, name = relation.related_model._default_manager, relation.field.name
        if relation.related_model is FindingKey:
            continue
        for id in set(table.filter(**{f"{name}__in": heirs}).values_list(name, flat=True)):
            rows = table.filter(**{name: id})
            if relation.many_to_many:
                for row in rows:
                    getattr(row, name).add(heirs[id])
            else:
                rows.update(**{name: heirs[id]})
