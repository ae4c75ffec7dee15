"""Write a scorecard as plain text, as Markdown, or as one HTML file that needs nothing else."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext as _

from reviews.domain.dates import UNDATED
from reviews.domain.wording import one_line
from reviews.formats.output.readable import inert
from reviews.models import Repository
from reviews.scoping import current
from reviews.scorecard.cells import Cell, Link, Table
from reviews.scorecard.records import Scorecard
from reviews.scorecard.tables import tables_of
from reviews.scorecard.wording import names, term

_WORDS = "category", "severity", "placement"


def view_of(card: Scorecard) -> str:
    """Describe the repositories, period and filters, for the reader of an exported scorecard."""
    filters = card.window.selection.filters
    given, (start, end) = filters.given, filters.span
    start = max(filter(None, [start, given.get("since")]), default=None)
    repos = Repository.objects.filter(pk__in={repo for repo, _change in card.findings.requests})
    whole = _("All repositories") if current.sees_everything() else names(r.name for r in repos)
    parts = [given.get("repo") or given.get("team") or whole]
    parts += [_("from %s") % start.date()] if start and start.year > UNDATED.year else []
    if given.keys() & {"before", "week"} and end and end > UNDATED:
        parts.append(_("to %s") % (end - timedelta(days=1)).date())
    parts += [term(word) for name in _WORDS for word in given.get(name, ())]
    parts += [given["path"]] if "path" in given else []
    parts.append(_("as of %s") % timezone.now().date())
    if any(repo.is_sample for repo in repos):
        parts.append(_("This includes generated sample data."))
    return " · ".join(filter(None, parts))


def method_of(card: Scorecard) -> list[str]:
    if card.findings.by_code:
        evidence = _("Acceptance is read from the code alone: whether it was changed as asked.")
    else:
        evidence = _(
            "Verdicts come from people's replies and decisions, or else from whether the code was "
            "changed. Only some reviewers mark their own comments as addressed, so those marks are "
            "left out, and acceptance can be lower than on the Rates page."
        )
    return [
        evidence,
        _(
            "“Likely” gives the range in which the true value probably lies (a %s interval). It "
            "allows for the fact that findings on one pull request tend to get the same verdict. "
            "False positives are a share of the findings that a person judged, which are not a "
            "random sample except in a spot check."
        )
        % "95%",
    ]


def context_of(card: Scorecard) -> dict[str, object]:
    return {"card": card, "tables": tables_of(card), "method": method_of(card)}


def as_html(card: Scorecard, origin: str = "") -> str:
    """Render one self-contained HTML file. Figures link to the site's URL, `origin`, if given."""
    more = {"origin": origin, "is_unlinked": not origin, "view": view_of(card)}
    return render_to_string("reviews/scorecard/export.html", context_of(card) | more)


def as_markdown(card: Scorecard, origin: str = "") -> str:
    def link(one: Link) -> str:
        text = _inert(one.text)
        return f"[{text}](<{origin}{one.url}>)" if origin and one.url else text

    lines = [f"# {_('Reviewer scorecard')}", "", _inert(view_of(card)), ""]
    lines += [f"- {_inert(said)}" for said in card.conclusions]
    for table in tables_of(card):
        rows = [[*map(_inert, table.head)], ["---"] * len(table.head)]
        rows += [[" · ".join(map(link, _parts(cell))) for cell in row] for row in _written(table)]
        lines += ["", f"## {table.title}", "", table.about, ""]
        lines += [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([*lines, "", " ".join(method_of(card)), ""])


def _inert(text: str) -> str:
    """Escape text for Markdown, so that a name cannot turn into a link or start a list."""
    shown = inert(text).replace("://", ":\u200b//").replace("www.", "www\u200b.")
    digits = len(shown) - len(shown.lstrip("0123456789"))
    is_list = shown[digits : digits + 2] in ((". ", ") ") if digits else ("- ", "+ "))
    return f"{shown[:digits]}\\{shown[digits:]}" if is_list else shown


def as_text(card: Scorecard, origin: str = "") -> str:
    lines = [view_of(card), "", *card.conclusions]
    for table in tables_of(card):
        lines += ["", table.title, table.about, *_listed(table)]
    whole = [*lines, "", *method_of(card), ""]
    return "\n".join(map(one_line, whole))


def _listed(table: Table) -> Iterator[str]:
    """A line for each cell, which fits a terminal however many reviewers there are."""
    width = max(map(len, table.head[1:]))
    for label, *cells in _written(table):
        yield f"  {_plain(label)}"
        for name, cell in zip(table.head[1:], cells, strict=True):
            yield f"    {name:{width}}  {_plain(cell)}"


def _plain(cell: Cell) -> str:
    return " · ".join(part.text for part in _parts(cell))


def _parts(cell: Cell) -> list[Link]:
    return [cell.value, *cell.notes]


def _written(table: Table) -> list[Sequence[Cell]]:
    """Leaves out the row of charts, which has no name."""
    return [row for row in table.rows if row[0].value.text]


FORMATS = {"text": as_text, "markdown": as_markdown, "html": as_html}
