"""Write a guide as Markdown, to download or to keep in the repository."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import quote, urlsplit

from django.utils.translation import gettext as _

from knowledge.curating import escaping
from knowledge.queries.guide.parts import Guide, Item, Section

# These are counted from recent commits. In the repository, their counts and the dates in their
# links would change with every merge, even the guide's own, so a published guide has neither.
_COUNTED = {"conventions", "files", "reviewers", "authors"}
# Not "undecided", whose text is a comment or a reply that no maintainer has agreed to.
_MAINTAINERS = {"notes", "look_for", "decisions"}


@dataclass(frozen=True)
class Links:
    """Makes the links of a Markdown guide, and leaves out those that readers could not open."""

    origin: str
    """This site's base URL. If it is empty, the file has no links to ocr-web."""
    path: str = ""
    """Where the file will be in the repository, if it is published."""

    def to(self, url: str) -> str:
        whole = self.origin + url if url.startswith("/") else url
        is_web = whole.lower().startswith(("http://", "https://"))
        if not is_web or (self.path and is_local(whole)):
            return ""
        return quote(whole, safe="%/:?#@!$&*+,;=~")

    def of(self, item: Item) -> str:
        if not (self.path and item.file):
            return self.to(item.url)
        relative = posixpath.relpath(f"/{item.file}", posixpath.dirname(f"/{self.path}"))
        if not item.line:
            return quote(relative)
        # A forge has line numbers for Markdown only when the query asks for its source.
        query = "" if item.url.startswith("/") else urlsplit(item.url).query
        return f"{quote(relative)}{query and '?'}{query}#L{item.line}"


def is_local(url: str) -> bool:
    """Whether the URL only works on the machine that serves it."""
    try:
        host = urlsplit(url).hostname or "localhost"
        return f".{host}".endswith(".localhost") or _is_own_address(host)
    except ValueError:
        return True


def _is_own_address(host: str) -> bool:
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return False


def as_markdown(guide: Guide, origin: str, path: str = "") -> str:
    """Write a guide as Markdown. Give `path` if the file will be committed at that path."""
    links = Links(origin, path)
    blocks = [
        "# " + _("Review guide: %s") % escaping.words(guide.title),
        _introduction(guide, links),
    ]
    for section in guide.sections:
        entries = ["\n".join(_written(item, section, links)) for item in section.items]
        between = "\n\n" if any("\n" in entry for entry in entries) else "\n"
        blocks += [f"## {escaping.words(section.title)}", between.join(entries)]
    return "\n\n".join(blocks) + "\n"


def _introduction(guide: Guide, links: Links) -> str:
    said = _(
        "Read this before your first change here. It comes from the team's own rules and reviews."
    )
    if url := links.to(guide.area.url("guide")):
        said += " " + _link(_("The current guide is in ocr-web."), url)
    return said


def _written(item: Item, section: Section, links: Links) -> Iterator[str]:
    is_counted = section.key in _COUNTED
    title = escaping.code(item.title) if item.title == item.file else escaping.words(item.title)
    facts, url = escaping.words(item.facts), links.of(item)
    if links.path and is_counted:
        facts, url = "", url if item.file else ""
    if is_counted or section.is_brief:
        yield "- " + " · ".join(filter(None, [_link(title, url), facts]))
        yield from _indented(_text(item, section, links))
        return
    cited = [_link(facts or _("Source"), url) if url else facts]
    examples = filter(None, map(links.to, item.sources))
    cited += (_link(_("example") + f" {n}", address) for n, address in enumerate(examples, 1))
    evidence = " · ".join(filter(None, cited))
    if not (item.text or item.diff):
        yield "- " + " · ".join(filter(None, [title, evidence]))
        return
    yield f"- **{title}**"
    diff = item.diff and escaping.fenced(item.diff, "diff")
    for block in _text(item, section, links), diff, evidence:
        yield from _indented(block)


def _link(words: str, url: str) -> str:
    return f"[{words}]({url})" if url else words


def _text(item: Item, section: Section, links: Links) -> str:
    if item.is_own or section.key in _MAINTAINERS:
        return escaping.own_markdown(item.text, links.to)
    return escaping.quoted(item.text)


def _indented(block: str) -> list[str]:
    return ["", *(line and f"  {line}" for line in re.split(r"\r\n?|\n", block))] if block else []
