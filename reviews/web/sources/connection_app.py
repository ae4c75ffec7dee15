"""The pages that create a GitHub App from a manifest, and take the admin to install it."""

import re
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods

from reviews.domain.access import Role
from reviews.domain.connections import DEFAULT_URLS, checked_url
from reviews.domain.errors import UserError
from reviews.forges.github import app_manifest
from reviews.models import Connection
from reviews.organisations.following import organisation_of
from reviews.services.forge import github_app
from reviews.services.forge.git_access import web_url
from reviews.web.access import requires
from reviews.web.actions import actor_of, public_url, reporting_errors
from reviews.web.changes.repeats import repeatable
from reviews.web.fields import line


class AppForm(forms.Form):
    organisation = line(
        gettext_lazy("Organisation"),
        gettext_lazy("You must be one of its owners. Leave it empty for your personal account."),
    )
    url = forms.CharField(
        label=gettext_lazy("URL"),
        max_length=2000,
        help_text=gettext_lazy("For GitHub Enterprise, enter the URL that you open in a browser."),
    )
    name = line(gettext_lazy("Name of the connection"), required=True)
    may_publish = forms.BooleanField(
        label=gettext_lazy("Let it open pull requests that publish a policy"),
        required=False,
        help_text=gettext_lazy("This gives the App write access to contents and pull requests."),
    )
    may_review = forms.BooleanField(
        label=gettext_lazy("Let the bot post its reviews"),
        required=False,
        help_text=gettext_lazy(
            "This gives the App write access to pull requests, checks and contents, and "
            "read access to issues."
        ),
    )
    with_webhook = forms.BooleanField(
        label=gettext_lazy("GitHub can reach this server"),
        required=False,
        help_text=gettext_lazy(
            "GitHub then sends webhooks, so new comments appear in seconds instead of at "
            "the next sync."
        ),
    )


@requires(Role.ADMIN)
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@repeatable
def start(request: HttpRequest) -> HttpResponse:
    home = public_url(request, "")
    draft = github_app.draft(request.GET.get("name", ""))
    initial: dict[str, Any] = {"name": draft.name, "url": draft.base_url or DEFAULT_URLS["github"]}
    initial["with_webhook"] = app_manifest.looks_public(home)
    form = AppForm(request.POST if request.method == "POST" else None, initial=initial)
    try:
        if form.is_valid():
            return _leave(request, home, **form.cleaned_data)
    except UserError as error:
        form.add_error(None, str(error))
    return render(request, "reviews/connections/app.html", {"form": form})


def _leave(
    request: HttpRequest,
    home: str,
    *,
    organisation: str,
    url: str,
    name: str,
    may_publish: bool,
    may_review: bool,
    with_webhook: bool,
) -> HttpResponse:
    url = web_url(Connection(kind=Connection.Kind.GITHUB, base_url=checked_url(url)))
    _check(url, organisation, home if with_webhook else "")
    connection = github_app.begin(name, url, actor_of(request))
    address = app_manifest.form_address(url, organisation)
    manifest = app_manifest.manifest(
        organisation,
        home_url=home,
        redirect_url=home + reverse("connection-app-created"),
        setup_url=home + reverse("connection-app-installed", args=[connection.pk]),
        webhook_url=home + reverse("webhook", args=[connection.pk]) if with_webhook else "",
        may_publish=may_publish,
        may_review=may_review,
    )
    state = github_app.state_for(connection, actor_of(request))
    context = {"address": f"{address}?state={state}", "manifest": manifest}
    response = render(request, "reviews/connections/app_leaving.html", context)
    # Chromium applies this to redirects too, and GitHub may pass people on to their sign-on.
    allowed = f"form-action {url} https:"
    policy = settings.CONTENT_SECURITY_POLICY.replace("form-action 'self'", allowed)
    response["Content-Security-Policy"] = policy
    return response


def _check(url: str, organisation: str, webhook_home: str) -> None:
    # The URL goes into a header.
    if not re.fullmatch(r"https?://(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d+)?", url, re.ASCII):
        raise UserError(_("Give GitHub's URL with no path, such as https://github.com."))
    if not re.fullmatch(r"[\w-]*", organisation, re.ASCII):
        raise UserError(_("Enter the organisation's name as it appears in its URL, such as acme."))
    # An Enterprise Server may well reach a private address.
    is_hosted = url == DEFAULT_URLS["github"]
    if webhook_home and is_hosted and not app_manifest.looks_public(webhook_home):
        said = _(
            "github.com cannot reach %s. Untick “GitHub can reach this server”, or set "
            "OCR_WEB_PUBLIC_URL to a URL that it can reach."
        )
        raise UserError(said % webhook_home)


@requires(Role.ADMIN)
@require_GET
@never_cache
def created(request: HttpRequest) -> HttpResponse:
    """GitHub sends the admin here with the code that gives the App's keys."""
    try:
        connection = github_app.recognise(request.GET.get("state", ""), actor_of(request))
    except UserError as error:
        messages.error(request, str(error))
        return redirect("connections")
    try:
        github_app.take_keys(connection, request.GET.get("code", ""), actor_of(request))
    except UserError as error:
        # The URL stays as it is, so that a reload tries the same code again.
        context = {"error": error, "connection": connection}
        return render(request, "reviews/connections/app_failed.html", context)
    return redirect("connection-app-install", connection.pk)


@requires(Role.ADMIN)
@require_GET
@never_cache
def install(request: HttpRequest, pk: int) -> HttpResponse:
    """Redirect to GitHub's installation page, unless the App is already installed."""
    connection = get_object_or_404(Connection, pk=pk, kind=Connection.Kind.GITHUB)
    with reporting_errors(request):
        if account := github_app.note_installation(connection, "", actor_of(request)):
            return redirect(organisation_of(connection, account))
        return redirect(github_app.install_url(connection))
    return redirect("connection", pk)


@requires(Role.ADMIN)
@require_GET
@never_cache
def installed(request: HttpRequest, pk: int) -> HttpResponse:
    """Handle the return from installing the App. The ID can be forged, so GitHub is asked."""
    connection = get_object_or_404(Connection, pk=pk, kind=Connection.Kind.GITHUB)
    with reporting_errors(request):
        claimed = request.GET.get("installation_id", "")
        if account := github_app.note_installation(connection, claimed, actor_of(request)):
            return redirect(organisation_of(connection, account))
        messages.info(request, _("The App is not installed yet. An owner may have to approve it."))
    return redirect("connection", pk)
