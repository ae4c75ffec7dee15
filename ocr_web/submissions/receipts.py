"""Recognise a form that was sent before, and keep the answer that it got.

Django masks the CSRF token anew for each page that it draws. The token and the other fields
together therefore name one press of one button, and no template has to add anything.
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
    """A message that waits for the next page."""

    level: int
    text: str
    extra_tags: str


class Answer(NamedTuple):
    response: HttpResponse
    messages: list[Said]


class Submission:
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
        """True for the one request that is to act."""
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
        """The request failed, so sending the form again tries again."""
        self._row.delete()

    def keep(self, answer: Answer) -> None:
        response = answer.response
        is_page = response.status_code == 200 and not self._is_partial
        lasts = timedelta(seconds=settings.SESSION_COOKIE_AGE) if is_page else DOUBLE_CLICK
        body = b64encode(zlib.compress(response.content)).decode()
        stored = json.dumps([response.status_code, dict(response.items()), body, answer.messages])
        sealed = self._cipher.encrypt(stored.encode()).decode()
        self._row.update(answer=sealed, is_page=is_page, expires_at=timezone.now() + lasts)

    def answer(self) -> Answer | None:
        """What the first request answered, once it has."""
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
