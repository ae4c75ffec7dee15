"""Add the current scope to SQL queries. A model with a repository's data derives from `Scoped`."""

from contextlib import suppress
from typing import Any, ClassVar, Self, TypeVar, cast

from django.core.exceptions import FullResultSet, PermissionDenied
from django.db import models
from django.utils.translation import gettext as _

from reviews.domain.access import Role
from reviews.scoping import current

M = TypeVar("M", bound=models.Model)


def among(column: str, ids: str, or_null: bool = False) -> str:
    """Return the SQL condition that a column holds one of these repository IDs.

    COALESCE hides the condition from the query planners. They would otherwise use the repository
    index even for a query that selects a few rows by key, and a scope could make a fast query slow.
    """
    return f"COALESCE({column} IN ({ids}), {'TRUE' if or_null else 'FALSE'})"


class _IsVisible(models.Func):
    """The scope as a SQL condition.

    It reads the scope when the query runs, so it also applies to a queryset built at import time.
    """

    output_field = models.BooleanField()

    def __init__(self, model: type["Scoped"]) -> None:
        # Any column of the table tells which alias the table has in the query.
        super().__init__(model._meta.concrete_fields[0].attname)
        self.model = model

    def as_sql(self, compiler: Any, connection: Any, *args: Any, **kwargs: Any) -> Any:
        if (repos := current.visible()) is None:
            raise FullResultSet
        row = compiler.quote_name_unless_alias(self.get_source_expressions()[0].alias)
        # No row has the id -1, and SQL has no empty list.
        ids = ", ".join(str(int(id)) for id in sorted(repos) or [-1])
        return f"({self.model.visible_if(row, ids)})", ()


class ScopedRows(models.QuerySet[M]):
    """The queryset of a `Scoped` model."""

    def get(self, *args: Any, **kwargs: Any) -> M:
        """Get a row. Raise `PermissionDenied` if the caller can read it but may not change it."""
        missing = cast(Any, self.model).DoesNotExist
        try:
            return super().get(*args, **kwargs)
        except missing:
            if not (reader := current.readable_only()):
                raise
            with current.limited_to(reader.repos(Role.VIEWER)), suppress(missing):
                super().get(*args, **kwargs)
                said = _("This needs the maintainer role in that repository.")
                raise PermissionDenied(said) from None
            raise


class InScope(models.Manager[M]):
    """The default manager of a `Scoped` model. It filters every query by the current scope."""

    def get_queryset(self) -> models.QuerySet[M]:
        rows: models.QuerySet[M] = ScopedRows(self.model, using=self._db)
        return rows.filter(_IsVisible(cast(type[Scoped], self.model)))


class Scoped(models.Model):
    """The base of models whose rows can be used only while their repository is in scope."""

    owners: ClassVar[tuple[str, ...]] = ("repo",)
    """The foreign keys that lead to its repository. A row with none set is shared by everyone."""

    objects: ClassVar[InScope[Self]] = InScope()

    class Meta:
        abstract = True

    @classmethod
    def visible_if(cls, row: str, ids: str) -> str:
        """The SQL condition that the row with this alias belongs to one of these repositories."""
        return " AND ".join(cls._owner_is_visible(name, row, ids) for name in cls.owners)

    @classmethod
    def _owner_is_visible(cls, name: str, row: str, ids: str) -> str:
        field: Any = cls._meta.get_field(name)
        column, owner = f'{row}."{field.column}"', field.related_model
        if not owner.owners:
            return among(column, ids, field.null)
        alias = f"scope_{owner._meta.model_name}"
        # Unlike EXISTS, this is always one look-up, and never becomes a join.
        found = (
            f"(SELECT 1 FROM {owner._meta.db_table} {alias} WHERE {alias}.id = {column} "
            f"AND {owner.visible_if(alias, ids)}) IS NOT NULL"
        )
        return f"({column} IS NULL OR {found})" if field.null else found
