"""Make `icontains` ignore case in every alphabet, and match both encodings of an accent."""

import json
import re
from typing import Any

from django.db.models import CharField, JSONField, TextField
from django.db.models.lookups import IContains, IRegex
from django.db.models.sql.where import OR, WhereNode

from reviews.domain.spelling import encodings_of


class CaselessContains(IContains):
    """Replaces Django's `icontains` lookup on text columns."""

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        if not isinstance(self.rhs, str) or self.rhs.isascii():
            return super().as_sql(compiler, connection)
        spellings = encodings_of(self.rhs)
        if connection.vendor == "sqlite":
            # SQLite's LIKE only knows ASCII. Django answers its slower REGEXP with Python's `re`.
            return compiler.compile(IRegex(self.lhs, "|".join(map(self.pattern, spellings))))
        lookups: list[Any] = [IContains(self.lhs, text) for text in spellings]
        return compiler.compile(WhereNode(lookups, OR))

    def pattern(self, text: str) -> str:
        return re.escape(text)


class CaselessJSONContains(CaselessContains):
    """The same lookup for the text of a JSON column."""

    def pattern(self, text: str) -> str:
        """SQLite keeps JSON as it was written, with a letter such as é spelled `\\u00e9`."""
        return "".join(re.escape(char) if char.isascii() else _escapes_of(char) for char in text)


def _escapes_of(char: str) -> str:
    cases = sorted({char, char.lower(), char.upper()})
    return f"(?:{'|'.join(re.escape(json.dumps(case)[1:-1]) for case in cases)})"


def register() -> None:
    CharField.register_lookup(CaselessContains)
    TextField.register_lookup(CaselessContains)
    JSONField.register_lookup(CaselessJSONContains)
