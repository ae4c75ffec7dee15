"""One form for each kind of connection. Fields beyond the common ones are its options."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from reviews.domain.findings.identity import digest
from reviews.forges.registry import FORGES
from reviews.forges.spec import ForgeSpec
from reviews.models import Connection
from reviews.web.changes.edits import LOADED, EditForm
from reviews.web.fields import Lines, line, secret_field

_KEPT = _("Stored encrypted and never shown again. Leave it empty to keep the stored one.")
_OTHER_HOST = _("If you change the host, the stored token is dropped, so enter a new one too.")


class ConfirmingForm(EditForm):
    """A form that warns before a save that would lose data, and saves on the second submit."""

    effects: Sequence[str] = ()

    @property
    def confirmation(self) -> str:
        """A hash of the warnings shown. If they change, the user confirms again."""
        return digest(*self.effects)

    def confirms(self, effects: Sequence[str]) -> bool:
        """Whether to save now. A script loaded no page, so it is not asked to confirm."""
        self.effects = effects
        is_agreed = self.data.get("confirmed") == self.confirmation
        return not effects or is_agreed or LOADED not in self.data


class ConnectionForm(ConfirmingForm):
    name = line(_("Name"), required=True)
    url = forms.CharField(label=_("URL"), max_length=2000, help_text=_OTHER_HOST)
    secret = secret_field(_("Token"), _KEPT)
    webhook_secret = secret_field(
        _("Webhook secret"), _("Needed only if you set up a webhook, which is optional.")
    )

    def changes(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        shared = ConnectionForm.base_fields.keys() - {LOADED}
        common = {name: given.pop(name, "") for name in shared}
        del common["name"]
        return common | {"options": given}

    def withhold_secrets(self) -> None:
        """Clear the secrets before the form is shown again, so that none is written into a page."""
        self.data = self.data.copy()  # type: ignore[attr-defined]
        for name in "secret", "webhook_secret":
            if name in self.fields and any(self.data.pop(name, ())):
                self.add_error(name, _("This was not saved. Enter it again."))


def _forge_form(spec: ForgeSpec) -> type[ConnectionForm]:
    fields = {one.name: line(_(one.label), one.help and _(one.help)) for one in spec.fields}
    if spec.key_label:
        fields["secret"] = forms.CharField(
            label=_(spec.key_label),
            required=False,
            help_text=_KEPT,
            widget=forms.Textarea(attrs={"rows": 2, "autocomplete": "off", "spellcheck": "false"}),
        )
    return type(f"{spec.label}Form", (ConnectionForm,), fields)


class JiraForm(ConnectionForm):
    webhook_secret = None  # type: ignore[assignment]
    email = line(
        _("E-mail address"), _("Needed for Jira Cloud. Jira Data Center needs only the token.")
    )
    site_url = forms.CharField(
        label=_("Site for links"),
        required=False,
        max_length=2000,
        help_text=_(
            "Only for a token with scopes, which needs "
            "https://api.atlassian.com/ex/jira/CLOUD_ID in the URL field. Links to tickets "
            "then use this site. If you leave it empty, ocr-web gets it from Jira."
        ),
    )
    projects = Lines(label=_("Project keys"), help_text=_("Such as SHOP. Other keys are ignored."))
    issue_type = line(_("Type of new tickets"), _("By default, Task."))
    approved_status = line(
        _("Move approved tickets to"),
        _("A status such as Ready for QA. Each ticket moves once, for commits made from now on."),
    )
    dry_run = forms.BooleanField(label=_("Dry run: only list the moves"), required=False)

    def clean_projects(self) -> str:
        return " ".join(self.cleaned_data["projects"])


class SentryForm(ConnectionForm):
    webhook_secret = secret_field(
        _("Client secret"), _("From your Sentry integration. It verifies Sentry's webhooks.")
    )
    organization = line(_("Organization slug"), required=True)
    installation = line(
        _("Installation ID"),
        _("From your Sentry integration. With it, Sentry issues link back to ocr-web."),
    )


class AlertsForm(ConnectionForm):
    url = forms.CharField(
        label=_("URL"),
        max_length=2000,
        help_text=_(
            "Alerts about failed syncs, failed publications and rate limits are posted "
            "here. The URL's path is stored as a secret."
        ),
    )
    secret = webhook_secret = None  # type: ignore[assignment]
    digests_only = forms.BooleanField(label=_("Send only digests, and no alerts"), required=False)


FORMS: dict[str, type[ConnectionForm]] = {
    **{kind: _forge_form(spec) for kind, spec in FORGES.items()},
    Connection.Kind.JIRA: JiraForm,
    Connection.Kind.SENTRY: SentryForm,
    Connection.Kind.ALERTS: AlertsForm,
}
GitHubForm = FORMS[Connection.Kind.GITHUB]


class ForgeForm(ConfirmingForm):
    """Chooses the connection and the project that a repository's pull requests come from."""

    forge = forms.ModelChoiceField(
        Connection.objects.filter(kind__in=FORGES),
        label=_("Connection"),
        required=False,
        empty_label=_("not set"),
    )
    project = line(_("Project"), _("Such as acme/shop. By default it is read from the git URL."))
    ci_artifacts = Lines(
        label=_("CI artifacts to read"),
        required=False,
        help_text=_(
            "The names of GitHub artifacts or GitLab jobs that hold reports, one per line. "
            "A pattern such as ocr-review-result-* works too."
        ),
    )
