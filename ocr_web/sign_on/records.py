"""The records for a person's identity at a provider, and for its link to an account here."""

from dataclasses import dataclass
from datetime import datetime

from allauth.socialaccount.models import SocialAccount
from django.conf import settings

from ocr_web.accounts.models import User
from ocr_web.sign_on.providers import Provider, ProviderKey

# The width of allauth's column.
MAX_SUBJECT_CHARS = 191


def configured(provider_id: str) -> Provider | None:
    return next((p for p in settings.SIGN_ON_PROVIDERS.values() if p.id == provider_id), None)


def provider_name(provider_id: str) -> str:
    """Return a provider's display name, or its URL if it is no longer configured."""
    provider = configured(provider_id)
    return provider.name if provider else ProviderKey.parse(provider_id).url


@dataclass(frozen=True)
class Identity:
    """Who a person is, according to one provider."""

    provider: str
    subject: str
    """The provider's lasting id for the person. Nothing else decides whose account it is."""
    name: str = ""
    emails: tuple[str, ...] = ()
    """Only those that the provider has verified."""
    groups: tuple[str, ...] = ()

    @property
    def provider_name(self) -> str:
        return provider_name(self.provider)

    @property
    def is_configured(self) -> bool:
        return configured(self.provider) is not None

    def __str__(self) -> str:
        return f"{self.name or self.subject} (id {self.subject} at {self.provider})"


@dataclass(frozen=True)
class Login:
    """An identity that is linked to an account. It is stored as an allauth `SocialAccount`."""

    user: User
    identity: Identity
    is_vouched: bool
    """An admin let this person in, so the login needs no allowed domain or group."""
    seen_at: datetime | None = None
    """When the provider last confirmed it. None for one that an admin linked and nobody used."""
    pk: int | None = None

    def save(self) -> None:
        """Store the login. Only these few facts are kept, and no token or other claim."""
        said = self.identity
        facts = {
            "name": said.name,
            "emails": said.emails,
            "groups": said.groups,
            "is_vouched": self.is_vouched,
            "seen_at": self.seen_at and self.seen_at.isoformat(),
        }
        if self.pk:
            SocialAccount.objects.filter(pk=self.pk).update(extra_data=facts)
        else:
            SocialAccount.objects.create(
                user=self.user, provider=said.provider, uid=said.subject, extra_data=facts
            )

    def delete(self) -> None:
        SocialAccount.objects.filter(pk=self.pk).delete()


def logins(**filters: object) -> list[Login]:
    rows = SocialAccount.objects.filter(**filters).select_related("user")
    return [_login_of(row) for row in rows.order_by("user__username", "provider")]


def login_of(identity: Identity) -> Login | None:
    return next(iter(logins(provider=identity.provider, uid=identity.subject)), None)


def _login_of(row: SocialAccount) -> Login:
    facts = row.extra_data
    emails, groups = tuple(facts["emails"]), tuple(facts["groups"])
    identity = Identity(row.provider, row.uid, facts["name"], emails, groups)
    seen_at = datetime.fromisoformat(facts["seen_at"]) if facts["seen_at"] else None
    return Login(row.user, identity, facts["is_vouched"], seen_at, row.pk)
