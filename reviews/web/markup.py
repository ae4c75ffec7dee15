"""Turn ingested text into HTML that is safe to show.

Text that would take long to format is shown whole but plain, under a note that says so.
docs/sources.md states the limits.
"""

from dataclasses import dataclass
from html import escape
from time import thread_time

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from pygments.lexers import TextLexer, get_lexer_for_filename
from pygments.token import STANDARD_TYPES
from pygments.util import ClassNotFound

from reviews.web.metered_markdown import Meter, TooIntricate, render

# Lexers are regular expressions, and some are slow on long or odd text.
MAX_HIGHLIGHTED_CHARS = 20_000
MAX_HIGHLIGHTED_LINES = 1000
MAX_HIGHLIGHTED_LINE_CHARS = 1000
MAX_MARKDOWN_CHARS = 50_000
MAX_MARKDOWN_STEPS = 8000

_TAGS = nh3.ALLOWED_TAGS - {"img", "area", "map"}


@dataclass
class Allowance:
    """The formatting budget that is left for one page, shared by all the texts on it."""

    markdown_steps: int = 5 * MAX_MARKDOWN_STEPS
    highlighting_seconds: float = 0.5
    """A budget of processor time, since the steps of a lexer's patterns cannot be counted."""


def markdown(text: str, allowance: Allowance | None = None) -> SafeString:
    allowance = allowance or Allowance()
    meter = Meter(max(0, min(MAX_MARKDOWN_STEPS, allowance.markdown_steps)))
    try:
        html = render(text[:MAX_MARKDOWN_CHARS], meter)
    except TooIntricate:
        if meter.most < MAX_MARKDOWN_STEPS:
            note = _("This is shown as plain text, because the page has too much to format.")
            return _plain(text, note)
        return _plain(text, _("This is shown as plain text, because it has too much to format."))
    finally:
        allowance.markdown_steps -= min(meter.spent, meter.most)
    schemes = {"http", "https", "mailto"}
    html = nh3.clean(html, _TAGS, url_schemes=schemes, link_rel="noopener noreferrer")
    if rest := text[MAX_MARKDOWN_CHARS:]:
        html += _plain(rest, _("The rest is shown as plain text, because it is so long."))
    return mark_safe(html)


def _plain(text: str, note: str) -> SafeString:
    return format_html('<p class="help">{}</p><pre class="wrap" tabindex="0">{}</pre>', note, text)


def highlighted_lines(code: str, path: str) -> list[SafeString]:
    plain = (mark_safe(escape(line)) for line in code.removesuffix("\n").split("\n"))
    return highlighted(code, path, Allowance()) or list(plain)


def highlighted(code: str, path: str, allowance: Allowance) -> list[SafeString] | None:
    """Highlight code as lines of HTML. None if it is too long, or the page's time runs out."""
    if len(code) > MAX_HIGHLIGHTED_CHARS or allowance.highlighting_seconds <= 0:
        return None
    lengths = list(map(len, code.split("\n")))
    if len(lengths) > MAX_HIGHLIGHTED_LINES or max(lengths) > MAX_HIGHLIGHTED_LINE_CHARS:
        return None
    try:
        lexer = get_lexer_for_filename(path.rpartition("/")[2], stripnl=False)
    except ClassNotFound:
        lexer = TextLexer(stripnl=False)
    deadline = thread_time() + allowance.highlighting_seconds
    lines: list[list[str]] = [[]]
    for token, text in lexer.get_tokens(code):
        allowance.highlighting_seconds = deadline - thread_time()
        if allowance.highlighting_seconds <= 0:
            return None
        while token not in STANDARD_TYPES:
            token = token.parent
        for index, part in enumerate(text.split("\n")):
            if index:
                lines.append([])
            lines[-1].append(f'<span class="t-{STANDARD_TYPES[token]}">{escape(part)}</span>')
    return [mark_safe("".join(line)) for line in lines[:-1]]
