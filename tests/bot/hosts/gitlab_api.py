"""The stand-in for GitLab, with the routes that the bot writes through."""

import re
from collections import defaultdict

from tests.bot.hosts.base import READER, WRITERS
from tests.bot.hosts.stand_in import NO_CONTENT, Writable
from tests.forges.fake_gitlab import NOT_FOUND, FakeGitLab
from tests.loopback import Reply

PROJECT_ID, FORK_ID = 7, 8
_ACTIONS = (
    "approve|assign|assign_reviewer|award|cc|close|draft|label|lock|merge|milestone|react|ready"
    "|rebase|relabel|reopen|request_review|shrug|spend|submit_review|subscribe|tableflip"
    "|target_branch|title|todo|unapprove|unassign|unlabel|unlock"
)
# A quick action is a line of its own, outside code blocks.
_QUICK_ACTION = re.compile(rf"^```[\s\S]+?\n```$|^(/(?:{_ACTIONS})(?: .*)?)$\n?", re.M | re.I)


def bad_request(message):
    return Reply({"message": message}, 400)


class WritableGitLab(Writable, FakeGitLab):
    login, git_user, refs = f"project_{PROJECT_ID}_bot_4f1c", "oauth2", "refs/merge-requests/"

    def __init__(self, folder):
        super().__init__(folder)
        self.drafts, self.versions, self.reviews = (defaultdict(list) for _ in range(3))
        self.issues, self.pipelines, self.statuses = [], [], []
        self.levels = dict.fromkeys((*WRITERS, self.login), 30) | {READER: 20}
        one = rf"{self.root}/merge_requests/(\d+)"
        self.own |= {
            "GET /api/v4/user": {"username": self.login, "bot": True},
            "GET /api/v4/users": self.list_users,
            f"GET {self.root}": {"id": PROJECT_ID, "path_with_namespace": self.project},
            rf"GET {self.root}/members/all/(\d+)": self.member,
            rf"GET {self.root}/issues/(\d+)": self.issue,
            rf"GET {self.root}/repository/commits/(\w+)": self.commit,
            rf"POST {self.root}/statuses/(\w+)": self.create_status,
            f"GET {one}/versions": lambda r, n: self.paged(r, self.versions[int(n)]),
            f"GET {one}/pipelines": self.list_pipelines,
            # This list comes whole.
            f"GET {one}/draft_notes": lambda r, n: self.drafts[int(n)],
            f"POST {one}/draft_notes": self.create_draft,
            rf"DELETE {one}/draft_notes/(\d+)": self.delete_draft,
            rf"PUT {one}/draft_notes/(\d+)/publish": self.publish,
            f"POST {one}/draft_notes/bulk_publish": self.publish,
            f"POST {one}/notes": self.create_note,
            rf"(PUT|DELETE) {one}/notes/(\d+)": self.change_note,
            rf"GET {one}/discussions/(\w+)": self.thread,
            rf"PUT {one}/discussions/(\w+)": self.resolve_thread,
        }

    def list_users(self, request):
        users = [{"id": id, "username": name} for id, name in enumerate(self.levels)]
        wanted = request.query.get("username", "").lower()
        return [user for user in users if wanted in ("", user["username"])]

    def member(self, request, id):
        level = list(self.levels.values())[int(id)]
        return {"state": "active", "access_level": level} if level else NOT_FOUND

    def issue(self, request, number):
        return next((one for one in self.issues if one["iid"] == int(number)), NOT_FOUND)

    def commit(self, request, sha):
        return {"id": sha, "parent_ids": self.repo.git("rev-parse", f"{sha}^@").split()}

    def create_draft(self, request, number):
        given = request.json
        needed = {"base_sha", "start_sha", "head_sha", "position_type"}
        if "note" not in given or ("position" in given and needed - given["position"].keys()):
            return Reply({"error": "note or position is missing"}, 400)
        # Its line is checked only when it is published.
        self.drafts[int(number)].append(draft := {"id": next(self.ids)} | given)
        return Reply(draft, 201)

    def _take_drafts(self, number, id):
        taken = [one for one in self.drafts[number] if id in (None, str(one["id"]))]
        self.drafts[number] = [one for one in self.drafts[number] if one not in taken]
        return taken

    def delete_draft(self, request, number, id):
        return NO_CONTENT if self._take_drafts(int(number), id) else NOT_FOUND

    def publish(self, request, number, id=None):
        drafts = self._take_drafts(number := int(number), id)
        if drafts and not id:
            self.reviews[number].append({"id": next(self.ids), "by": self.login})
        for draft in drafts:
            position = draft.get("position")
            if not position or self._is_in_diff(number, position):
                kind = "DiffNote" if position else "DiscussionNote"
                more = {"type": kind, "position": position, "resolvable": True, "resolved": False}
                note = self._note(number, self._acted_on(draft["note"]), self.login, **more)
                self._start(note, is_lone=False)
        return NOT_FOUND if id and not drafts else NO_CONTENT

    def _is_in_diff(self, number, position):
        ends = "base", "start", "head"
        known = [[one[f"{end}_commit_sha"] for end in ends] for one in self.versions[number]]
        if [position[f"{end}_sha"] for end in ends] not in known:
            return False
        file = self.diff(position["base_sha"], position["head_sha"]).get(position["new_path"])
        if not file or file.source_file not in ("/dev/null", f"a/{position['old_path']}"):
            return False
        wanted = position.get("old_line"), position.get("new_line")
        lines = ((line.source_line_no, line.target_line_no) for hunk in file for line in hunk)
        return any(wanted) and wanted in lines

    def _acted_on(self, text):
        """The note as it is stored, once its quick actions have been run."""
        self.quick_actions += filter(None, _QUICK_ACTION.findall(text))
        return _QUICK_ACTION.sub(lambda found: "" if found[1] else found[0], text).rstrip()

    def create_note(self, request, number):
        if not (text := self._acted_on(request.json["body"])):
            return Reply({"commands_changes": {}}, 202)
        return Reply(self._found(self.say(int(number), text, self.login))[1], 201)

    def change_note(self, request, method, number, id):
        notes = {note["id"]: note for one in self.threads(int(number)) for note in one["notes"]}
        if not (note := notes.get(int(id))):
            return NOT_FOUND
        if note["author"]["username"] != self.login:
            return Reply({"message": "403 Forbidden"}, 403)
        if method == "DELETE":
            self.delete(note["id"])
            return NO_CONTENT
        self.edit(note["id"], self._acted_on(request.json["body"]))
        return note

    def thread(self, request, number, id):
        return next((one for one in self.threads(int(number)) if one["id"] == id), NOT_FOUND)

    def resolve_thread(self, request, number, id):
        if self.levels[self.login] < 30:
            return Reply({"message": "403 Forbidden"}, 403)
        if (thread := self.thread(request, number, id)) is NOT_FOUND or thread["individual_note"]:
            return NOT_FOUND
        first = thread["notes"][0]["id"]
        self.resolve(first, self.login) if request.json["resolved"] else self.reopen(first)
        return thread

    def list_pipelines(self, request, number):
        branch = self.find(number)["source_branch"]
        refs = branch, f"{self.refs}{number}/head", f"{self.refs}{number}/merge"
        return self.paged(request, [one for one in self.pipelines[::-1] if one["ref"] in refs])

    def create_status(self, request, sha):
        given = request.json
        wanted = {"sha": sha, "project_id": PROJECT_ID, "ref": given.get("ref")}
        wanted = {k: v for k, v in (wanted | {"id": given.get("pipeline_id")}).items() if v}
        fitting = [one for one in self.pipelines if wanted.items() <= one.items()]
        if "id" in wanted and not fitting:
            return NOT_FOUND
        if max(len(given.get(key, "")) for key in ("description", "target_url")) > 255:
            return bad_request("is too long (maximum is 255 characters)")
        id = fitting[-1]["id"] if fitting else self.add_pipeline(sha, given["ref"], "external")
        states = [s["state"] for s in self.statuses if s["pipeline_id"] == id]
        if states[-1:] == [given["state"]] and given["state"] in ("pending", "running"):
            return bad_request(f"Cannot transition status via :run from :{given['state']}")
        self.statuses.append(status := given | {"sha": sha, "pipeline_id": id})
        return Reply(status, 201)

    # What people do on it.

    def resolve(self, id, by="alice"):
        for note in self._found(id)[0]["notes"]:
            note |= (
                {} if note.get("resolved") else {"resolved": True, "resolved_by": {"username": by}}
            )

    def reopen(self, id):
        for note in self._found(id)[0]["notes"]:
            note |= {"resolved": False, "resolved_by": None}

    def threads(self, number):
        return [one for one in self.discussions if one["notes"][0]["noteable_iid"] == number]

    def add_pipeline(self, sha, ref, source="push", project_id=PROJECT_ID):
        about = {"sha": sha, "ref": ref, "source": source, "project_id": project_id}
        self.pipelines.append({"id": (id := next(self.ids))} | about)
        return id

    def add_request(self, branch, title, description, by, draft, fork):
        about = {"description": description or None, "author": {"username": by}, "draft": draft}
        about |= {"source_branch": branch, "source_project_id": FORK_ID if fork else PROJECT_ID}
        about |= {"target_branch": "main", "target_project_id": PROJECT_ID}
        about["web_url"] = f"{self.url}/{self.project}/-/merge_requests/"
        number = self.open(f"Draft: {title}" if draft else title)
        self.find(number).update(about, web_url=f"{about['web_url']}{number}")
        return number

    def add_issue(self, title, body, confidential=False):
        about = {"title": title, "description": body or None, "confidential": confidential}
        self.issues.append({"iid": len(self.issues) + 1} | about)
        return len(self.issues)

    def update(self, number, **fields):
        (request := self.find(number)).update(fields, updated_at=self.tick())
        if not request["draft"]:
            request["title"] = request["title"].removeprefix("Draft: ")

    def move(self, number, commit):
        start, base = (
            self.repo.git("rev-parse", "main"),
            self.repo.git("merge-base", "main", commit),
        )
        ends = {"base": base, "start": start, "head": commit}
        version = {f"{end}_commit_sha": sha for end, sha in ends.items()}
        self.versions[number].insert(0, {"id": next(self.ids)} | version)
        before = self.find(number)["sha"]
        threads = (thread["notes"] for thread in self.threads(number))
        notes = [note for listed in threads for note in listed if note.get("position")]
        files = self.diff(before, commit, context=0) if notes else {}
        for note in notes:
            at = note["position"]
            line = _moved(files.get(at["new_path"], ()), at["new_line"])
            # A thread that is not outdated follows the push.
            if line and at["head_sha"] == before:
                note["position"] = (
                    at | {f"{e}_sha": s for e, s in ends.items()} | {"new_line": line}
                )
        self.update(number, sha=commit)

    def end(self, number, merge_commit=None):
        merged = {"state": "merged", "merged_at": self.tick(), "squash_commit_sha": merge_commit}
        self.update(number, **(merged if merge_commit else {"state": "closed"}))

    def answer(self, number, to, body, by):
        self._found(to)[0]["individual_note"] = False
        return super().answer(number, to, body, by)


def _moved(hunks, line):
    """None if the line itself was changed."""
    shift = 0
    for hunk in hunks:
        if hunk.source_start <= line < hunk.source_start + hunk.source_length:
            return None
        shift += hunk.target_length - hunk.source_length if hunk.source_start < line else 0
    return line + shift
