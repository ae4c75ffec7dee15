"""Roles and grants: who may do what, and in which repositories."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

Repos = frozenset[int] | None
"""The ids of some repositories, or None for all of them, those added later included."""


class Role(StrEnum):
    """A level of access. Each role can do everything that the roles before it can."""

    VIEWER = "viewer"
    MAINTAINER = "maintainer"
    ADMIN = "admin"

    def covers(self, needed: "Role") -> bool:
        order = list(Role)
        return order.index(self) >= order.index(needed)


def common(one: Repos, other: Repos) -> Repos:
    """Return the repositories that are in both sets, where None stands for all repositories."""
    if one is None:
        return other
    return one if other is None else one & other


@dataclass(frozen=True)
class Grant:
    """The rights of a person or a token. A CI token has no role, only a repository to upload to."""

    actor: str
    role: Role | None = None
    """The highest role that they have anywhere."""
    upload_repo_id: int | None = None
    reads: Repos = None
    maintains: Repos = None
    """The repositories that they may change. It applies only with the maintainer role."""

    def allows(self, needed: Role) -> bool:
        """Return whether they have this role in any repository. See also `allows_in`."""
        return self.role is not None and self.role.covers(needed)

    def repos(self, needed: Role) -> Repos:
        """Return the repositories in which they have this role."""
        if not self.allows(needed):
            return frozenset()
        return self.reads if needed == Role.VIEWER else common(self.reads, self.maintains)

    def allows_in(self, needed: Role, repo_id: int | None) -> bool:
        """Return whether they have this role in one repository or, given None, in all of them."""
        repos = self.repos(needed)
        return repos is None or repo_id in repos

    def within(self, owner: "Grant") -> "Grant":
        """Return a token's grant, cut down to what its owner may do."""
        role = self.role if self.role is None or owner.allows(self.role) else owner.role
        may_upload = owner.allows_in(Role.MAINTAINER, self.upload_repo_id)
        return Grant(
            self.actor,
            role,
            self.upload_repo_id if may_upload else None,
            common(self.reads, owner.reads),
            common(self.maintains, owner.maintains),
        )


def grant_for(
    actor: str,
    role: Role,
    is_restricted: Mapping[int, bool],
    from_teams: Iterable[tuple[int, Role]] = (),
    limited_to: Collection[int] | None = None,
) -> Grant:
    """Compute a person's grant from their own role, their teams and their repository limit.

    A person has their own role in the open repositories, and each team's role in that team's
    repositories. With `limited_to`, they have their own role in those instead of in the open ones.
    `is_restricted` must list every repository.
    """
    open_ids = [id for id, restricted in is_restricted.items() if not restricted]
    own_ids = open_ids if limited_to is None else limited_to
    roles = [(id, role) for id in own_ids] + list(from_teams)

    def having(needed: Role) -> Repos:
        ids = frozenset(id for id, held in roles if held.covers(needed))
        has_all = ids >= is_restricted.keys() and bool(ids or role.covers(needed))
        return None if has_all and limited_to is None else ids

    highest = max([role, *(held for _, held in roles)], key=list(Role).index)
    return Grant(actor, highest, reads=having(Role.VIEWER), maintains=having(Role.MAINTAINER))


def grant_of(user: object) -> Grant:
    """Return the grant of a request's user or token. An anonymous user may do nothing."""
    return getattr(user, "grant", Grant(actor=""))
