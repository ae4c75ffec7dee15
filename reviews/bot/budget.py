"""Keep each repository within its tokens for the day."""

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
    """A review that is running counts with its estimate."""
    runs = repo.bot_runs.filter(started_at__gte=renewed_at() - timedelta(days=1))
    return runs.aggregate(tokens=Sum("tokens"))["tokens"] or 0


def renewed_at() -> datetime:
    """The next midnight in UTC."""
    return timezone.now().replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)


@transaction.atomic
def reserve(bot: Bot, run: BotRun, plan: Plan) -> tuple[Plan, int]:
    """Charge the run for as much of the plan as fits. Gives that part, and what was left before."""
    lock_rows(bot.repo)
    left = max(0, bot.daily_tokens - spent_today(bot.repo))
    fitting = plan.within_budget(left, SPENT)
    run.tokens = fitting.tokens
    run.save(update_fields=["tokens"])
    return fitting, left
