"""The form for the bot's settings."""

from django import forms
from django.utils.translation import gettext_lazy as _

from reviews.domain.limits import MAX_NUMBER
from reviews.web.changes.edits import EditForm

MAX_LANGUAGE_CHARS = 40


class SettingsForm(EditForm):
    """The bot's settings for one repository."""

    reviews_drafts = forms.BooleanField(
        label=_("Review draft pull requests"),
        help_text=_("Otherwise a draft waits until it is marked as ready."),
        required=False,
    )
    reviews_forks = forms.BooleanField(
        label=_("Review pull requests from forks"),
        help_text=_(
            "Anyone who can open a pull request can then spend your tokens. "
            "A command-line agent never runs on a fork."
        ),
        required=False,
    )
    daily_tokens = forms.IntegerField(
        label=_("Daily token budget"),
        help_text=_(
            "The most tokens that reviews may use in one day (UTC). "
            "With 0, no model is called, and the bot checks only for patterns and secrets."
        ),
        min_value=0,
        max_value=MAX_NUMBER,
    )
    language = forms.CharField(
        label=_("Language of comments"),
        help_text=_("For example, English or Chinese. If this is empty, the model chooses."),
        max_length=MAX_LANGUAGE_CHARS,
        required=False,
    )
