"""Past findings that a prompt can be drafted from, and a reviewer that obeys it."""

import re
from datetime import timedelta
from html import unescape

from reviews.services.worker import work_until_idle
from tests.factories import WHEN, make_finding
from tests.reports import issue, report

NIT, BUG = "The session may be missing here", "The total can overflow"
REASON = "The login middleware always creates the session."
RULE = "Never doubt that a session exists."


def refused(message=NIT, reason=REASON, pull=1, **fields):
    verdict = {"outcome": "false_positive", "basis": "manual", "reason": reason}
    at = WHEN + timedelta(hours=pull or 0)
    return make_finding(message, at=at, pull_request=pull, change=f"#{pull}", **verdict | fields)


def accepted(message=BUG, pull=1, **fields):
    return refused(message, "", pull, outcome="accepted", **fields)


def past_changes(git, count):
    """Pull requests from 1 up, each with an accepted bug on line 1 and a refused nit on line 9."""
    lines = "a{0}\nb\nc\nd\ne\nf\ng\nh\ni{0}\n"
    commits = [git.commit("Work", {"cart.py": lines.format(n)}) for n in range(count)]
    repo = git.sync()
    for pull, commit in enumerate(commits, 1):
        place = {"repo": repo, "pull": pull, "commit": commit, "path": "cart.py"}
        accepted(line_start=1, line_end=1, **place)
        refused(line_start=9, line_end=9, **place)
    return repo


def reviewing(asked):
    obeys = RULE in asked or REASON in asked
    return report(issue(BUG, line=1), *[issue(NIT, line=9)] * (not obeys))


def form_on(client, draft):
    page = client.get(draft.get_absolute_url()).text
    hidden = dict(re.findall(r'name="(revision|shown)" value="(\w*)"', page))
    return hidden | {"text": unescape(re.search(r"(?s)<textarea.*?>\n(.*?)</textarea>", page)[1])}


def press(client, draft, form=None, **fields):
    """Send the draft's form as it is now, or as it was. Gives the next page's text."""
    form = form or form_on(client, draft)
    page = client.post(draft.get_absolute_url(), form | fields, follow=True).text
    draft.refresh_from_db()
    return unescape(page)


def tried(client, draft):
    press(client, draft, **{"try": ""})
    press(client, draft, start=draft.experiment_id)
    work_until_idle()
    return unescape(client.get(draft.get_absolute_url()).text)
