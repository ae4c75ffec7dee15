"""The forms for logging in, joining, inviting a person and creating a token."""

from typing import Any

from django import forms
from django.contrib.auth.forms import (
    AuthenticationForm,
    BaseUserCreationForm,
    PasswordChangeForm,
    UsernameField,
)
from django.http import HttpRequest
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from ocr_web.accounts import people, throttle
from ocr_web.accounts.models import ROLES, User
from ocr_web.accounts.picker import Option, Picker, repo_option
from ocr_web.accounts.tokens import MAX_DAYS, MAX_NAME_CHARS
from reviews.domain.access import Grant, Role
from reviews.models import Repository


def address_of(request: HttpRequest) -> str:
    """Return the IP address that the request came from."""
    return str(request.META.get("REMOTE_ADDR", ""))[:64]


class LoginForm(AuthenticationForm):
    """Django's login form, with a limit on failed attempts."""

    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": _("The user name or the password is wrong."),
        "throttled": _("Too many failed attempts. Try again in %(minutes)d minutes."),
    }

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        assert self.request
        username, address = self.cleaned_data["username"], address_of(self.request)
        if not throttle.admit(username, address):
            minutes = {"minutes": throttle.WINDOW.seconds // 60}
            raise forms.ValidationError(self.error_messages["throttled"], "throttled", minutes)
        cleaned = super().clean()
        throttle.forgive(username, address)
        return cleaned


class JoinForm(BaseUserCreationForm):  # type: ignore[type-arg]
    """The user name and password of a person who is accepting an invitation."""

    class Meta:
        model = User
        fields = ["username"]
        field_classes = {"username": UsernameField}

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if User.objects.named(name):
            raise forms.ValidationError(_("That user name is taken."))
        return name


class NewPasswordForm(PasswordChangeForm):
    def save(self, commit: bool = True) -> Any:
        people.save_password(user := super().save(commit=False))
        return user


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(label=_("Role"), choices=ROLES, coerce=Role)


class _Names(forms.SelectMultiple):
    """A multiple select that also accepts one name, or a blank for none, as scripts send them."""

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        """Return the submitted names as a list, without blanks."""
        given = super().value_from_datadict(data, files, name) or []
        return [one for one in ([given] if isinstance(given, str) else given) if one]


def _repositories() -> "forms.ModelMultipleChoiceField[Repository]":
    return forms.ModelMultipleChoiceField(
        Repository.objects.all(),
        to_field_name="name",
        widget=_Names,
        required=False,
        error_messages={"invalid_choice": _("There is no repository named “%(value)s”.")},
    )


class InviteForm(RoleForm):
    repo = _repositories()

    def picker(self) -> Picker[Repository]:
        options = [repo_option(repo, repo.name) for repo in Repository.objects.all()]
        return Picker("repo", options, self["repo"].value() or ())


class TokenForm(forms.Form):
    UPLOAD = "upload"

    name = forms.CharField(label=_("Name"), max_length=MAX_NAME_CHARS)
    access = forms.ChoiceField(
        label=_("Access"),
        choices=[
            (UPLOAD, _("Upload to one repository")),
            (Role.VIEWER.value, pgettext_lazy("access", "Read")),
            (Role.MAINTAINER.value, _("Read and maintain")),
        ],
    )
    repo = _repositories()
    days = forms.IntegerField(
        label=_("Days until it expires"),
        min_value=1,
        max_value=MAX_DAYS,
        required=False,
        help_text=_("Leave it blank for a token that does not expire."),
    )

    def offer_what_is_in(self, grant: Grant) -> None:
        """Offer only a read token to a person who maintains no repository."""
        if grant.repos(Role.MAINTAINER) == frozenset():
            access: Any = self.fields["access"]
            access.choices = [choice for choice in access.choices if choice[0] == Role.VIEWER]

    def picker(self, grant: Grant) -> Picker[Repository]:
        """List the repositories to tick. Those that a maintainer can only read are marked."""
        note = "" if grant.repos(Role.MAINTAINER) == frozenset() else gettext("read only")
        options = [
            Option(r, r.name, r.name, "" if grant.allows_in(Role.MAINTAINER, r.pk) else note)
            for r in Repository.objects.all()
        ]
        return Picker("repo", options, self["repo"].value() or ())

    def clean(self) -> None:
        if self._uploads and not self.has_error("repo") and len(self.cleaned_data["repo"]) != 1:
            self.add_error("repo", _("Choose the one repository that this token uploads to."))

    @property
    def _uploads(self) -> bool:
        return self.cleaned_data.get("access") == self.UPLOAD

    def scope(self) -> Role | Repository:
        """Return the new token's role or, for an upload token, its one repository."""
        return self.cleaned_data["repo"][0] if self._uploads else Role(self.cleaned_data["access"])

    def limit(self) -> list[Repository] | None:
        """Return the repositories that the new token is limited to, or None for no limit."""
        return None if self._uploads else list(self.cleaned_data["repo"]) or None
