"""Words that the command line and the bot's comments share. Neither is translated."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:.0%}"


def one_line(text: str) -> str:
    """The text on one line, so that it cannot pass for another row."""
    return "".join(char if char.isprintable() else " " for char in text)
