"""A project on the stand-in for GitLab. The bot is a project's access token."""

from tests.bot.hosts.base import HOOK_SECRET, Said, Status
from tests.bot.hosts.stand_in import StandInHost

_STATES = {"success": "passed", "running": "pending"}
_ACTIONS = {"opened": "open", "pushed": "update", "ready": "update", "closed": "close"}


class GitLabHost(StandInHost):
    def _notes(self, number):
        with self.fake.lock:
            notes = [note for thread in self.fake.threads(number) for note in thread["notes"]]
        return [
            Said(
                *(note["id"], note["author"]["username"], note["body"], at.get("new_path", "")),
                line=at.get("new_line"),
                resolved=bool(note.get("resolved")),
                commit=at.get("head_sha", ""),
            )
            for note in sorted(notes, key=lambda note: note["id"])
            for at in [note.get("position") or {}]
        ]

    def line_comments(self, number):
        return [note for note in self._notes(number) if note.path]

    def conversation(self, number):
        return [note for note in self._notes(number) if not note.path]

    def reviews(self, number):
        """One for each time that drafts were published together. They have no body."""
        return [Said(one["id"], one["by"], "") for one in self.fake.reviews[number]]

    def status(self, number):
        for one in reversed(self.fake.statuses):
            if (one["sha"], one["name"]) == (self.fake.find(number)["sha"], "ocr-web"):
                state = _STATES.get(one["state"], one["state"])
                return Status(state, one["description"], one.get("target_url", ""))
        return None

    def _payload(self, number, event, comment):
        about, request = {"project": {"path_with_namespace": self.project}}, self.fake.find(number)
        if comment:
            note = {"id": comment, "noteable_type": "MergeRequest", "action": "create"}
            about |= {"object_kind": "note", "object_attributes": note}
            return "Note Hook", about | {"merge_request": request}
        action = "merge" if request["state"] == "merged" else _ACTIONS[event]
        about |= {"object_kind": "merge_request", "object_attributes": request | {"action": action}}
        return "Merge Request Hook", about

    def _headers(self, name, id, body):
        return {"X-Gitlab-Event": name, "Idempotency-Key": id, "X-Gitlab-Token": HOOK_SECRET}
