from playwright.sync_api import expect

from reviews.models import AuditEntry, Novelty
from tests.review.conftest import experiment, reviewers  # noqa: F401


def test_two_people_judge_new_findings_in_place(transactional_db, experiment, page, colleague):  # noqa: F811
    id = experiment()["id"]
    experiment("start", id=id)
    last = Novelty.objects.last()
    for person in page, colleague:
        person.goto(f"/experiments/{id}")
    mine, theirs = (person.locator(f"#new-{last.pk}") for person in (page, colleague))

    mine.get_by_role("button", name="Accepted").dblclick()
    expect(page.locator("#messages")).to_contain_text("Marked cart.py:9")
    expect(page.locator("#messages")).to_be_in_viewport()
    expect(mine.get_by_role("button", name="Accepted")).to_be_focused()
    expect(mine).to_be_in_viewport()
    assert AuditEntry.objects.filter(action="experiment.verdict").count() == 1

    theirs.get_by_role("button", name="False positive").click()
    expect(colleague.locator("#messages")).to_contain_text("admin marked cart.py:9")
    colleague.get_by_role("button", name="Use my verdict").click()
    expect(theirs.locator(".badge").nth(1)).to_have_text("false positive", ignore_case=True)
    expect(theirs).to_be_in_viewport()
    colleague.get_by_role("button", name="Undo").click()
    expect(theirs.locator(".badge").nth(1)).to_have_text("accepted", ignore_case=True)

    page.reload()
    page.get_by_role("link", name="Editor").click()
    expect(page.get_by_label("Repository", exact=True)).to_have_value("shop")
