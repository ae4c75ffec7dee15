"""Post a digest as one chat message, in the markup that Slack and Mattermost share.

Quoted text has to be escaped for both. Slack interprets text in angle brackets, and links anything
that looks like a URL. Mattermost also interprets Markdown, entities and bare @names, and cannot be
told not to.
"""

import re
from collections.abc import Callable

from django.utils.translation import gettext as _

from ocr_web.digests.channels.errors import Answer, NotSent
from ocr_web.digests.content.records import Digest, Line
from ocr_web.digests.models import Subscription
from reviews.domain.errors import UserError
from reviews.formats.bots.own import BREAK
from reviews.gateways.http import ServiceError
from reviews.services.connections import send_alert

# Look-alikes and not entities, which Mattermost would show raw in a code span.
_LOOK_ALIKES = str.maketrans("<>`", "‹›'")
# An invisible break goes after each match.
_ACTIVE = re.compile(r"[@&\]~]|:(?=\S)|\.(?=[^\W\d_])")


def send(
    digest: Digest, subscription: Subscription, message_id: str, record: Callable[[], None]
) -> None:
    assert subscription.channel
    try:
        send_alert(
            subscription.channel, {"event": "digest", "id": message_id, "text": as_markup(digest)}
        )
    except ServiceError as error:
        if not error.status and not error.is_refusal:
            said = _("The webhook did not say whether it took the message.")
            raise NotSent(said, Answer.NONE) from error
        raise NotSent(str(error), Answer.LATER if error.is_passing else Answer.NEVER) from error
    except UserError as error:
        raise NotSent(str(error), Answer.NEVER) from error
    record()


def as_markup(digest: Digest) -> str:
    rows = [f"*{_inert(digest.conclusion)}*", _inert(digest.about)]
    for section in digest.sections:
        rows += ["", f"*{_inert(section.title)}*", *map(_row, section.lines)]
    return "\n".join(rows)


def _row(line: Line) -> str:
    quote = line.quote and f"`{_inert(line.quote)}`"
    link = line.url and f"<{line.url}|{_inert(line.link)}>"
    return " ".join(filter(None, ["•", _inert(line.text), quote, _inert(line.note), link]))


def _inert(text: str) -> str:
    """Escape text so that it cannot mention anyone or become a link."""
    return _ACTIVE.sub(rf"\g<0>{BREAK}", " ".join(text.split()).translate(_LOOK_ALIKES))
