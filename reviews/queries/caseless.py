"""Make `icontains` ignore case in every alphabet on SQLite, whose LIKE only knows ASCII."""

import json
import re
from typing import Any

from django.db.models import CharField, JSONField, TextField
from django.db.models.lookups import IContains, IRegex


class CaselessContains(IContains):
    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        """Django answers SQLite's REGEXP with Python's `re`. LIKE is faster, so ASCII keeps it."""
        if not isinstance(self.rhs, str) or self.rhs.isascii():
            return self.as_sql(compiler, connection)
        return IRegex(self.lhs, self.pattern(self.rhs)).as_sql(compiler, connection)

    def pattern(self, text: str) -> str:
        return re.escape(text)


class CaselessJSONContains(CaselessContains):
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
