"""Recognise a form that was already submitted, and store the response that it got.

Django masks the CSRF token differently on every page that it renders. The token and the other
fields together therefore identify one submission, and templates need no extra field.
"""

import hashlib
import json
import zlib
from base64 import b64decode, b64encode, urlsafe_b64encode
from datetime import timedelta
from typing import NamedTuple

from cryptography.fernet import Fernet
from django.conf import settings
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac

from ocr_web.submissions.models import Receipt

TOKEN_FIELD = "csrfmiddlewaretoken"
# After this, or after the person's next change, the same form means a new action.
DOUBLE_CLICK = timedelta(seconds=30)
# A request that has not answered by then died with its process.
ABANDONED = timedelta(minutes=5)


class Said(NamedTuple):
    """A flash message that is waiting to be shown on the next page."""

    level: int
    text: str
    extra_tags: str


class Answer(NamedTuple):
    """The response to a form, with the flash messages that went with it."""

    response: HttpResponse
    messages: list[Said]


class Submission:
    """One submission of a form. Duplicates have the same key, and so share one `Receipt`."""

    def __init__(self, request: HttpRequest) -> None:
        self._is_partial = "HX-Request" in request.headers
        form = list(request.POST.lists()), _files(request)
        sent = json.dumps([request.get_full_path(), self._is_partial, form])
        self._person = request.user.pk or 0
        self._key = salted_hmac("ocr-web.receipt", sent, algorithm="sha256").hexdigest()
        self._row = Receipt.objects.filter(key=self._key)
        # An answer may show a new token or link. Only the form itself can decrypt it.
        secret = salted_hmac("ocr-web.answer", sent, algorithm="sha256").digest()
        self._cipher = Fernet(urlsafe_b64encode(secret))

    def claim(self) -> bool:
        """Try to become the request that handles the form. Exactly one duplicate gets True."""
        now = timezone.now()
        if self._row.filter(expires_at__gt=now).exists():
            return False
        try:
            with transaction.atomic():
                Receipt.objects.filter(expires_at__lte=now).delete()
                Receipt.objects.filter(person=self._person, is_page=False).exclude(
                    answer=""
                ).exclude(key=self._key).delete()
                Receipt.objects.create(
                    key=self._key, person=self._person, expires_at=now + ABANDONED
                )
        except IntegrityError:
            return False
        return True

    def release(self) -> None:
        """Forget a submission that failed, so that sending the form again retries it."""
        self._row.delete()

    def keep(self, answer: Answer) -> None:
        """Store the response, encrypted, for duplicates to return."""
        response = answer.response
        is_page = response.status_code == 200 and not self._is_partial
        lasts = timedelta(seconds=settings.SESSION_COOKIE_AGE) if is_page else DOUBLE_CLICK
        body = b64encode(zlib.compress(response.content)).decode()
        stored = json.dumps([response.status_code, dict(response.items()), body, answer.messages])
        sealed = self._cipher.encrypt(stored.encode()).decode()
        self._row.update(answer=sealed, is_page=is_page, expires_at=timezone.now() + lasts)

    def answer(self) -> Answer | None:
        """Return the first request's response, or None if there is none yet."""
        kept = self._row.filter(expires_at__gt=timezone.now()).exclude(answer="").first()
        if kept is None:
            return None
        status, headers, body, messages = json.loads(self._cipher.decrypt(kept.answer))
        response = HttpResponseRedirect("") if "Location" in headers else HttpResponse()
        response.status_code, response.content = status, zlib.decompress(b64decode(body))
        for name, value in headers.items():
            response[name] = value
        return Answer(response, [Said(*message) for message in messages])


def _files(request: HttpRequest) -> list[tuple[str, str | None, str]]:
    found = []
    for field, files in request.FILES.lists():
        for file in files:
            digest = hashlib.sha256()
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
            found.append((field, file.name, digest.hexdigest()))
    return found
