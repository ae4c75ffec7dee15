"""Call GitLab."""

import re
from collections.abc import Collection, Iterator
from datetime import datetime
from functools import partial
from urllib.parse import quote

from reviews.forges.client import (
    Activity,
    CiArchive,
    Forge,
    Json,
    Project,
    is_named,
    newer_than,
    only,
    stamp,
    time_of,
)
from reviews.gateways.http import reads_answers

_REQUEST_KEYS = (
    *("iid", "state", "title", "description", "web_url", "source_branch", "sha"),
    *("merge_commit_sha", "squash_commit_sha", "merged_at", "updated_at"),
)


def root_of(project: str) -> str:
    return f"/projects/{quote(project, safe='')}"


def _trimmed(request: Json) -> Json:
    return only(request, *_REQUEST_KEYS) | {"author": only(request.get("author") or {}, "username")}


class GitLab(Forge):
    """The API client for GitLab."""

    def __init__(self, base_url: str, secret: str) -> None:
        headers = {"PRIVATE-TOKEN": secret} if secret else {}
        self.secret, self.web_url = secret, base_url.removesuffix("/api/v4")
        super().__init__("GitLab", f"{self.web_url}/api/v4", lambda: headers)

    @reads_answers
    def check(self, project: str = "") -> str:
        if project:
            return f"{self.call('GET', root_of(project))['path_with_namespace']} can be read."
        return f"Signed in as {self.call('GET', '/user')['username']}."

    @reads_answers
    def projects(self, owner: str = "") -> list[Project]:
        if owner:
            paths = "/groups/{}/projects", "/users/{}/projects"
            found = self.owned_by(owner, *paths, include_subgroups=True, with_shared=False)
        else:
            found = self.items("/projects", membership=True)
        return [
            self.project(
                p["path_with_namespace"],
                p.get("id"),
                archived=bool(p.get("archived")),
                fork=bool(p.get("forked_from_project")),
                private=p.get("visibility") != "public",
                empty=bool(p.get("empty_repo")),
            )
            for p in found
        ]

    @reads_answers
    def request(self, project: str, number: int) -> Json:
        return _trimmed(self.call("GET", f"{root_of(project)}/merge_requests/{number}"))

    @reads_answers
    def requests_since(self, project: str, since: datetime | None) -> Iterator[Activity]:
        order = {"state": "all", "order_by": "updated_at", "sort": "desc"}
        pages = self.pages(
            f"{root_of(project)}/merge_requests", updated_after=stamp(since), **order
        )
        for page, reached in newer_than(None, pages):
            commented = {item["iid"] for item in page if item.get("user_notes_count", 1)}
            yield Activity([*map(_trimmed, page)], {r["iid"] for r in page}, commented, reached)

    @reads_answers
    def threads(self, project: str, number: int, url: str, head: str = "") -> Json:
        path = f"{root_of(project)}/merge_requests/{number}"
        threads = []
        for thread in self.items(f"{path}/discussions"):
            if notes := [note for note in thread["notes"] if not note.get("system")]:
                # A lone note is not itself a finding, so a reaction to it is no verdict.
                if not thread.get("individual_note"):
                    notes[0]["award_emoji"] = self._awards(f"{path}/notes/{notes[0]['id']}")
                threads.append(thread)
        about = {"merge_request_iid": number, "web_url": url, "with_lone_notes": True}
        return about | {"discussions": threads}

    def _awards(self, note: str) -> list[Json]:
        return [
            {"name": award["name"], "user": only(award.get("user") or {}, "username")}
            for award in self.items_if_there(f"{note}/award_emoji")
        ]

    @reads_answers
    def archives(self, project: str, names: Collection[str], since: datetime) -> list[CiArchive]:
        # The route by ref sees only successful pipelines, and a review may well fail its job.
        found = []
        for page in self.pages(
            f"{root_of(project)}/jobs", "", **{"scope[]": ["success", "failed"]}
        ):
            fresh = [job for job in page if time_of(job, "created_at") >= since]
            for job in fresh:
                if is_named(job["name"], names) and job.get("artifacts_file"):
                    load = partial(self._archive, project, job)
                    found.append(
                        CiArchive(job["id"], job["name"], job["commit"]["id"], job["ref"], load)
                    )
            if not fresh:
                break
        return found

    @reads_answers
    def _archive(self, project: str, job: Json) -> tuple[bytes, int | None]:
        request = re.fullmatch(r"refs/merge-requests/(\d{1,9})/\w+", job["ref"])
        data = self.download(f"{root_of(project)}/jobs/{job['id']}/artifacts")
        return data, int(request[1]) if request else None

    @reads_answers
    def propose(self, project: str, branch: str, base: str, title: str, body: str) -> str:
        path, text = f"{root_of(project)}/merge_requests", {"title": title, "description": body}
        ends = {"source_branch": branch, "target_branch": base}
        if found := self.call("GET", path, None, state="opened", **ends):
            return str(self.call("PUT", f"{path}/{found[0]['iid']}", text)["web_url"])
        return str(self.call("POST", path, text | ends)["web_url"])
