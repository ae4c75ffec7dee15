from playwright.sync_api import expect

from knowledge.models import Pattern
from reviews.queries.policy.versions import newest
from tests.factories import make_finding, make_repo
from tests.knowledge.pages import draft
from tests.threads import comment, reply, thread


def test_from_a_search_to_a_decision_in_the_policy(page):
    warning = comment(1, "Auth session storage is lost on a restart.", path="auth/store.py")
    thread(warning, reply(2, "This is intentional, sessions are short-lived."))
    page.goto("/")
    page.get_by_role("searchbox").fill("auth sess")
    expect(page.locator("#live-results")).to_contain_text("lost on a restart")
    page.keyboard.press("Enter")
    expect(page.locator(".reason")).to_contain_text("sessions are short-lived")
    page.locator(".row-title").click()
    page.get_by_role("button", name="Record as a decision").click()
    page.get_by_role("button", name="Send to the policy").click()
    expect(page.locator("#proof")).to_contain_text("do not raise again")
    page.get_by_role("button", name="Save as a version").click()
    expect(page.get_by_text("Saved as version 1.")).to_be_visible()
    assert "sessions are short-lived" in newest(make_repo()).text
    page.goto("/guide?repo=shop&path=auth")
    expect(page.locator("main")).to_contain_text("Settled decisions")


def test_from_a_group_to_a_pattern(page):
    for n in range(3):
        make_finding("Calling eval on request input runs code", code=f"eval(a{n})", change=str(n))
    make_finding("Something else", code="pickle.loads(x)")
    page.goto("/recurring")
    page.get_by_role("button", name="Make a pattern").click()
    box = page.get_by_label("Regular expression")
    expect(box).to_have_value(r"\beval\(")
    box.fill("(")
    expect(page.locator("#trial")).to_contain_text("missing )")
    box.fill(r"eval\(|pickle")
    expect(page.locator("#trial .badge").first).to_have_text("4")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Send to the policy").click()
    expect(page.get_by_text("Added to the draft.")).to_be_visible()
    assert Pattern.objects.get().examples.count() == 3


def test_an_accepted_finding_is_recorded_once_and_its_draft_follows_two_editors(page, colleague):
    finding = make_finding("The id reaches the SQL unescaped", outcome="accepted", basis="manual")
    for person in page, colleague:
        person.goto(finding.get_absolute_url())
    page.get_by_role("button", name="Record as a decision").dblclick()
    expect(page.locator("main")).to_contain_text("should look for this")
    colleague.get_by_role("button", name="Record as a decision").click()
    expect(colleague.get_by_text("already recorded")).to_be_visible()
    page.get_by_role("button", name="Send to the policy").click()
    expect(page.locator("#proof")).to_contain_text("Look for these problems")
    page.go_back()
    for person, label, text in (page, "Title", "Bind values"), (colleague, "Reason", "Injection"):
        person.get_by_role("link", name="Edit", exact=True).click()
        person.get_by_label(label).clear()
        person.get_by_label(label).press_sequentially(text, delay=40)
    for person in page, colleague:
        person.get_by_role("button", name="Save").click()
        expect(person.get_by_role("link", name="in the draft")).to_be_visible()
    assert [e.text for e in draft(finding.repo).decisions] == ["Look for: Bind values\nInjection"]
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("The draft of shop loses the entry too.")).to_be_visible()
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No decisions yet")).to_be_visible()
    assert draft(finding.repo).decisions == ()


def test_a_changed_regex_goes_to_the_policy_in_view(page):
    repo = make_repo()
    page.goto("/patterns/new?repo=shop")
    page.get_by_label("ID", exact=True).press_sequentially("no-eval", delay=40)
    page.get_by_label("Regular expression").press_sequentially("eval", delay=40)
    page.get_by_role("button", name="Save").dblclick()
    expect(page.get_by_role("heading", name="no-eval")).to_be_visible()
    page.get_by_label("Regular expression").press("End")
    page.get_by_label("Regular expression").press_sequentially("|exec", delay=40)
    page.get_by_role("button", name="Send to the policy").click()
    expect(page.get_by_text("Added to the draft.")).to_be_visible()
    assert [p.regex for p in draft(repo).patterns] == [Pattern.objects.get().regex] == ["eval|exec"]
    assert draft(None).patterns == ()
