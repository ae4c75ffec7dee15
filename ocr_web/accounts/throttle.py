"""Slow down password guessing by limiting failed logins.

The limits are per IP address, so that a stranger's guesses cannot lock a person out. allauth's
limits are not used, because they cannot count an address and a name together, and each process
would keep its own count.
"""

from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from ocr_web.accounts.models import LoginAttempt

WINDOW = timedelta(minutes=15)
PER_NAME = 5
PER_ADDRESS = 50


@transaction.atomic
def admit(username: str, address: str) -> bool:
    """Record a login attempt, and return False if the address has made too many.

    Call this before checking the password, so that parallel guesses are counted too.
    """
    if connection.vendor == "postgresql":
        # Guesses would otherwise all read the same count. SQLite's writers take turns anyway.
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT pg_advisory_xact_lock(hashtext('login'), hashtext(%s))", [address]
            )
    LoginAttempt.objects.filter(at__lt=timezone.now() - WINDOW).delete()
    name = _digest(username)
    earlier = list(
        LoginAttempt.objects.filter(address=address).values_list("name_digest", flat=True)
    )
    if len(earlier) >= PER_ADDRESS or earlier.count(name) >= PER_NAME:
        return False
    LoginAttempt.objects.create(address=address, name_digest=name)
    return True


def forgive(username: str, address: str) -> None:
    """Clear the failed attempts for this name and address, after a successful login."""
    LoginAttempt.objects.filter(address=address, name_digest=_digest(username)).delete()


def _digest(username: str) -> str:
    return salted_hmac("ocr-web.login", username.casefold(), algorithm="sha256").hexdigest()
