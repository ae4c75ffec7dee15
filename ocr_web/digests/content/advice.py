"""The digest's "Scorecard" and "What to tune" sections."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import islice

from django.utils.translation import gettext as _

from ocr_web.digests.content.records import Line, address
from ocr_web.digests.periods import Span
from ocr_web.digests.reach import Reach
from reviews.domain.policy.schema import NoiseFilter
from reviews.domain.policy.suggest import Suggestion, with_suggestions
from reviews.formats.config import policy_file
from reviews.models import Repository
from reviews.queries.metrics import Selection
from reviews.queries.policy.backtest import suggestions
from reviews.queries.policy.enforcement import added_by
from reviews.queries.policy.versions import current_text
from reviews.scorecard.card import scorecard_for
from reviews.scorecard.conclusions import who_is_ahead

# Each repository takes a search through its newest 10,000 verdicts.
MOST_MINED = 3
MOST_SUGGESTED = 3
# One period seldom has enough pull requests to compare reviewers on.
COMPARED_OVER = timedelta(days=90)


def best_reviewer(busiest: Sequence[int], span: Span, reach: Reach) -> list[Line]:
    """The scorecard's leading conclusions, if there are new verdicts and two reviewers."""
    if not (repo := Repository.objects.filter(pk__in=busiest[:1]).first()):
        return []
    # The scorecard's page cannot show a list of repositories, so the busiest stands for them.
    place, query = (
        (repo.name, {"repo": [repo.name]}) if "repo" in reach.query else (reach.label, reach.query)
    )
    view = query | {"after": [f"{min(span.start, span.end - COMPARED_OVER):%Y-%m-%d}"]}
    card = scorecard_for(Selection(view))
    if not card.pairs:
        return []
    note = _("In %(place)s, since %(day)s.") % {"place": place, "day": view["after"][0]}
    url = address("scorecard", **view)
    said = " ".join(islice(who_is_ahead(card), 2))
    return [Line(said, note=note, url=url, link=_("See the scorecard"))]


def what_to_tune(busiest: Sequence[int]) -> list[Line]:
    return list(islice(_suggested(busiest[:MOST_MINED]), MOST_SUGGESTED))


def _suggested(ids: Sequence[int]) -> Iterator[Line]:
    repos = Repository.objects.in_bulk(ids)
    for repo in filter(None, map(repos.get, ids)):
        url = address("suggestions", repo=repo.name)
        policy = policy_file.parse(current_text(repo))
        for found in suggestions(repo, policy):
            text = f"{repo.name} · {_action(found)}"
            effect = _effect(repo, policy.noise_filter, found)
            yield Line(text, found.subject, effect, url, _("See the suggestion"))


def _action(suggestion: Suggestion) -> str:
    actions = {
        "mute": _("Mute"),
        "phrase": _("Hide comments with the phrase"),
        "threshold": _("Set"),
        "prompt": _("Tell the reviewer why the team refuses comments on"),
    }
    return actions.get(suggestion.kind, _("Ask for more attention to"))


def _effect(repo: Repository, rules: NoiseFilter, suggestion: Suggestion) -> str:
    """Say what a suggested rule would have held back, and how much of it can be enforced."""
    if "prompts" in suggestion.change:
        return ""
    share = added_by(repo, rules, [with_suggestions(rules, [suggestion])])[0].total
    counts = {"enforced": share.enforced, "matched": share.by_means.total()}
    held = _(
        "Tested on the newer findings, this rule would have held back %(noise)d of %(of_noise)d "
        "that were noise, and %(accepted)d of %(of_accepted)d that were accepted."
    ) % vars(suggestion.newer)
    enforced = (
        _("The rule is enforced on %(enforced)d of the %(matched)d findings that it matches.")
        % counts
    )
    return f"{held} {enforced}"
