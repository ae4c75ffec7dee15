"""Two people try moderation in a dry run, switch it on, and undo what it folded on GitHub."""

from playwright.sync_api import expect

from reviews.models import AuditEntry
from reviews.services.worker import work_until_idle
from tests.moderation.conftest import github_host, moderating  # noqa: F401
from tests.moderation.team import GEMINI, RULE


def test_from_a_dry_run_to_undoing_the_rule(page, colleague, moderating, github_host):  # noqa: F811
    team = moderating(github_host)
    first, second = team.post(by=GEMINI), team.post(by=GEMINI)
    team.sync()
    for one in page, colleague:
        one.goto("/moderation")
    mine, theirs = (one.get_by_role("form", name=GEMINI) for one in (page, colleague))
    mine.get_by_role("button", name="Dry run").dblclick()
    page.get_by_role("listitem").filter(has=mine).get_by_text("Include its earlier").click()
    expect(page.locator("#progress")).to_be_visible()
    work_until_idle()
    expect(page.locator("#conclusion")).to_contain_text("A dry run has listed 2 comments.")
    assert not team.marks(first)

    theirs.get_by_role("button", name="On", exact=True).click()
    colleague.get_by_role("button", name="Switch it anyway").click()
    expect(theirs.get_by_role("button", name="On", pressed=True)).to_be_visible()
    work_until_idle()
    assert team.is_folded(first) and team.is_folded(second)

    page.goto(team.finding(first).get_absolute_url())
    page.locator(".moderated", has_text=RULE).get_by_role("button", name="Undo").dblclick()
    expect(page.locator(".moderated")).to_contain_text("Undone by admin.")
    colleague.get_by_role("link", name="Undo the rule…").click()
    expect(colleague.get_by_text("1 comment will be unfolded")).to_be_visible()
    colleague.get_by_role("button", name="Undo the rule").click()
    expect(colleague.locator("#progress")).to_contain_text("2 comments are still to be unfolded")
    work_until_idle()
    expect(colleague.locator("#progress")).to_be_hidden()
    assert not team.marks(first) and not team.marks(second)
    assert AuditEntry.objects.filter(action="moderation.undo").count() == 1
