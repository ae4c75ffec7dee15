"""The form for a subscription, and the one that reads a digest's link to its findings."""

from datetime import datetime
from typing import Any, cast

from django import forms
from django.conf import settings
from django.db.models import Q
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from ocr_web.accounts.picker import Picker, repo_option
from ocr_web.digests import subscriptions
from ocr_web.digests.models import Subscription
from ocr_web.digests.periods import Frequency
from ocr_web.teams.models import Team
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.models import Repository
from reviews.web.changes.edits import EditForm


class SubscriptionForm(EditForm):
    address = forms.EmailField(
        label=_("E-mail address"), required=False, max_length=subscriptions.MAX_ADDRESS_CHARS
    )
    channel = forms.ModelChoiceField(
        subscriptions.channels(),
        label=_("Chat channel"),
        required=False,
        empty_label=_("not set"),
        help_text=_(
            "Everyone in the channel can read the digest. It therefore includes a restricted "
            "repository only if you tick that repository or choose its team."
        ),
    )
    frequency = forms.ChoiceField(label=_("How often"), choices=Frequency.choices)
    language = forms.ChoiceField(label=_("Language"), choices=settings.LANGUAGES)
    team = forms.ModelChoiceField(
        Team.objects.none(), label=_("Team"), required=False, empty_label=_("not set")
    )

    def __init__(self, data: QueryDict | None, subscription: Subscription, teams: list[str]):
        """`teams` names the teams to offer: those whose repositories the person can all read."""
        initial = {name: getattr(subscription, name, None) for name in self.base_fields}
        super().__init__(data, initial=initial)
        self.subscription = subscription
        options = [repo_option(repo) for repo in Repository.objects.all()]
        self.picker = Picker("repos", options, subscription.limit or (), data)
        offered = Team.objects.filter(Q(name__in=teams) | Q(pk=subscription.team_id))
        cast("forms.ModelChoiceField[Team]", self.fields["team"]).queryset = offered
        may_chat = subscription.grant.allows(Role.ADMIN) and subscriptions.channels().exists()
        shown = {"address": settings.EMAIL_HOST, "channel": may_chat, "team": offered.exists()}
        self.fields = {name: field for name, field in self.fields.items() if shown.get(name, True)}
        if "address" in self.fields:
            self.fields["address"].required = not may_chat

    @property
    def has_destination(self) -> bool:
        return "address" in self.fields or "channel" in self.fields

    def saved(self, actor: str) -> bool:
        """Validate and save the form. Return False if it has errors to show."""
        if not self.is_valid():
            return False
        given: dict[str, Any] = {"address": "", "channel": None, **self.cleaned_data}
        for name, value in given.items():
            setattr(self.subscription, name, value)
        try:
            subscriptions.save(self.subscription, self.picker.chosen, actor)
        except UserError as error:
            self.add_error(None, str(error))
        return not self.errors


class _Moment(forms.DateTimeField):
    """A date and time from a URL, limited to the years that can be converted to UTC."""

    def validate(self, value: datetime | None) -> None:
        super().validate(value)
        # The first and last days of all cannot be turned into UTC.
        if value and not 1 < value.year < 9999:
            raise forms.ValidationError(self.error_messages["invalid"])


class SpanForm(forms.Form):
    """The period in a digest's link to its findings."""

    start = _Moment()
    end = _Moment()
