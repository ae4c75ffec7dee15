"""The pages for logging in, changing a password, and using an invitation or reset link."""

from typing import Any, cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.core.exceptions import NON_FIELD_ERRORS
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from ocr_web.accounts import people, throttle
from ocr_web.accounts.forms import JoinForm, LoginForm, NewPasswordForm, address_of
from ocr_web.accounts.models import User
from ocr_web.sign_on.groups import apply_rules
from ocr_web.sign_on.ways_in import passwords_are_on
from reviews.domain.errors import UserError


class Login(auth.LoginView):
    """The login page, with the password form and a button for each sign-on provider."""

    template_name = "accounts/login.html"
    form_class = LoginForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(
            **kwargs,
            has_admin=people.admins().exists(),
            providers=settings.SIGN_ON_PROVIDERS.values(),
            passwords_are_on=passwords_are_on(),
        )

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if passwords_are_on():
            return super().post(request, *args, **kwargs)
        # The form is not read, so the answer cannot tell whether the password was right.
        return self.render_to_response(self.get_context_data(form=None), status=403)

    def form_valid(self, form: Any) -> HttpResponse:
        apply_rules(form.get_user())
        return super().form_valid(form)

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, "throttled"):
            response.status_code = 429
            response["Retry-After"] = throttle.WINDOW.seconds
        return response


class ChangePassword(auth.PasswordChangeView):
    template_name = "accounts/password.html"
    form_class = NewPasswordForm
    success_url = reverse_lazy("password")

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        """Offer the form only to a person who already has a password.

        A person who logs in through a provider could otherwise set one, and keep their access after
        the provider has removed them.
        """
        are_on = passwords_are_on()
        if are_on and cast(User, request.user).has_usable_password():
            return super().dispatch(request, *args, **kwargs)
        status = 200 if request.method in ("GET", "HEAD") else 403
        return render(
            request, "accounts/password.html", {"passwords_are_on": are_on}, status=status
        )

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        messages.success(self.request, _("Password changed. Your other sessions have ended."))
        return response


@login_not_required
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Show the form behind an invitation or reset link, and use the link up when it is sent.

    A GET does not use the link up, because chat programs open links to preview them.
    """
    link = people.find_link(secret)
    if link is None:
        return _link_gone(request)
    providers = [] if link.user else list(settings.SIGN_ON_PROVIDERS.values())
    context = {"link": link, "providers": providers, "invitation": secret}
    if not passwords_are_on():
        status = 200 if providers and request.method != "POST" else 403
        return render(request, "accounts/join.html", context, status=status)
    data = request.POST if request.method == "POST" else None
    form = SetPasswordForm(link.user, data) if link.user else JoinForm(data)
    if form.is_valid():
        user = form.save(commit=False)
        try:
            people.redeem(link, user)
        except UserError:
            return _link_gone(request)
        except IntegrityError:
            form.add_error(None, _("That user name is taken."))
        else:
            throttle.forgive(user.username, address_of(request))
            apply_rules(user)
            login(request, user)
            return redirect("/")
    return render(request, "accounts/join.html", context | {"form": form})


def _link_gone(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/link_gone.html", status=410)
