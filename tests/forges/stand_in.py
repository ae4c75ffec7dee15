"""What the stand-ins for GitHub and GitLab share."""

import time
from datetime import UTC, datetime, timedelta
from itertools import count
from urllib.parse import urlencode

from tests.loopback import Loopback, Reply


def by_time(items, newest_first=False, key="updated_at"):
    return sorted(items, key=lambda item: datetime.fromisoformat(item[key]), reverse=newest_first)


def since(items, time):
    start = time and datetime.fromisoformat(time)
    return [i for i in items if not start or datetime.fromisoformat(i["updated_at"]) >= start]


class StandIn(Loopback):
    """`own` has the service's routes. A test may put others before them in `routes`."""

    project, token = "acme/shop", "good"
    # The services allow 100. With 2, nearly every list in a test has several pages.
    largest_page = 2
    usual_page = 30

    def __init__(self):
        super().__init__()
        self.own, self.ids = {}, count(1001)
        self.now = datetime.now(UTC).replace(microsecond=0) - timedelta(days=1)
        self.calls_left, self.reset = {}, 0

    def tick(self):
        self.now += timedelta(seconds=1)
        return f"{self.now:%Y-%m-%dT%H:%M:%SZ}"

    def settle(self):
        """All that happens here is a day old already."""

    def limit(self, calls, seconds=900, resource="core"):
        """Allow only so many more calls."""
        self.calls_left[resource], self.reset = calls, int(time.time()) + seconds

    def is_spent(self, resource="core"):
        if resource in self.calls_left:
            self.calls_left[resource] -= 1
        return self.calls_left.get(resource, 0) < 0

    def unscripted(self, request):
        return self.routed(request, self.own) or super().unscripted(request)

    def paged(self, request, items, key=""):
        size = min(int(request.query.get("per_page", self.usual_page)), self.largest_page)
        page, last = int(request.query.get("page", 1)), max(1, -(-len(items) // size))
        others = [pair for pair in request.pairs if pair[0] != "page"]
        near = {"prev": page - 1, "next": page + 1, "first": 1, "last": last}
        links = ", ".join(
            f'<{self.url}{request.path}?{urlencode([*others, ("page", number)])}>; rel="{name}"'
            for name, number in near.items()
            if 1 <= number <= last and number != page
        )
        shown = items[(page - 1) * size : page * size]
        body = {"total_count": len(items), key: shown} if key else shown
        return Reply(body, headers={"Link": links} if links else {})
