import pytest

from knowledge.curating import editing
from knowledge.queries.guide import compose
from knowledge.queries.guide.parts import Guide, Item, Section
from tests.factories import make_repo
from tests.review.conftest import reviewers

__all__ = ["reviewers"]


class History:
    """Stands in for the producers, so that a test says exactly how the groups change.

    A group is written `title:findings`, with one character for each finding, and has the first as
    its key. Digits are findings in `pay`, and letters are in `web`.
    """

    def __init__(self, api):
        self.api, self.repo, self.groups = api, make_repo(), []

    def becomes(self, text):
        self.groups = [group.split(":") for group in text.split()]

    def unedited(self, area):
        is_here = {"": str.isalnum, "pay": str.isdigit, "web": str.isalpha}[area.folder]
        items = [
            Item(title, "/findings", text=f"Why {title}", key=ids[0], findings=ids)
            for title, findings in self.groups
            if (ids := list(filter(is_here, findings)))
        ]
        return Guide(area, [Section("flagged", "Asked for", items, most=3)] if items else [], [])

    def shown(self, folder=""):
        sections = compose.guide_for(self.repo, folder).sections
        return " ".join(item.title for section in sections for item in section.items)

    def send(self, action, key="", folder="", **more):
        wish = {"action": action, "section": "flagged", "key": key} | more
        address = f"/api/v1/guide/edits?repo=shop&path={folder}"
        return self.api.post(address, wish, content_type="application/json")

    def do(self, *args, **more):
        answer = self.send(*args, **more)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def edits(self, folder=""):
        return self.api.get(f"/api/v1/guide/edits?repo=shop&path={folder}").json()


@pytest.fixture
def history(api, monkeypatch):
    made = History(api)
    for module in compose, editing:
        monkeypatch.setattr(module, "unedited", made.unedited)
    made.becomes("A:12 B:34 C:56 D:78")
    return made
