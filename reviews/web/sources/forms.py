"""The forms of the Sources pages."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from reviews.web.changes.edits import EditForm
from reviews.web.fields import Lines, line, secret_field

_TOKEN_HELP = _("For a private HTTPS repository. It is stored encrypted and never shown again.")


class AddForm(forms.Form):
    source = forms.CharField(
        label=_("Path or git URL"),
        required=False,
        max_length=2000,
        help_text=_("Leave it empty for a repository that only takes uploads."),
    )
    name = forms.CharField(
        label=_("Name"), required=False, help_text=_("By default, the last part of the path.")
    )
    token = secret_field(_("Token"), _TOKEN_HELP)
    restricted = forms.BooleanField(
        label=_("Restricted"),
        required=False,
        help_text=_("Only admins and the teams that you choose can see a restricted repository."),
    )


class SettingsForm(EditForm):
    """A repository's settings: where it is, and what a sync reads from it."""

    source = forms.CharField(label=_("Path or git URL"), required=False, max_length=2000)
    token = secret_field(_("New token"), _TOKEN_HELP)
    forget_token = forms.BooleanField(label=_("Forget the stored token"), required=False)
    default_branch = forms.CharField(
        label=_("Default branch"),
        required=False,
        max_length=255,
        help_text=_("Leave it empty to use the git repository's own default branch."),
    )
    branches = Lines(
        label=_("Other branches"),
        required=False,
        help_text=_("One name or pattern per line, such as release/*."),
    )
    globs = Lines(
        label=_("Committed files to read"),
        required=False,
        help_text=_(
            "Reports committed at these paths are imported. Write one pattern per line, as "
            "in .gitignore."
        ),
    )
    sync_minutes = forms.IntegerField(
        label=_("Minutes between syncs"),
        min_value=0,
        max_value=100_000,
        help_text=_("Enter 0 to turn off scheduled syncs."),
    )

    def keep_typed_token(self) -> None:
        """Show the form again with what was just typed. The stored token is never shown."""
        self.fields["token"].widget.render_value = True

    def changes(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        forget = given.pop("forget_token")
        return given | {"token": given["token"] or ("" if forget else None)}


class CorrectionForm(EditForm):
    commit = line(_("Commit"))
    branch = line(_("Branch"))
    pull_request = line(_("Pull request"))
    reviewer = line(_("Reviewer"), _("Used for findings that do not name their reviewer."))
