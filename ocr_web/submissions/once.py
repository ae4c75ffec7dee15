"""Make every form idempotent. A duplicate waits for the first request, and gets its response."""

import logging
import time
from typing import Any

from django.contrib import messages
from django.contrib.messages.storage.base import BaseStorage
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from ocr_web.submissions.places import page_of_form, send_to
from ocr_web.submissions.receipts import TOKEN_FIELD, Answer, Said, Submission
from reviews.web.changes.repeats import is_repeatable

log = logging.getLogger("ocr_web.requests")

POLLS, POLL_SECONDS = 300, 0.1


class ActOnce(MiddlewareMixin):
    """The middleware that detects duplicates. It must come after the CSRF and login checks."""

    def process_view(
        self, request: HttpRequest, view: Any, args: Any, kwargs: Any
    ) -> HttpResponse | None:
        is_guarded = getattr(view, "login_required", True) and not is_repeatable(view)
        if request.method != "POST" or not is_guarded or TOKEN_FIELD not in request.POST:
            return None
        submission = Submission(request)
        for _poll in range(POLLS):
            if submission.claim():
                request.META["ocr_web.submission"] = submission
                return None
            if answer := submission.answer():
                return _given_again(request, answer)
            time.sleep(POLL_SECONDS)
        messages.info(request, _("You sent this form already, and it is still being processed."))
        return send_to(request, page_of_form(request))

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if submission := request.META.get("ocr_web.submission"):
            try:
                if isinstance(response, HttpResponse) and response.status_code < 400:
                    submission.keep(Answer(response, _waiting_messages(request)))
                else:
                    submission.release()
            except DatabaseError as error:
                # The view's own answer says what happened, and must still reach the person.
                log.error("The answer to a form could not be kept (%s)", error)
        return response


def _given_again(request: HttpRequest, answer: Answer) -> HttpResponse:
    """Return the stored response, and queue its messages again.

    On a second click, the browser discards the first response and the messages in it.
    """
    waiting = _waiting_messages(request)
    for said in answer.messages:
        if said not in waiting:
            messages.add_message(request, *said)
    return answer.response


def _waiting_messages(request: HttpRequest) -> list[Said]:
    """Return the messages that no page has shown yet, and leave them queued."""
    storage = messages.get_messages(request)
    if not isinstance(storage, BaseStorage) or storage.used:
        return []
    # Reading takes them out of the storage, so they are added again.
    found = [Said(m.level, str(m.message), m.extra_tags or "") for m in storage]
    for said in found:
        messages.add_message(request, *said)
    return found
