"""Fold a finding into another that turned out to be the same."""

from collections.abc import Mapping

from reviews.domain.findings.identity import alias_key
from reviews.models import Finding, FindingKey, Repository, Subject
from reviews.models.bulk import insert
from reviews.scoping import current
from reviews.services.changes import announce
from reviews.services.verdicts.evidence import settle


def merge_orphans(repo: Repository, moved: Mapping[str, str]) -> None:
    """`moved` says where findings lost an occurrence to. Those with none left follow it there."""
    for old_id, new_id in moved.items():
        old = Finding.objects.filter(id=old_id, occurrences=None).first()
        if old is None:
            continue
        keys = [alias_key(old_id), *old.keys.values_list("key", flat=True)]
        insert(FindingKey, [{"finding_id": new_id, "key": key} for key in keys])
        _hand_over(old, new_id)
        if old.category_manual:
            Finding.objects.filter(id=new_id, category_manual="").update(
                category=old.category_manual,
                category_manual=old.category_manual,
                category_inferred=False,
            )
        old.delete()
        settle([new_id])
        announce(repo.pk, Subject.FINDING, [old_id, new_id])


@current.everything()
def _hand_over(old: Finding, new_id: str) -> None:
    """Evidence, and whatever any app has attached, such as another repository's error."""
    for relation in Finding._meta.related_objects:
        rows = relation.related_model._default_manager.filter(**{relation.field.name: old})
        if relation.many_to_many:
            for row in rows:
                getattr(row, relation.field.name).add(new_id)
        elif relation.related_model is not FindingKey:
            rows.update(**{relation.field.name: new_id})
