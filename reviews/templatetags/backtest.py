"""Template tags for the URLs of a back-test's lists, and for a mute's further examples."""

from collections.abc import Sequence
from typing import Any

from django import template

from reviews.models import Finding
from reviews.queries.policy.examples import further_examples
from reviews.templatetags.display import scoped_url
from reviews.web.backtest.subjects import mute_subject

register = template.Library()


@register.simple_tag(takes_context=True)
def backtest_url(context: template.Context, **selection: object) -> str:
    """Link to the findings behind a back-test's figure.

    The context's `subject` says which filter was tested, when that is not the draft's.
    """
    about = {"filter": context["backtest"].filter_id, **(context.get("subject") or {})}
    return scoped_url(context, "policy-backtest", **selection, **about)


@register.simple_tag(takes_context=True)
def backtest_page(context: template.Context, name: str) -> str:
    """Another page of the repository that was back-tested."""
    repo = (context.get("subject") or {}).get("repo")
    return scoped_url(context, name, repo=repo) if repo else scoped_url(context, name)


@register.inclusion_tag("reviews/backtest/examples.html", takes_context=True)
def other_wordings(context: template.Context, similar: Sequence[Finding]) -> dict[str, Any]:
    """On "Stop comments like this", offer similar findings as further examples for the mute.

    The template passes in `similar`, because `reviews` may not import `knowledge`.
    """
    repo, rules, rows = context["repo"], context["rules"], []
    for place, example in enumerate(further_examples(repo, rules, context["drafted"], similar), 1):
        subject = mute_subject(repo, context["mute"] | {"like": example.text})
        address = scoped_url(context, "policy-backtest", **subject)
        rows.append((example, place < len(rules.mute), address))
    return {"examples": rows}
