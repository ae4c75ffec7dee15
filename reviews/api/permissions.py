"""The API's role checks. Each also limits the view to the repositories where the role applies.

They also answer an unknown `?repo=` or `?team=` with 404, on every route.
"""

from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from reviews.api.lookups import repository_or_404
from reviews.domain.access import Role, grant_of
from reviews.scoping import current


class CanView(BasePermission):
    """Allows any person or token that can read. An upload token is refused."""

    role = Role.VIEWER
    message = "This token can only upload. To read, use a token with read access."

    def has_permission(self, request: Request, view: object) -> bool:
        grant, needed = grant_of(request.user), self.needed(request)
        if not grant.allows(needed):
            return False
        if needed != Role.VIEWER:
            current.go_on_as(grant, needed)
        # This refuses an unknown `?team=`.
        current.visible()
        # Only a caller who may read learns which repositories exist.
        for name in filter(None, request.query_params.getlist("repo")):
            repository_or_404(name)
        return True

    def needed(self, request: Request) -> Role:
        return self.role


class CanMaintain(CanView):
    """Allows maintainers and admins."""

    role = Role.MAINTAINER
    message = "This needs the maintainer role."


class MaintainersWrite(CanMaintain):
    """Allows viewers to read, and maintainers to write."""

    def needed(self, request: Request) -> Role:
        return Role.VIEWER if request.method in SAFE_METHODS else self.role
