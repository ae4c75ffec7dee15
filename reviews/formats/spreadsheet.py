"""Write CSV that is safe to open in a spreadsheet, so that no text is run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

_STARTS_A_FORMULA = "=", "+", "-", "@", "\t", "\n"
# All but tab and newline. A terminal would obey them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def csv_lines(
    rows: Iterable[Mapping[str, Any]], blank: Mapping[str, Any] | None = None
) -> Iterator[str]:
    """Yield the rows as lines of CSV.

    An interval becomes two columns, and an object becomes one column for each key. The header comes
    from the first row, or from `blank` when there are no rows.
    """
    # Without the mark, Excel reads UTF-8 as the local code page.
    yield "\ufeff"
    flat = map(_flat, rows)
    first = list(islice(flat, 1))
    if header := first[0] if first else _flat(blank or {}):
        yield _line(header)
    yield from (_line(row.values()) for row in chain(first, flat))


def _line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_inert, cells))
    return line.getvalue()


def _flat(row: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in row.items():
        if name.endswith("_interval"):
            value = dict(zip(("low", "high"), value or (None, None), strict=True))
        parts = {f"_{k}": v for k, v in value.items()} if isinstance(value, dict) else {"": value}
        flat |= {name + suffix: part for suffix, part in parts.items()}
    return flat


def _inert(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = _CONTROLS.sub(" ", value)
    return f"'{text}" if text.lstrip(" ").startswith(_STARTS_A_FORMULA) else text
