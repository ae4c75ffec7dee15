"""Keep each repository within its daily budget of model tokens."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from reviews.bot.models import Bot, BotRun
from reviews.models import Repository
from reviews.reviewing.plan import Plan
from reviews.services.locks import lock_rows

SPENT = "the daily token budget is spent"


def spent_today(repo: Repository) -> int:
    """The tokens used since midnight UTC. A running review counts with its estimate."""
    runs = repo.bot_runs.filter(started_at__gte=renewed_at() - timedelta(days=1))
    return runs.aggregate(tokens=Sum("tokens"))["tokens"] or 0


def renewed_at() -> datetime:
    """When the budget next resets, which is the next midnight in UTC."""
    return timezone.now().replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)


@transaction.atomic
def reserve(bot: Bot, run: BotRun, plan: Plan) -> tuple[Plan, int]:
    """Charge the run for as much of the plan as today's budget allows.

    Returns the part of the plan that fits, and the tokens that were left before this run.
    """
    lock_rows(bot.repo)
    left = max(0, bot.daily_tokens - spent_today(bot.repo))
    fitting = plan.within_budget(left, SPENT)
    run.tokens = fitting.tokens
    run.save(update_fields=["tokens"])
    return fitting, left
