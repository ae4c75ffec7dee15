"""Record how far a sync has read."""

from reviews.models import Repository


def advance(repo: Repository, **positions: object) -> None:
    """Call this after what was read has been committed, holding the repository's lock."""
    repo.cursors = repo.cursors | positions
    repo.save(update_fields=["cursors"])


def forget(repo: Repository, *names: str) -> None:
    """Have these parts of the next sync start over. Call this holding the repository's lock."""
    repo.cursors = {name: at for name, at in repo.cursors.items() if name not in names}
    repo.save(update_fields=["cursors"])
