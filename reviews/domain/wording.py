"""Format counts, percentages and lines for commands and the bot, which are not translated."""


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, such as "1 finding" or "1,200 findings"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:.0%}"


def one_line(text: str) -> str:
    """Replace line breaks and control characters with spaces, so that text cannot fake a row."""
    return "".join(char if char.isprintable() else " " for char in text)
