"""The forms on the admin's Sign-on page."""

import re
from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from ocr_web.accounts.models import ROLES
from ocr_web.sign_on.claims import MAX_CHARS
from ocr_web.teams.models import Team
from reviews.domain.access import Role
from reviews.web.changes.edits import EditForm

_LABEL = re.compile(r"[a-z0-9-]{1,63}")


class OptionsForm(EditForm):
    domains = forms.CharField(
        label=_("Allowed domains"),
        required=False,
        max_length=5000,
        help_text=_(
            "Such as example.com, separated by commas. Anyone with a verified e-mail address in "
            "one of them can log in. With no domain, only members of the groups that the rules "
            "name can. People whom an admin invited or linked need no domain or group."
        ),
    )
    default_role = forms.TypedChoiceField(
        label=_("Default role"),
        choices=[choice for choice in ROLES if choice[0] != Role.ADMIN],
        coerce=Role,
        help_text=_("A person gets this role when their first login creates their account."),
    )
    allows_passwords = forms.BooleanField(
        label=_("Allow passwords"),
        required=False,
        help_text=_(
            "Untick this to make everyone log in through a provider. "
            "Nobody can then use or set a password."
        ),
    )

    def clean_domains(self) -> list[str]:
        words = self.cleaned_data["domains"].lower().replace(",", " ").split()
        domains = [word.removeprefix("@") for word in words]
        for domain in domains:
            if "." not in domain or not all(map(_LABEL.fullmatch, domain.split("."))):
                said = _("“%(text)s” is not a domain. Write one as example.com, with no wildcard.")
                raise forms.ValidationError(said, params={"text": domain})
        return domains


class RuleForm(forms.Form):
    provider = forms.ChoiceField(label=_("Provider"))
    group = forms.CharField(
        label=_("Group"),
        max_length=MAX_CHARS,
        widget=forms.TextInput({"list": "seen-groups", "autocomplete": "off"}),
    )
    gives = forms.ChoiceField(label=_("Gives"))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._teams = {f"team:{team.pk}": team for team in Team.objects.all()}
        fields: dict[str, Any] = self.fields
        fields["provider"].choices = [(p.kind, p.name) for p in settings.SIGN_ON_PROVIDERS.values()]
        teams = [(value, team.name) for value, team in self._teams.items()]
        fields["gives"].choices = [*([(_("Team"), teams)] if teams else []), (_("Role"), ROLES)]

    def clean_gives(self) -> Team | Role:
        chosen = self.cleaned_data["gives"]
        return self._teams.get(chosen) or Role(chosen)
