"""Look repositories up."""

from contextlib import nullcontext

from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.models import Repository
from reviews.scoping import current


def find_repository(name: str) -> Repository:
    try:
        return Repository.objects.get(name=storable(name))
    except Repository.DoesNotExist:
        reader = current.readable_only()
        with current.acting_as(reader, Role.VIEWER) if reader else nullcontext():
            known = ", ".join(Repository.objects.values_list("name", flat=True)[:10])
        hint = f"Known: {known}." if known else "Add one with `ocr-web add`."
        raise UserError(f"There is no repository named {name!r}. {hint}") from None


def one_or_all(name: str | None) -> list[Repository]:
    return [find_repository(name)] if name else list(Repository.objects.all())
