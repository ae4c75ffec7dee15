"""Choose the text of a document that is embedded."""

import re

from knowledge.queries.document import Document

# Raise this when the text changes, and every vector is made again.
VERSION = 2
MAX_CHARS = 1200
_READ_CHARS = 20_000

_NOT_PROSE = re.compile(r"(?s:```.*?(?:```|\Z))|https?://\S+|@[\w-]+|^>.*", re.MULTILINE)


def text_of(document: Document) -> str:
    """Return a document's path and the start of its prose.

    A model reads only the first few hundred tokens, so code, links and quotations are removed.
    """
    path = document.paths[0] if len(document.paths) == 1 else ""
    title = "" if document.title_is_excerpt or document.kind == "finding" else document.title
    whole = f"{title}\n{document.body[:_READ_CHARS]}"
    prose = " ".join(_NOT_PROSE.sub(" ", whole).split() or whole.split())
    return f"{path[-200:]}\n{prose}".strip()[:MAX_CHARS]
