"""Send a digest as an e-mail, with a plain-text part and an HTML part."""

import smtplib
import ssl
from collections.abc import Callable
from contextlib import suppress
from email.utils import parseaddr

from django.conf import settings
from django.core.mail import EmailMultiAlternatives, get_connection
from django.core.mail.message import sanitize_address
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from ocr_web.digests.channels.errors import Answer, NotSent
from ocr_web.digests.content.records import Digest, address
from ocr_web.digests.models import Subscription
from reviews.domain.fields import storable
from reviews.domain.redaction import redact
from reviews.domain.wording import one_line


def send(
    digest: Digest, subscription: Subscription, message_id: str, record: Callable[[], None]
) -> None:
    """Send the e-mail. `record` is called before the connection is closed, which may hang."""
    if not settings.EMAIL_HOST:
        raise NotSent(
            _("No mail server is set. Ask an admin to set OCR_WEB_EMAIL_URL."), Answer.LATER
        )
    message, server = _message(digest, subscription, message_id), get_connection()
    if_silent = Answer.LATER
    try:
        server.open()
        if_silent = Answer.NONE
        server.send_messages([message])
    except OSError as error:
        raise _not_sent(error, if_silent) from error
    else:
        record()
    finally:
        with suppress(OSError):
            server.close()


def as_text(digest: Digest) -> str:
    """Render a digest as plain text. Each value is one line, so that none can fake a section."""
    blocks = [[digest.conclusion, digest.about]]
    for section in digest.sections:
        blocks.append([f"== {section.title} =="])
        for line in section.lines:
            said = " ".join(filter(None, [line.text, line.quote and f"“{line.quote}”"]))
            blocks.append([said, line.note, line.url])
    return "\n\n".join("\n".join(map(_one_line, filter(None, block))) for block in blocks)


def _message(digest: Digest, subscription: Subscription, message_id: str) -> EmailMultiAlternatives:
    leave, manage = address("digest-unsubscribe", subscription.secret), address("digests")
    sender = sanitize_address(settings.DEFAULT_FROM_EMAIL, "utf-8")
    headers = {
        "Message-ID": f"<digest.{message_id}@{parseaddr(sender)[1].rpartition('@')[2]}>",
        "List-Unsubscribe": f"<{leave}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
        # Keeps out-of-office replies away.
        "Auto-Submitted": "auto-generated",
    }
    footer = f"-- \n{_('Change this digest')}: {manage}\n{_('Unsubscribe')}: {leave}\n"
    message = EmailMultiAlternatives(
        _one_line(digest.subject),
        f"{as_text(digest)}\n\n{footer}",
        to=[subscription.address],
        headers=headers,
    )
    context = {"digest": digest, "leave": leave, "manage": manage}
    message.attach_alternative(render_to_string("digests/mail.html", context), "text/html")
    return message


def _not_sent(error: OSError, if_silent: Answer) -> NotSent:
    """Classify an SMTP failure. `if_silent` is the result when the server gave no answer."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        error = smtplib.SMTPResponseException(*next(iter(error.recipients.values())))
    if isinstance(error, smtplib.SMTPResponseException):
        code, words = error.smtp_code, error.smtp_error
        words = words.decode(errors="replace") if isinstance(words, bytes) else words
        said = _("The mail server answered %(code)d: %(words)s")
        answer = Answer.NEVER if code >= 500 else Answer.LATER
        return NotSent(said % {"code": code, "words": _shown(words)}, answer)
    if isinstance(error, smtplib.SMTPNotSupportedError | ssl.SSLCertVerificationError):
        said = _("The mail server's TLS or login does not match OCR_WEB_EMAIL_URL: %s")
        return NotSent(said % _shown(str(error)), Answer.NEVER)
    if if_silent == Answer.NONE:
        return NotSent(_("The mail server did not say whether it took the mail."), Answer.NONE)
    cause = _shown(error.strerror or str(error))
    return NotSent(_("The mail server cannot be reached: %s") % cause, Answer.LATER)


def _shown(words: str) -> str:
    """Remove secrets from a mail server's message, because a non-admin may read it."""
    if settings.EMAIL_HOST_PASSWORD:
        words = words.replace(settings.EMAIL_HOST_PASSWORD, "…")
    return _one_line(redact(storable(words)))[:300]


def _one_line(text: str) -> str:
    return " ".join(one_line(text).split())
