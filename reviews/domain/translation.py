"""Mark a text for translation in code that may not import Django."""


def gettext_noop(text: str) -> str:
    """`makemessages` collects the text by this name. The page that shows it translates it."""
    return text
