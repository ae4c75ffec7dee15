"""Write a guide as Markdown."""

import re

from django.utils.translation import gettext as _

from knowledge.queries.guide.parts import Guide, Item
from reviews.formats.output.readable import inert


def as_markdown(guide: Guide, origin: str) -> str:
    lines = ["# " + _("Review guide: %s") % inert(guide.title)]
    for section in guide.sections:
        lines += ["", f"## {section.title}", ""]
        for item in section.items:
            lines += _written(item, origin)
    return "\n".join(lines) + "\n"


def _written(item: Item, origin: str) -> list[str]:
    more = "".join(f" [{n}](<{origin}{url}>)" for n, url in enumerate(item.sources, 2))
    lines = [f"- [{_words(item.title)}](<{origin}{item.url}>) · {inert(item.facts)}{more}"]
    if item.text:
        lines += (f"  > {_words(line)}".rstrip() for line in item.text.split("\n"))
    if item.diff:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", item.diff))])
        lines += (f"  {line}" for line in (f"{fence}diff", *item.diff.splitlines(), fence))
    return lines


def _words(text: str) -> str:
    """Code spans stay as they are, and nothing else is markup."""
    pieces = re.split(r"((?<!`)`[^`\]\n]+`(?!`))", text)
    return "".join(
        piece if n % 2 else re.sub(r"\S+", lambda word: inert(word[0]), piece)
        for n, piece in enumerate(pieces)
    )
