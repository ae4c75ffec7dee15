"""The addresses of a back-test's lists."""

from django import template

from reviews.templatetags.display import scoped_url

register = template.Library()


@register.simple_tag(takes_context=True)
def backtest_url(context: template.Context, **selection: object) -> str:
    """The page's `subject` says what was tried, where that is not the draft."""
    about = {"filter": context["backtest"].filter_id, **(context.get("subject") or {})}
    return scoped_url(context, "policy-backtest", **selection, **about)


@register.simple_tag(takes_context=True)
def backtest_page(context: template.Context, name: str) -> str:
    """Another page of the repository that was back-tested."""
    repo = (context.get("subject") or {}).get("repo")
    return scoped_url(context, name, repo=repo) if repo else scoped_url(context, name)
