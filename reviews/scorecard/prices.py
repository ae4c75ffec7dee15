"""Set and remove what a reviewer costs."""

from decimal import Decimal

from django import forms
from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.models import Finding, Repository
from reviews.scoping import current
from reviews.scorecard.models import Price
from reviews.services import audit


class Terms(forms.Form):
    """Checks a price, whether it comes from the page or the command line."""

    amount = forms.DecimalField(label=_("Amount"), min_value=0, max_digits=12, decimal_places=4)
    currency = forms.RegexField(
        r"\A[^\d\s\0-\x1f]+\Z",
        label=_("Currency"),
        max_length=8,
        strip=True,
        help_text=_("A label, such as USD or €. Nothing is converted."),
        error_messages={"invalid": _("Give a currency with no digits or spaces, such as USD.")},
    )
    per = forms.ChoiceField(label=_("Billed"), choices=Price.Per.choices, widget=forms.RadioSelect)


@transaction.atomic
def set_price(
    reviewer: str, repo: Repository | None, actor: str, *, amount: Decimal, currency: str, per: str
) -> Price:
    """Store a price that `Terms` has validated. With no repository, it covers all of them."""
    _demand_right(repo)
    found = Finding.objects.filter(reviewer=storable(reviewer), reviewer_kind=ReviewerKind.AI)
    if not (found.filter(repo=repo) if repo else found).exists():
        said = gettext("No AI reviewer named “%s” has findings here. Use the scorecard's name.")
        raise UserError(said % reviewer)
    terms = {"amount": abs(amount), "currency": storable(currency), "per": per}
    price, _is_new = Price.objects.update_or_create(reviewer=reviewer, repo=repo, defaults=terms)
    audit.log(actor, "price.set", f"{reviewer}: {price.figure} {currency} per {per}", repo)
    return price


@transaction.atomic
def remove_price(reviewer: str, repo: Repository | None, actor: str) -> bool:
    """Remove a price. Returns False if there was none."""
    _demand_right(repo)
    if not Price.objects.filter(reviewer=storable(reviewer), repo=repo).delete()[0]:
        return False
    audit.log(actor, "price.remove", reviewer, repo)
    return True


def _demand_right(repo: Repository | None) -> None:
    """Require the right to all repositories for a shared price.

    A single repository needs no check here, because loading it in a maintainer's scope was one.
    """
    if repo is None:
        current.demand_everything()
