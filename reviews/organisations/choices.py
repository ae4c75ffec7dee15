"""What an admin chooses about an organisation: which repositories to add, and who sees them."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from reviews.domain.errors import UserError
from reviews.domain.fields import names_in
from reviews.domain.limits import MAX_NAME_CHARS

MAX_PATTERNS = 200


class Access(models.TextChoices):
    """Who can see the repositories that are added."""

    FORGE = "forge", _("Private repositories are restricted, and public ones are open")
    RESTRICTED = "restricted", _("All are restricted")
    OPEN = "open", _("All are open to everyone who logs in, private ones too")


@dataclass(frozen=True)
class Choices:
    """The filter and the access settings for one followed organisation."""

    include: tuple[str, ...] = ()
    """Shell patterns. With none, every name is included."""
    exclude: tuple[str, ...] = ()
    with_archived: bool = False
    with_forks: bool = False
    access: str = Access.FORGE
    team_ids: tuple[int, ...] = ()
    """The teams that get each repository that is added."""
    ci_artifacts: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in "include", "exclude":
            object.__setattr__(self, name, tuple(names_in(" ".join(getattr(self, name)))))
        for patterns in self.include, self.exclude, self.ci_artifacts:
            is_sound = all(len(one) <= MAX_NAME_CHARS and one.isprintable() for one in patterns)
            if len(patterns) > MAX_PATTERNS or not is_sound:
                said = gettext("Give at most %(count)d patterns of %(size)d printable characters.")
                raise UserError(said % {"count": MAX_PATTERNS, "size": MAX_NAME_CHARS})

    def restricts(self, is_private: bool) -> bool:
        return self.access == Access.RESTRICTED or (is_private and self.access != Access.OPEN)


def first_match(patterns: tuple[str, ...], *names: str) -> str:
    """The first pattern that fits one of the names in any letter case, or an empty string."""
    fitting = (p for p in patterns if any(fnmatchcase(name.lower(), p.lower()) for name in names))
    return next(fitting, "")


def checked_owner(text: str) -> str:
    """Extract and check an organisation's name, which may be given as its URL."""
    path = re.sub(r"^\w+://[^/]+(?:/(?:orgs|groups)(?=/))?", "", text.strip()).strip("/")
    if len(path) > MAX_NAME_CHARS or not re.fullmatch(r"\w[\w.-]*(?:/\w[\w.-]*)*", path, re.ASCII):
        raise UserError(
            gettext("Enter the organisation's name as it appears in its URL, such as acme.")
        )
    return path
