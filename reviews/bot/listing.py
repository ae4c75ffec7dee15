"""Store the pull requests that the forge lists, and mark those that the bot should skip."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from reviews.bot.forge import connection_of
from reviews.bot.models import Bot, BotRequest
from reviews.forges.posting import LiveRequest, Poster


def version_of(live: LiveRequest) -> str:
    """What identifies the change under review: its newest commit and its base branch."""
    return f"{live.head} {live.base_branch}"


def has_moved(bot: Bot) -> bool:
    """Whether the repository now points at another project, whose pull requests differ."""
    return bot.origin != _origin(bot)


def _origin(bot: Bot) -> str:
    return f"{connection_of(bot.repo).base_url}/{bot.repo.project}".lower()


def open_requests(bot: Bot, poster: Poster) -> list[LiveRequest]:
    listed = poster.open_requests()
    if has_moved(bot):
        leave_alone(bot, listed)
    return listed


@transaction.atomic
def leave_alone(bot: Bot, listed: Sequence[LiveRequest]) -> None:
    """Skip these pull requests until a push or a command, as when the bot is switched on.

    A draft is still reviewed once it is marked as ready.
    """
    if has_moved(bot):
        bot.repo.bot_runs.update(request=None)
        bot.repo.bot_requests.all().delete()
        bot.origin = _origin(bot)
        bot.save(update_fields=["origin"])
    for live in listed:
        request = noted(bot, live)
        request.stamped_at, request.visited_at = None, timezone.now()
        last = request.last_review(bot.is_shadow)
        if live.is_draft and not bot.reviews_drafts:
            request.skip = BotRequest.Skip.DRAFT
        elif live.is_fork and not bot.reviews_forks and request.settled != version_of(live):
            request.skip = BotRequest.Skip.FORK
        elif not (last and last.commit == live.head):
            request.settled, request.skip = version_of(live), BotRequest.Skip.EARLIER
        request.save(update_fields=["stamped_at", "visited_at", "settled", "skip"])


def noted(bot: Bot, live: LiveRequest) -> BotRequest:
    """Create or update the stored row for a pull request, from what the forge says now."""
    facts = live.model_dump(include={"title", "author", "url", "is_open", "head"})
    request = bot.repo.bot_requests.update_or_create(number=live.number, defaults=facts)[0]
    if request.stamp != live.updated_at:
        request.stamp, request.stamped_at = live.updated_at, timezone.now()
        request.save(update_fields=["stamp", "stamped_at"])
    return request
