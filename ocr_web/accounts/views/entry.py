"""Get in, and keep a password."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.core.exceptions import NON_FIELD_ERRORS
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from ocr_web.accounts import people, throttle
from ocr_web.accounts.forms import JoinForm, LoginForm, NewPasswordForm, address_of
from reviews.domain.errors import UserError


class Login(auth.LoginView):
    template_name = "accounts/login.html"
    form_class = LoginForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs, has_admin=people.admins().exists())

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

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        messages.success(self.request, _("Password changed. Your other sessions have ended."))
        return response


@login_not_required
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Opening a link does not use it up, since chat programs open links to preview them."""
    link = people.find_link(secret)
    if link is None:
        return _link_gone(request)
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
            login(request, user)
            return redirect("/")
    return render(request, "accounts/join.html", {"form": form, "link": link})


def _link_gone(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/link_gone.html", status=410)
