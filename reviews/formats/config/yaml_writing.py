"""Write new values as YAML, in the style of the file that they are added to."""

import io
import re
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import (
    DoubleQuotedScalarString,
    LiteralScalarString,
    SingleQuotedScalarString,
)

# Readers of YAML 1.1 take these for booleans or numbers.
_AMBIGUOUS = re.compile(r"(?i)y|n|yes|no|on|off|[\d_:]+")


@dataclass(frozen=True)
class Manner:
    """The formatting style of a YAML file, such as its indentation."""

    indent: int = 2
    dash_offset: int = 2
    uses_blocks: bool = True
    """Text of several lines is written as lines, and not in quotes."""

    @classmethod
    def of(cls, text: str) -> "Manner":
        def step(start: str) -> int | None:
            pairs = re.finditer(rf"(?m)^( *)\w.*:\n(?=(?: *(?:#.*)?\n)*+\1( *){start})", text)
            return next((len(pair[2]) for pair in pairs if pair[2] or start == "- "), None)

        offset = step("- ")
        return cls(step(r"\w") or cls.indent, cls.dash_offset if offset is None else offset)

    def block(self, data: Any, quote: str = "") -> str:
        return self._dumped(_styled(data, quote, self.uses_blocks), is_flow=False)

    def entry(self, data: Any, column: int, quote: str = "") -> str:
        """The lines of a list or mapping whose dashes or keys stand in this column."""
        own = self.dash_offset if isinstance(data, list) else 0
        lines = self.block(data, quote).split("\n")
        return "\n".join(line and " " * column + line[own:] for line in lines)

    def inline(self, value: Any, quote: str = "") -> str:
        """Write a value on one line, so that it is safe between brackets."""
        written = self._dumped({"k": _styled(value, quote, False)}, is_flow=True)
        return written.removeprefix("{k:").removesuffix("}\n").strip() or "null"

    def _dumped(self, data: Any, is_flow: bool) -> str:
        yaml, out = YAML(), io.StringIO()
        yaml.width, yaml.default_flow_style = 1 << 20, is_flow
        yaml.indent(self.indent, self.dash_offset + 2, self.dash_offset)
        yaml.dump(data, out)
        return out.getvalue().removesuffix("\n...\n").removesuffix("\n") + "\n"


def _styled(data: Any, quote: str, uses_blocks: bool) -> Any:
    if isinstance(data, dict):
        return {key: _styled(value, quote, uses_blocks) for key, value in data.items()}
    if isinstance(data, list):
        return [_styled(item, quote, uses_blocks) for item in data]
    if not isinstance(data, str):
        return data
    # A block that starts or ends with a blank depends on the lines around it.
    is_bare = data[:1].strip() and not data.endswith("\n\n")
    if uses_blocks and "\n" in data and is_bare and data.replace("\n", "").isprintable():
        return LiteralScalarString(data)
    if quote == "'" and data.isprintable():
        return SingleQuotedScalarString(data)
    needs_quotes = quote == '"' or not data.isprintable() or _AMBIGUOUS.fullmatch(data)
    return DoubleQuotedScalarString(data) if needs_quotes else data
