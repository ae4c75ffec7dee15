"""How a repository's default branch differs from the version that is live on it."""

from reviews.domain.fields import Record


class Drift(Record):
    """What `Tuning.outdated` holds. It is measured at each sync and after each publication."""

    version: int
    files: tuple[str, ...] = ()
    """The files that publishing the version again would change."""
    keys: tuple[str, ...] = ()
    """The settings that were edited in the repository since the last publication."""
    problem: str = ""
    """Why the files could not be compared."""
    is_proposed: bool = False
    """Our branch has the changes already, and waits to be merged."""
    is_untouched: bool = False
    """The files are as they were published, so the difference comes from how ocr-web writes
    them."""
