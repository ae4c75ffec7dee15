"""The part of a document that its vector stands for."""

import re

from knowledge.queries.document import Document

# Raise this when the text changes, and every vector is made again.
VERSION = 1
MAX_CHARS = 1200
_READ_CHARS = 20_000

_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|https?://\S+|@[\w-]+", re.DOTALL)


def text_of(document: Document) -> str:
    """Its prose. A sentence model reads only an opening, and code or links would use that up."""
    title = "" if document.title_is_excerpt or document.kind == "finding" else document.title
    whole = f"{title}\n{document.body[:_READ_CHARS]}"
    return " ".join(_NOT_PROSE.sub(" ", whole).split() or whole.split())[:MAX_CHARS]
