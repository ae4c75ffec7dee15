"""The filter and the access that an admin chooses for an organisation."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from reviews.forges.registry import FORGES
from reviews.forges.spec import Ability
from reviews.organisations.choices import Access, Choices
from reviews.organisations.following import teams
from reviews.web.changes.edits import EditForm
from reviews.web.fields import Lines


class ChoicesForm(EditForm):
    include = Lines(
        label=_("Include"),
        required=False,
        help_text=_(
            "Repository names or patterns such as shop-*, one per line. Leave it empty to "
            "include all."
        ),
    )
    exclude = Lines(
        label=_("Exclude"),
        required=False,
        help_text=_("A repository that matches here is left out, even if it also matches Include."),
    )
    with_archived = forms.BooleanField(label=_("Add archived repositories too"), required=False)
    with_forks = forms.BooleanField(label=_("Add forks too"), required=False)
    access = forms.ChoiceField(
        label=_("Access"),
        choices=Access,
        widget=forms.RadioSelect,
        help_text=_("Only admins and its teams see a restricted repository."),
    )
    team_ids = forms.TypedMultipleChoiceField(
        label=_("Teams"), coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )
    ci_artifacts = Lines(
        label=_("CI artifacts to read"),
        required=False,
        help_text=_(
            "Artifacts or jobs that hold reports, one name or pattern per line. They are "
            "set on each repository that is added."
        ),
    )

    def __init__(self, data: Any, stored: Choices, kind: str) -> None:
        initial = {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(stored).items()}
        super().__init__(data, initial=initial)
        if Ability.CI_ARTIFACTS not in FORGES[kind].abilities:
            del self.fields["ci_artifacts"]
        if offered := list(teams().values_list("pk", "name")):
            self.fields["team_ids"].choices = offered  # type: ignore[attr-defined]
        else:
            del self.fields["team_ids"]

    def chosen(self) -> Choices:
        given: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in self.cleaned_data.items()
        }
        return Choices(**given)
