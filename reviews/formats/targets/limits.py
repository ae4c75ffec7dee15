"""Set a vendor's threshold or comment limit without ever loosening it."""

from collections.abc import Callable
from typing import NamedTuple

from reviews.domain.translation import gettext as _
from reviews.formats.targets.notes import listed, replaced
from reviews.formats.targets.workspace import Workspace


def whole_number(value: object) -> int:
    return int(str(value))


class Limit(NamedTuple):
    """A vendor's config key for a threshold or a comment limit."""

    path: str
    key: str
    default: object
    """The vendor's default, used when the file has no value."""
    strictness: Callable[[object], float]
    """Larger shows fewer comments. Raises `ValueError` for a value that the key does not take."""

    def tightened(self, ours: object, files: Workspace) -> object:
        """The value to write, or None to leave the key alone.

        The key is left alone if the current value is stricter than ours, or if the team has set the
        same value itself.
        """
        if ours is None:
            return None
        theirs = files.their_value(self.path, self.key)
        now = self.default if theirs is None else theirs
        try:
            lead = self.strictness(ours) - self.strictness(now)
        except ValueError:
            lead = 1
        if lead < 0:
            whose = _("its default") if theirs is None else _("your value")
            said = _(
                "%(path)s: %(key)s stays at %(whose)s of %(now)s, because the policy's %(ours)s "
                "would let more comments through."
            )
            files.notes.append(
                said
                % {
                    "path": self.path,
                    "key": self.key,
                    "whose": whose,
                    "now": listed([now]),
                    "ours": ours,
                }
            )
        elif lead > 0 and theirs is not None:
            files.notes.append(replaced(self.path, self.key, theirs, ours))
        return ours if lead > 0 or (lead == 0 and theirs is None) else None
