"""Who may do what."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    """Each role may do all that the roles before it may."""

    VIEWER = "viewer"
    MAINTAINER = "maintainer"
    ADMIN = "admin"


@dataclass(frozen=True)
class Grant:
    """The rights of a person or a token. A CI token has no role, only a repository to upload to."""

    actor: str
    role: Role | None = None
    upload_repo_id: int | None = None

    def allows(self, needed: Role) -> bool:
        order = list(Role)
        return self.role is not None and order.index(self.role) >= order.index(needed)

    def within(self, owner: "Grant") -> "Grant":
        """What is left of these rights when they may not go beyond the owner's."""
        role = self.role if self.role is None or owner.allows(self.role) else owner.role
        uploads_to = self.upload_repo_id if owner.allows(Role.MAINTAINER) else None
        return Grant(self.actor, role, uploads_to)


def grant_of(user: object) -> Grant:
    """The accounts app gives people and tokens a `grant`. Anyone else may do nothing."""
    return getattr(user, "grant", Grant(actor=""))
