"""An edit is applied as the fields that changed, and nothing that was typed is dropped."""

import re

import pytest

from reviews.domain.errors import UserError
from reviews.domain.policy.schema import PATH
from reviews.formats.config import policy_file
from reviews.queries.policy.drafts import tuning_of
from reviews.queries.policy.versions import newest
from reviews.services.policy import drafts, versions
from tests.factories import make_repo
from tests.policy.editors import Editor, drafted, rules

pytestmark = pytest.mark.django_db

NITS, CAP = "filter-max_nits", "filter-max_comments_per_pr"


@pytest.fixture
def repo():
    versions.set_policy(repo := make_repo(), rules(max_nits=3), "bo")
    return repo


def saved(repo):
    return policy_file.parse(newest(repo).text)


def press_undo(client, html):
    return client.post(re.search(r'action="([^"]+)" data-undo', html)[1], follow=True)


@pytest.mark.parametrize(
    ("sheet", "row", "elsewhere"),
    [
        ("prompts", {"path-0-path": "api/**", "path-0-prompt": "Tenants"}, "prompts-persona"),
        (
            "prompts",
            {"category-0-category": "bug", "category-0-prompt": "Tenants"},
            "prompts-persona",
        ),
        ("modes", {"mode-0-name": "api", "mode-0-prompt": "Tenants"}, "d-default_mode"),
    ],
)
def test_a_new_row_survives_the_next_autosave(repo, admin_client, sheet, row, elsewhere):
    editor = Editor(admin_client, sheet)
    editor.autosave(row)
    editor.autosave({elsewhere: "quick"})
    text = drafts.open_draft(repo)[0]
    assert ("Tenants" in text, "quick" in text) == (True, True)


def test_rows_are_added_removed_brought_back_and_moved(repo, admin_client):
    editor = Editor(admin_client, "modes").send({"mode-0-name": "a"}, row="add mode-1")
    editor.send({"mode-1-name": "b", "mode-1-prompt": "Bee"}, row="up mode-1")
    assert list(drafted(repo).modes) == ["b", "a"]
    editor.send(row="remove mode-1")
    assert list(drafted(repo).modes) == ["a"]
    editor.send(row="restore mode-1")
    assert [(n, m.prompt) for n, m in drafted(repo).modes.items()] == [("b", "Bee"), ("a", "")]


def roll_back(repo, git):
    versions.roll_back(repo.policies.last(), "cy")


def change_the_base(repo, git):
    versions.set_policy(None, rules(min_severity="high"), "cy")


def edit_in_git(repo, git):
    text = newest(repo).text + "  min_severity: high\n"
    git.commit("Stricter", {".ocr/policy.yaml": text})
    git.sync()


def edit_the_draft(repo, git):
    drafts.add_to_draft(repo, {"noise_filter": {"min_severity": "high"}}, "cy")


@pytest.mark.parametrize("sheet", ["filter", "yaml"])
@pytest.mark.parametrize("meanwhile", [roll_back, change_the_base, edit_in_git, edit_the_draft])
def test_what_happened_while_the_editor_was_open_stays(git, admin_client, meanwhile, sheet):
    for policy in rules(max_nits=3, min_severity="high"), rules(max_nits=3):
        git.commit("Policy", {".ocr/policy.yaml": policy})
    editor = Editor(admin_client, sheet, (repo := git.sync()).name)
    meanwhile(repo, git)
    text = editor.fields.get("yaml-text", "").replace("max_nits: 3", "max_nits: 1")
    editor.send({NITS: "1", "yaml-text": text}, version="")
    assert (saved(repo).noise_filter.max_nits, saved(repo).noise_filter.min_severity) == (1, "high")


def test_a_script_that_names_only_the_revision_undoes_no_version(repo, admin_client):
    text, revision = drafts.open_draft(repo)
    versions.set_policy(repo, rules(max_nits=3, min_severity="high"), "cy")
    sent = {"revision": revision, "yaml-text": text.replace("max_nits: 3", "max_nits: 1")}
    admin_client.post("/policy?repo=shop&sheet=yaml", sent)
    kept = drafted(repo).noise_filter
    assert (kept.max_nits, kept.min_severity) == (1, "high")


@pytest.mark.parametrize(("side", "value"), [("ours", 71), ("theirs", 82)])
def test_a_clash_shows_both_values_and_a_choice(repo, admin_client, maintainer_client, side, value):
    editor = Editor(admin_client)
    Editor(maintainer_client).send({NITS: "82"})
    editor.send({NITS: "71", CAP: "5"}, go="modes")
    assert re.findall(r"<pre[^>]*>(\d+)</pre>", editor.html) == ["71", "82"]
    assert (editor.fields[NITS], drafted(repo).noise_filter.max_nits) == ("71", 82)
    editor.choose(side)
    kept = drafted(repo).noise_filter
    assert (kept.max_nits, kept.max_comments_per_pr, editor.fields[NITS]) == (value, 5, str(value))


def test_a_choice_does_not_overrule_a_value_that_was_not_shown(repo, admin_client):
    editor, other = Editor(admin_client), Editor(admin_client)
    other.send({NITS: "8"})
    editor.send({NITS: "7"})
    other.send({NITS: "9"})
    assert editor.choose("ours").clashes
    assert drafted(repo).noise_filter.max_nits == 9


def test_after_a_rollback_the_draft_that_is_back_tested_is_the_one_saved(repo, admin_client):
    versions.set_policy(repo, rules(max_nits=3, min_severity="high"), "bo")
    Editor(admin_client).send({CAP: "5"})
    versions.roll_back(repo.policies.last(), "cy")
    editor, shown = Editor(admin_client), drafted(repo).noise_filter
    assert editor.fields["filter-min_severity"] == ""
    editor.send(version="")
    assert saved(repo).noise_filter == shown


def test_no_version_is_made_of_a_policy_that_changed_since_its_back_test(repo, admin_client):
    editor = Editor(admin_client).send({CAP: "5"})
    versions.set_policy(None, rules(min_severity="high"), "cy")
    editor.send({"note": "Fewer"}, version="")
    assert saved(repo).noise_filter.max_comments_per_pr is None
    assert (editor.fields["filter-min_severity"], editor.fields["note"]) == ("high", "Fewer")
    editor.send(version="")
    assert (saved(repo).noise_filter.max_comments_per_pr, newest(repo).note) == (5, "Fewer")


@pytest.mark.parametrize(("side", "value"), [("ours", 1), ("theirs", 9)])
def test_a_draft_that_clashes_with_a_version_waits_for_a_choice(repo, admin_client, side, value):
    Editor(admin_client).send({NITS: "1"})
    versions.set_policy(repo, rules(max_nits=9), "cy")
    editor = Editor(admin_client).send({CAP: "5"}).send(version="")
    assert newest(repo).number == 2
    editor.choose(side).send(version="")
    assert (newest(repo).number, saved(repo).noise_filter.max_nits) == (3, value)


def test_a_field_with_a_mistake_keeps_its_text_and_the_others_are_saved(repo, admin_client):
    typed = {"filter-ignore_patterns": "(", NITS: "-1", CAP: "5", "mute-0-paths": "{a,b}"}
    editor = Editor(admin_client).send(typed, go="modes")
    assert typed.items() <= editor.fields.items()
    assert "missing )" in editor.html
    kept = drafted(repo).noise_filter
    assert (kept.max_comments_per_pr, kept.max_nits, kept.mute) == (5, 3, ())


def test_a_name_that_is_taken_replaces_no_mode(repo, admin_client):
    versions.set_policy(repo, "schema: 1\nmodes:\n  a: {prompt: A}\n  b: {prompt: B}\n", "bo")
    editor = Editor(admin_client, "modes").send({"mode-0-name": "b"})
    assert "This is used twice." in editor.html
    assert [mode.prompt for mode in drafted(repo).modes.values()] == ["A", "B"]


def test_invalid_yaml_is_kept_and_joins_later_changes_when_repaired(repo, admin_client):
    typist, other = Editor(admin_client, "yaml"), Editor(admin_client)
    typist.send({"yaml-text": (text := typist.fields["yaml-text"]) + "  deny_phrases: [a"})
    other.autosave({CAP: "5"})
    versions.set_policy(None, rules(min_severity="high"), "cy")
    again = Editor(admin_client)
    assert again.fields["yaml-text"].endswith("[a\n")
    again.send({"yaml-text": text + "  deny_phrases: [a]\n"})
    kept = drafted(repo).noise_filter
    assert (kept.deny_phrases, kept.max_comments_per_pr, kept.min_severity) == (("a",), 5, "high")


def test_two_people_keep_their_comments_in_the_yaml(repo, admin_client):
    one, two = Editor(admin_client, "yaml"), Editor(admin_client, "yaml")
    text = one.fields["yaml-text"]
    one.send({"yaml-text": text.replace("max_nits: 3", "max_nits: 2  # Agreed")})
    two.send({"yaml-text": "# Ask Bo first\n" + text})
    assert drafts.open_draft(repo)[0] == "# Ask Bo first\n" + text.replace("3", "2  # Agreed")


@pytest.mark.parametrize("field", [CAP, "filter-deny_phrases"])
def test_untouched_values_are_untouched(repo, admin_client, field):
    odd = {"deny_phrases": '[" nit ", "two\\nlines"]', "ignore_files": "./dist/**"}
    versions.set_policy(repo, rules(**odd, ignore_patterns='[" +$"]', min_severity="High"), "bo")
    editor = Editor(admin_client)
    editor.send({field: editor.fields[field] + "\n5" if editor.fields[field] else "5"})
    text = drafts.open_draft(repo)[0]
    assert drafted(repo).noise_filter.deny_phrases[:2] == (" nit ", "two\nlines")
    assert all(part in text for part in ("./dist/**", '" +$"', "High", "5"))


def test_an_emoji_that_is_escaped_as_in_json_is_kept(repo, admin_client):
    versions.set_policy(repo, rules(deny_phrases=r'["\ud83d\udc4d"]'), "bo")
    Editor(admin_client).send({CAP: "5"})
    assert drafted(repo).noise_filter.deny_phrases == ("\N{THUMBS UP SIGN}",)


def test_a_list_of_500_saves_and_a_longer_one_is_told_the_limit(repo, admin_client):
    mutes = ", ".join(f"{{rule: r{n}}}" for n in range(499))
    versions.set_policy(repo, rules(mute=f"[{mutes}]"), "bo")
    editor = Editor(admin_client).send({"mute-499-rule": "last"})
    assert len(drafted(repo).noise_filter.mute) == 500
    editor.send({"mute-500-rule": "more"})
    assert ("at most 500" in editor.html, editor.fields["mute-500-rule"]) == (True, "more")


def test_inherited_values_are_marked_and_an_own_one_can_be_reset(repo, admin_client):
    versions.set_policy(None, rules(max_nits=6, min_severity="high"), "bo")
    editor = Editor(admin_client)
    assert (editor.html.count(">Set here<"), "Base policy: 6" in editor.html) == (1, True)
    [reset] = {button["value"] for button in editor.buttons if button.get("name") == "reset"}
    assert editor.send(reset=reset).fields[NITS] == "6"
    editor.send(version="")
    versions.set_policy(None, rules(max_nits=7), "bo")
    assert saved(repo).noise_filter.max_nits == 7


def test_a_discarded_draft_can_be_brought_back(repo, admin_client):
    editor = Editor(admin_client).send({CAP: "5"})
    editor.send({NITS: "1"}, to="/policy/discard?repo=shop&sheet=filter")
    assert drafts.open_draft(repo)[0] == newest(repo).text
    Editor(admin_client).autosave({"filter-min_severity": "high"})
    press_undo(admin_client, editor.html)
    kept = drafted(repo).noise_filter
    assert (kept.max_comments_per_pr, kept.max_nits, kept.min_severity) == (5, 1, "high")


def test_a_colleagues_unseen_edit_is_not_discarded(repo, admin_client):
    editor = Editor(admin_client).send({CAP: "5"})
    edit_the_draft(repo, None)
    editor.send(to="/policy/discard?repo=shop&sheet=filter")
    assert drafted(repo).noise_filter.min_severity == editor.fields["filter-min_severity"] == "high"


def test_a_rollback_can_be_undone_and_later_changes_stay(repo, admin_client):
    versions.set_policy(repo, rules(max_nits=1), "bo")
    page = admin_client.post(f"/versions/{repo.policies.last().pk}/rollback", follow=True)
    versions.set_policy(repo, rules(max_nits=3, min_severity="high"), "cy")
    press_undo(admin_client, page.text)
    assert (saved(repo).noise_filter.max_nits, saved(repo).noise_filter.min_severity) == (1, "high")


def test_any_two_versions_can_be_compared(repo, admin_client):
    for nits in 4, 5:
        versions.set_policy(repo, rules(max_nits=nits), "bo")
    page = admin_client.get(newest(repo).get_absolute_url(), {"against": 1}).text
    assert ("-  max_nits: 3" in page, "+  max_nits: 5" in page) == (True, True)


def test_a_versions_page_leads_to_its_own_repositorys_editor(repo, admin_client):
    assert 'href="/policy?repo=shop"' in admin_client.get(newest(repo).get_absolute_url()).text


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("modes: {my mode: {}}", "use 1 to 64 letters"),
        ("modes: {a: {strength: hard}}", "give light, standard or deep"),
        ("noise_filter: {max_nits: few}", "give a whole number"),
        ("noise_filter: {max_nits: -1}", "give a number that is 0 or more"),
        ("noise_filter: {min_confidence: 80}", "give a number that is 1 or less"),
        ("noise_filter: {min_confidence: high}", "give a number"),
        ("noise_filter: {allow_praise: maybe}", "give true or false"),
        ("prompts: {persona: [a]}", "give text"),
        ("prompts: {paths: {path: a}}", "give a list"),
        ("decisions: [{id: a}]", "this is required"),
    ],
)
def test_a_mistake_is_explained_in_plain_words(text, said):
    with pytest.raises(UserError, match=said):
        policy_file.parse(f"schema: 1\n{text}")


@pytest.fixture
def disputed(git):
    """Version 2, saved here, has 1 nit. Version 3, from the repository, has 5."""
    git.commit("Policy", {PATH: rules(max_nits=3)})
    versions.set_policy(git.sync(), rules(max_nits=1), "bo")
    git.commit("More nits", {PATH: rules(max_nits=5)})
    return git.sync()


@pytest.mark.parametrize("number", [1, 3])
def test_undoing_a_rollback_reopens_the_conflict_that_it_ended(disputed, admin_client, number):
    address = f"/versions/{disputed.policies.get(number=number).pk}/rollback"
    page = admin_client.post(address, follow=True).text
    assert "ended the conflict" in page
    assert not tuning_of(disputed).conflict
    assert "the repository is not resolved yet" in press_undo(admin_client, page).text
    versions.resolve_conflict(disputed, True, "bo")
    assert saved(disputed).noise_filter.max_nits == 1
    press_undo(admin_client, page)
    assert not tuning_of(disputed).conflict


def test_the_editor_tells_of_a_conflict_before_anyone_tries_to_save(disputed, admin_client):
    assert "Changed both here and in the repository" in Editor(admin_client).html


def test_a_reset_can_be_undone_beside_a_colleagues_edit(repo, admin_client):
    versions.set_policy(None, rules(deny_phrases="[team]"), "bo")
    editor = Editor(admin_client).send({"filter-deny_phrases": "team\nonly typed here"})
    editor.send(reset='["noise_filter", "deny_phrases"]')
    assert drafted(repo).noise_filter.deny_phrases == ("team",)
    Editor(admin_client).send({NITS: "7"})
    [undo] = [button["value"] for button in editor.buttons if button.get("name") == "unreset"]
    editor.send(unreset=undo)
    now = drafted(repo).noise_filter
    assert (now.deny_phrases, now.max_nits) == (("team", "only typed here"), 7)


def test_undoing_a_reset_never_overwrites_a_newer_value(repo, admin_client):
    versions.set_policy(None, rules(max_nits=1), "bo")
    editor = Editor(admin_client).send(reset='["noise_filter", "max_nits"]')
    Editor(admin_client).send({NITS: "7"})
    [undo] = [button["value"] for button in editor.buttons if button.get("name") == "unreset"]
    assert "cannot be undone" in editor.send(unreset=undo).html
    assert drafted(repo).noise_filter.max_nits == 7


def test_an_inherited_mutes_words_outlast_an_edit_elsewhere_and_follow_the_base(repo, admin_client):
    mute = r'{phrase: "nit: ", like: "_Minor_\n\n**Add a docstring.**\n", override_keep: true}'
    versions.set_policy(None, rules(mute=f'[{mute}, {{phrase: "a\\nb"}}]'), "bo")
    inherited = drafted(repo).noise_filter.mute
    Editor(admin_client).send({CAP: "5"}, version="")
    assert (saved(repo).noise_filter.mute, len(inherited)) == (inherited, 2)
    versions.set_policy(None, rules(max_nits=7), "bo")
    assert saved(repo).noise_filter.mute == ()


def test_an_override_that_is_unticked_is_gone(repo, admin_client):
    versions.set_policy(repo, rules(mute="[{like: Add a docstring., override_keep: true}]"), "bo")
    editor = Editor(admin_client)
    del editor.fields["mute-0-override_keep"]
    editor.send()
    assert [*map(str, drafted(repo).noise_filter.mute)] == ['like "Add a docstring."']
