"""PR-Agent's Code Suggestions: a table of category, folded suggestion and impact."""

import re
from collections.abc import Iterator

from reviews.domain.findings.bodies import Body, Entry
from reviews.formats.bots.labels import of_suggestion, one_line, words
from reviews.formats.bots.layouts.layout import SUMMARY, UNREAD, entry, folded, found, titled
from reviews.formats.bots.layouts.places import Place, linked, printed
from reviews.formats.bots.layouts.pr_agent_html import prose, rounds
from reviews.formats.bots.pieces import Fold, Piece

SECTION = "PR Code Suggestions"
LAYOUT = "pr-agent-suggestions"

_CATEGORY = re.compile(r"<td rowspan=[\"']?([0-9]{1,4})[\"']?>([^\n]{0,200}?)</td>")
_CELL = re.compile(r"<td>\s*+(?=<details>)")
_IMPACT = re.compile(r"\s*+</td>\s*+<td[^<>]{0,40}>\s*+(?:([0-9]{1,2})|(\w{1,12}))\b")
_IMPORTANCE = re.compile(r"<summary>Suggestion importance\[1-10\]: ([0-9]{1,2})")
_PLACE = re.compile(
    r"^(?:<details><summary>)?\[([^\n]+) \[([0-9]{1,10}(?:-[0-9]{1,10})?)\]\]\(([^\n]*+)",
    re.MULTILINE,
)
_EXAMPLE = re.compile(r"""<a href=["']([^"'\n]*+)["']>([^<\n]*?) \[([0-9-]{1,21})\]</a>""")
_AFTER_WORDS = re.compile(r"^(?:### |\0)", re.MULTILINE)
_NOTHING = re.compile(r"No (?:code )?suggestions found|Failed to generate")


def read(post: Piece) -> Body:
    entries: list[Entry] = []
    announced = 0
    for piece, commit in rounds(post):
        for category, rows in piece.after_each(_CATEGORY):
            announced += int(category[1])
            entries += _suggestions(rows, words(category[2]), commit)
    if entries or announced:
        return found(LAYOUT, entries, announced)
    return SUMMARY if _NOTHING.search(post.bare) else UNREAD


def _suggestions(rows: Piece, category: str, commit: str) -> Iterator[Entry]:
    for _, cell in rows.after_each(_CELL):
        if fold := next(cell.folds(), None):
            impact = _IMPACT.match(cell.bare, fold.end)
            score = _IMPORTANCE.search(fold.inside.bare)
            number = (impact and impact[1]) or (score and score[1])
            severity = (impact and impact[2]) or (f"importance: {number}" if number else "")
            yield _suggestion(fold, [category, severity], commit)


def _suggestion(fold: Fold, labels: list[str], commit: str) -> Entry:
    title = one_line(fold.summary.text)
    inside, mark = fold.inside, ""
    if "<s>" in fold.summary.bare:
        title, mark = one_line(fold.summary.text.partition("<s>")[2]), "Implemented"
    elif title.startswith("✅"):
        title, mark = title[1:], "Implemented"
    first = next(inside.folds(), None)
    if first and "Suggestion Impact" in first.summary.bare:
        how = first.inside.text.strip().partition("\n")[0]
        inside, mark = inside[first.end :], f"Suggestion Impact: {one_line(how)}"

    place = Place()
    if link := _PLACE.search(inside.bare):
        said, rest = inside[: link.start()], inside[link.end() :]
        place = _place(inside.group(link, 1), link[2], link[3])
    else:
        said = inside.with_folds_hidden().before(_AFTER_WORDS)
        rest = inside[len(said.text) :]
        if link := _EXAMPLE.search(inside.bare):
            place = _place(inside.group(link, 2), link[3], link[1])
    description = prose(said.text).strip("_\n ").removeprefix("**").removesuffix("**")
    text = titled(title, description, folded("Suggested change", rest.text))
    return entry(text, SECTION, place.at(commit), labels, mark=mark)


def _place(path: str, lines: str, url: str) -> Place:
    return printed(path, lines).at((linked(url) or Place()).commit)


def read_note(post: Piece) -> Body:
    """Parse a suggestion that was posted as a note because GitLab refused its lines.

    One with no link only repeats an inline suggestion.
    """
    link = _PLACE.search(post.bare)
    if not link:
        return SUMMARY
    labels, text = of_suggestion(post.text[: link.start()].strip())
    change = post.text[link.end() :].partition("</details>")[2]
    text = titled("", text, folded("Suggested change", change))
    return found(LAYOUT, [entry(text, SECTION, _place(link[1], link[2], link[3]), labels)])
