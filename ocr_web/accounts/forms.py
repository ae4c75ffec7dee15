"""What the account pages accept."""

from typing import Any

from django import forms
from django.contrib.auth.forms import (
    AuthenticationForm,
    BaseUserCreationForm,
    PasswordChangeForm,
    UsernameField,
)
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from ocr_web.accounts import people, throttle
from ocr_web.accounts.models import ROLES, User
from ocr_web.accounts.tokens import MAX_DAYS, MAX_NAME_CHARS
from reviews.domain.access import Role
from reviews.models import Repository


def address_of(request: HttpRequest) -> str:
    return str(request.META.get("REMOTE_ADDR", ""))[:64]


class LoginForm(AuthenticationForm):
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


class TokenForm(forms.Form):
    UPLOAD = "upload"

    name = forms.CharField(label=_("Name"), max_length=MAX_NAME_CHARS)
    access = forms.ChoiceField(
        label=_("Access"),
        choices=[
            (UPLOAD, _("Upload to one repository")),
            (Role.VIEWER.value, _("Read everything")),
            (Role.MAINTAINER.value, _("Maintain everything")),
        ],
    )
    repo = forms.ModelChoiceField(
        Repository.objects.all(),
        to_field_name="name",
        empty_label=_("not set"),
        required=False,
        label=_("Repository"),
        help_text=_("Only for a token that uploads."),
    )
    days = forms.IntegerField(
        label=_("Expires after, in days"),
        min_value=1,
        max_value=MAX_DAYS,
        required=False,
        help_text=_("Leave it blank for a token that does not expire."),
    )

    def clean(self) -> None:
        uploads = self.cleaned_data.get("access") == self.UPLOAD
        if self.errors or uploads == bool(self.cleaned_data["repo"]):
            return
        if uploads:
            self.add_error("repo", _("Choose the repository that this token uploads to."))
        else:
            self.add_error("repo", _("Only an upload token can be limited to one repository."))

    def scope(self) -> Role | Repository:
        return self.cleaned_data["repo"] or Role(self.cleaned_data["access"])
