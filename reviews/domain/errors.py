"""The exceptions whose message is shown to the user."""


class UserError(Exception):
    """A failure that the user can fix. A command exits with status 2, and the API answers 400."""


class UnreadableFile(UserError):
    """The file is damaged, or exceeds a limit."""


class UnknownFormat(UserError):
    """The file is valid, but is not review data in any known format."""


class TooLarge(UnreadableFile):
    """The file exceeds the size limit. The API answers 413."""


def is_disk_full(error: BaseException) -> bool:
    """Return whether an error means that the disk is full.

    This checks the message, because SQLite, PostgreSQL, tantivy and the OS raise different types.
    """
    said = str(error).lower()
    return any(words in said for words in ("no space left", "disk is full", "quota exceeded"))
