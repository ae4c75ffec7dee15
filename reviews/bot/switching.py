"""Switch a repository's bot, and change its settings."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from reviews.bot import listing
from reviews.bot.forge import connection_of, posting
from reviews.bot.models import Bot
from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.models import Repository
from reviews.services import audit, removal
from reviews.services.forge.git_access import web_url
from reviews.services.locks import lock_rows
from reviews.services.repositories import register

SETTINGS = "reviews_drafts", "reviews_forks", "daily_tokens", "language"


def bot_of(repo: Repository) -> Bot:
    """The repository's bot. If it has none, an unsaved one that is off."""
    bot = Bot.objects.filter(repo=repo).first() or Bot()
    bot.repo = repo
    return bot


def switch(repo: Repository, state: str, actor: str, **settings: Any) -> Bot:
    """Set the bot's state and settings. Safe to call twice.

    Switching it on reads the forge, so that the pull requests which are already open are skipped.
    """
    removal.refuse_if_removing(repo)
    was, listed = bot_of(repo).state, None
    _changed(repo, state, settings)
    if state not in (was, Bot.State.OFF):
        with posting(repo) as poster:
            poster.login()
            listed = poster.open_requests()
    with transaction.atomic():
        lock_rows(repo)
        before, bot = _described(bot_of(repo)), _changed(repo, state, settings)
        if _described(bot) == before:
            return bot
        bot.error, bot.polled_at = "", None
        bot.save()
        if listed is not None:
            give_a_source(repo, actor)
            listing.leave_alone(bot, listed)
        # The new settings may unblock postponed reviews and skipped pull requests, so retry now.
        now = timezone.now()
        repo.bot_runs.filter(retry_at__gt=now).update(retry_at=now)
        repo.bot_requests.filter(is_open=True, skip__in=["draft", "fork"]).update(retry_at=now)
        audit.log(actor, "bot.switch", _described(bot), repo)
    return bot


def give_a_source(repo: Repository, actor: str) -> None:
    """Give the repository its forge's clone URL if it has no git source. The diff needs one."""
    if not repo.source:
        address = f"{web_url(connection_of(repo))}/{repo.project}.git"
        repo.source = register(address, repo.name, actor=actor).source


def _changed(repo: Repository, state: str, settings: dict[str, Any]) -> Bot:
    bot = bot_of(repo)
    bot.state = state
    for name in SETTINGS:
        setattr(bot, name, settings.get(name, getattr(bot, name)))
    bot.language = " ".join(storable(bot.language).split())
    try:
        bot.clean_fields(exclude=["repo"])
    except ValidationError as error:
        causes = (f"{name}: {said[0]}" for name, said in error.message_dict.items())
        raise UserError(" ".join(causes)) from None
    return bot


def _described(bot: Bot) -> str:
    drafts, forks = ("reviews" if on else "skips" for on in (bot.reviews_drafts, bot.reviews_forks))
    language = f", and writes in {bot.language}" if bot.language else ""
    return (
        f"{bot.state}: it {drafts} drafts, {forks} forks, "
        f"may use {bot.daily_tokens:,} tokens a day{language}"
    )
