"""Say why a value was refused, in words that tell a person what to type instead."""

from pydantic_core import ErrorDetails

from reviews.domain.policy.values import ID_PATTERN

_WORDS = {
    "missing": "this is required",
    "string_type": "give text",
    "string_unicode": "give text",
    "string_too_long": "give at most {max_length:,} characters",
    "string_too_short": "give at least {min_length:,} characters",
    "too_long": "give at most {max_length:,} entries, not {actual_length}",
    "too_short": "give at least {min_length:,} entries",
    "greater_than_equal": "give a number that is {ge:,.15g} or more",
    "greater_than": "give a number above {gt:,.15g}",
    "less_than_equal": "give a number that is {le:,.15g} or less",
    "less_than": "give a number below {lt:,.15g}",
    "finite_number": "give an ordinary number",
    "literal_error": "give {expected}",
    "enum": "give {expected}",
    "invalid_key": "give a key that is text",
}
# The first word of each other type of error names the kind of value that was wanted.
_KINDS = {
    "int": "give a whole number",
    "float": "give a number",
    "bool": "give true or false",
    "tuple": "give a list",
    "list": "give a list",
    "model": "give keys with their values",
    "dict": "give keys with their values",
    "datetime": "give a date and a time",
}


def plain_cause(error: ErrorDetails) -> str:
    kind, facts = error["type"], error.get("ctx", {})
    if "error" in facts and kind in ("value_error", "assertion_error"):
        return str(facts["error"])
    if facts.get("pattern") == ID_PATTERN:
        return "use 1 to 64 letters, digits or . : @ / - _ with no spaces"
    if kind in _WORDS:
        return _WORDS[kind].format_map(facts).replace("'", "")
    return _KINDS.get(kind.partition("_")[0], "this is not a value that can be used here")
