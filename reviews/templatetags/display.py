"""Template filters and tags for the product's values."""

import re
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import TIME_STRINGS, timesince
from django.utils.translation import gettext as _
from django.utils.translation import ngettext_lazy, pgettext

from reviews.domain.dates import UNDATED, if_dated
from reviews.domain.findings.prose import plain_text
from reviews.domain.outcomes.opinions import is_by_a_model
from reviews.domain.outcomes.rates import Rate
from reviews.domain.wording import percent as percent
from reviews.judge.readings import how_it_was_read, reason_given
from reviews.models import Job
from reviews.web import markup
from reviews.web.labels import STEPS_IN_PERCENT, label_of, tone_of

# Django's own Chinese for these units reads as a date: its "1 month" is "January".
_UNITS: dict[str, Any] = TIME_STRINGS | {
    "month": ngettext_lazy("%(num)d month", "%(num)d months", "num"),
    "day": ngettext_lazy("%(num)d day", "%(num)d days", "num"),
}

register = template.Library()
register.filter("label", label_of)
register.filter("percent", percent)
register.filter("tone", tone_of)
register.filter("is_by_a_model", is_by_a_model)
register.filter("how_it_was_read", how_it_was_read)
register.filter("reason_given", reason_given)
register.filter("if_dated", if_dated)
register.filter("plain", plain_text)
register.filter("markdown", markup.markdown)


@register.filter
def pull_state(state: str) -> str:
    """Label a pull request's state. In Chinese, its "open" is not the "open" of a finding."""
    return pgettext("pull requests", "Open").lower() if state == "open" else label_of(state)


@register.filter
def badge(word: str) -> str:
    return word and format_html('<span class="badge {}">{}</span>', tone_of(word), label_of(word))


@register.filter
def with_code(title: str) -> SafeString:
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(title)))


@register.filter
def age(moment: datetime | None) -> str:
    if moment is None:
        return "–"
    if moment == UNDATED:
        return format_html("<span>{}</span>", _("no date"))
    passed = timezone.now() - moment
    if abs(passed) < timedelta(minutes=1):
        shown = _("just now")
    elif timedelta() < passed < timedelta(days=30):
        shown = _("%(time)s ago") % {"time": timesince(moment, time_strings=_UNITS, depth=1)}
    else:
        shown = date_format(moment, "Y-m-d")
    exact = f"{moment:%Y-%m-%d %H:%M} UTC"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, shown)


@register.filter
def time_until(start: datetime, end: datetime) -> str:
    """The time between two moments in its largest unit, such as "3 weeks"."""
    return timesince(start, end, time_strings=_UNITS, depth=1)


@register.filter
def duration(milliseconds: int) -> str:
    if milliseconds < 1000:
        return f"{milliseconds} ms"
    minutes, seconds = divmod(round(milliseconds / 1000), 60)
    return f"{minutes} min {seconds} s" if minutes else f"{milliseconds / 1000:.1f} s"


@register.filter
def web_link(url: str) -> str:
    """Return an imported URL only if it is HTTP or HTTPS, so that a link cannot run a script."""
    return url if re.match(r"https?://", url, re.IGNORECASE) else ""


def _allowance(context: template.Context) -> markup.Allowance:
    """The page's formatting budget, kept where the page and all its includes share it."""
    shared: Any = context.render_context.dicts[0]
    allowance: markup.Allowance = shared.setdefault(markup.Allowance, markup.Allowance())
    return allowance


@register.simple_tag(takes_context=True)
def prose(context: template.Context, text: str) -> SafeString:
    """Render Markdown safely, within the page's formatting budget."""
    return markup.markdown(str(text), _allowance(context))


def code_block(
    code: str,
    path: str = "",
    first_line: int | None = None,
    allowance: markup.Allowance | None = None,
) -> dict[str, Any]:
    lines = markup.highlighted(code, path, allowance or markup.Allowance())
    if lines is None:
        return {"plain": code}
    return {"lines": list(enumerate(lines, first_line or 1)), "numbered": bool(first_line)}


@register.inclusion_tag("parts/code.html", takes_context=True, name="code_block")
def _code_block(
    context: template.Context, code: str, path: str = "", first_line: int | None = None
) -> dict[str, Any]:
    return code_block(code, path, first_line, _allowance(context))


@register.inclusion_tag("parts/diff.html")
def diff_block(diff: str) -> dict[str, Any]:
    kinds = {"+": "added", "-": "removed", "@": "hunk"}
    return {"lines": [(kinds.get(line[:1], ""), line) for line in diff.rstrip("\n").split("\n")]}


@register.simple_tag(takes_context=True)
def scoped_url(context: template.Context, name: str, **parameters: object) -> str:
    """A page's URL with the selected repository and period, plus these parameters."""
    given = context["scope"].parameters | parameters
    query = urlencode({key: value for key, value in given.items() if value not in ("", None)})
    return reverse(name) + (f"?{query}" if query else "")


@register.simple_tag(takes_context=True)
def kind_url(context: template.Context, name: str, **parameters: object) -> str:
    """Like `scoped_url`, and also keeps the selected kind of reviewer."""
    return scoped_url(context, name, kind=context["request"].GET.get("kind"), **parameters)


@register.filter
def rate(value: Rate) -> str:
    counts = _("%(count)s of %(total)s") % {
        "count": f"{value.count:,}",
        "total": f"{value.total:,}",
    }
    return f"{percent(value.value)} · {counts}" if value.total else "–"


@register.simple_tag
def interval(value: Rate) -> str:
    low, high = value.clustered_interval or (0, 0)
    return format_html(
        '<svg class="interval" aria-hidden="true"><rect class="range" x="{}" width="{}" '
        'height="100%"/><rect x="{}" width="2%" height="100%"/></svg>',
        *(f"{share:.1%}" for share in (low, high - low, 0.98 * (value.value or 0))),
    )


@register.filter
def progress_of(job: Job) -> str:
    step = _(job.step) if job.step else ""
    if not job.total:
        return step
    if job.step in STEPS_IN_PERCENT:
        return f"{step} {100 * job.done // job.total}%"
    return f"{step} {job.done:,} / {job.total:,}"
