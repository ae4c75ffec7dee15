"""The base class of list filters, with the repository and time filters that every list has."""

from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from typing import Any

import django_filters as filters
from django import forms
from django.core.validators import EMPTY_VALUES
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from reviews.domain.fields import storable
from reviews.domain.limits import MAX_NUMBER
from reviews.domain.outcomes.periods import Period
from reviews.domain.spelling import folded
from reviews.models import Repository
from reviews.models.columns import choices, week_of
from reviews.queries import caseless
from reviews.queries.places import Place
from reviews.queries.sparse import SPARSE, is_sparse, read_in_bulk

Rows = QuerySet[Any]
_DAYS = "after", "before", "week"
SUGGESTED_FROM = 10_000
MOST_NAMES = 10

caseless.register()


def horizon() -> datetime:
    """The end of this week, with a day to spare for fast clocks. Later dates are mistakes."""
    return _midnight(week_of(timezone.now() + timedelta(days=1)) + timedelta(weeks=1))


class NumberFilter(filters.NumberFilter):
    """Takes a whole number that fits in a database column."""

    field_class = forms.IntegerField

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=MAX_NUMBER, **options)


class NameFilter(filters.CharFilter):
    """A whole name selects only that name. Other text selects every name that contains it."""

    def filter(self, qs: Rows, value: str) -> Rows:
        if not value:
            return qs
        column, everything = self.field_name, qs.model.objects.order_by()
        if everything.filter(**{column: value}).exists():
            return qs.filter(**{column: value})
        names = everything.filter(**{f"{column}__icontains": value}).values_list(column, flat=True)
        partial = list(names.distinct())
        whole = [name for name in partial if folded(name) == folded(value)]
        return qs.filter(**{f"{column}__in": whole or partial})


class EarlierNamesFilter(filters.BooleanFilter):
    """Makes the `path` filter match a path's earlier names too. It needs `repo`."""

    def __init__(self) -> None:
        super().__init__(method=lambda rows, name, value: rows, label=_("Also before it was moved"))


class _NamesField(forms.MultipleChoiceField):
    def valid_value(self, value: str) -> bool:
        return value == storable(value)

    def validate(self, value: list[str]) -> None:
        if len(value) > MOST_NAMES:
            raise forms.ValidationError(_("Give at most %d names.") % MOST_NAMES)
        super().validate(value)


class NamesFilter(filters.Filter):
    """Takes several whole names, each as a parameter of its own."""

    field_class = _NamesField


class ScopedFilter(filters.FilterSet):
    """The base of every list's filters, which adds the repository and the period.

    Days are UTC days. `after` includes its day and `before` does not.
    """

    time_field: str
    topics: tuple[str, ...] = ()
    """The rollups that count these rows."""

    repo = filters.CharFilter("repo__name", label=_("Repository"))
    # The request's scope applies this one. It is listed so that links and the schema carry it.
    team = filters.CharFilter(method=lambda rows, name, value: rows, label=_("Team"))
    period = filters.ChoiceFilter(choices=choices(Period), label=_("Period"))
    after = filters.DateFilter(label=_("On or after"))
    before = filters.DateFilter(label=_("Before"))
    week = filters.DateFilter(label=_("The seven days from"))

    def __init__(self, data: Any = None, queryset: Rows | None = None, **options: Any) -> None:
        if queryset is not None:
            self.topics = ()
        super().__init__(data or {}, self.everything() if queryset is None else queryset, **options)

    def everything(self) -> Rows:
        raise NotImplementedError

    @cached_property
    def given(self) -> dict[str, Any]:
        self.is_valid()
        return {k: v for k, v in self.form.cleaned_data.items() if v not in EMPTY_VALUES}

    @cached_property
    def span(self) -> tuple[datetime | None, datetime | None]:
        days = {name: _midnight(self.given[name]) for name in _DAYS if name in self.given}
        length = Period(self.given.get("period", Period.ALL)).length
        starts = days.get("after"), days.get("week"), length and timezone.now() - length
        ends = (
            days.get("before"),
            days["week"] + timedelta(weeks=1) if "week" in days else None,
            horizon() if length else None,
        )
        return (
            max((start for start in starts if isinstance(start, datetime)), default=None),
            min(filter(None, ends), default=None),
        )

    def filter_queryset(self, queryset: Rows) -> Rows:
        return self.between(*self.span, queryset)

    def between(
        self, start: datetime | None, end: datetime | None, rows: Rows | None = None
    ) -> Rows:
        """Select the rows that match the other filters, between these two times."""
        narrowed: Rows = self.queryset if rows is None else rows
        for name in self.given.keys() - {"period", *_DAYS}:
            narrowed = self.filters[name].filter(narrowed, self.given[name])
        bounds = {f"{self.time_field}__gte": start, f"{self.time_field}__lt": end}
        return narrowed.filter(**{lookup: at for lookup, at in bounds.items() if at})

    def names_of_path(self, path: str) -> list[str]:
        """The path and, if `earlier_names` asks for them, those that it was moved from."""
        named = Repository.objects.filter(name=self.given.get("repo", ""))
        repo = named.first() if self.given.get("earlier_names") else None
        return Place(repo, path.strip("/")).names if repo else [path]

    def names_for(self, name: str) -> list[str]:
        """List values to suggest for a filter, from the newest rows of the selected repository."""
        rows, most = self.everything(), SUGGESTED_FROM
        if repo := self.given.get("repo"):
            rows = rows.filter(repo__name=repo)
        elif is_sparse(rows):
            # So small a scope has few of the newest findings overall, so read fewer rows.
            rows, most = read_in_bulk(rows), int(SUGGESTED_FROM * SPARSE)
        names = rows.values_list(self.filters[name].field_name, flat=True)[:most]
        return sorted(set(names) - {""}, key=str.casefold)

    def by_column(self) -> dict[str, list[Any]]:
        """Map each filtered column to its wanted values, leaving out repository and time."""
        return {
            self.filters[name].field_name: value if isinstance(value, list) else [value]
            for name, value in self.given.items()
            if name not in ScopedFilter.declared_filters
        }


def _midnight(day: date) -> datetime:
    """The start of a UTC day, capped so that adding weeks to it cannot overflow."""
    return datetime.combine(min(day, date(9999, 1, 1)), time.min, UTC)
