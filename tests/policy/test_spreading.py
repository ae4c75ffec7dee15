"""A new base reaches each repository in a job of its own, and nothing waits for those jobs."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from knowledge.models import Decision, Pattern
from knowledge.services import decisions, patterns
from reviews import tasks
from reviews.domain.errors import UserError
from reviews.domain.policy import schema
from reviews.formats.config import policy_file, yaml_text
from reviews.gateways.git import writing
from reviews.models import Job, Publication, Repository
from reviews.queries.policy.following import waiting
from reviews.queries.policy.versions import newest
from reviews.services import worker
from reviews.services.policy import change, drafts, publish, readback, spreading, versions
from reviews.web.tuning import publishing
from tests.factories import make_repo
from tests.policy.editors import Editor, drafted, rules
from tests.repos import GitRepo

pytestmark = pytest.mark.django_db

PATH = ".ocr/policy.yaml"


def base(text):
    return versions.set_policy(None, text, "bo", in_background=True)


def followers(*names, text="schema: 1\nnoise_filter: {max_nits: 1}"):
    return [versions.set_policy(make_repo(name), text, "cy").repo for name in names]


def saved(repo):
    return policy_file.parse(newest(repo).text).noise_filter


def test_saving_the_base_takes_the_same_queries_for_any_number_of_repositories(admin_client):
    base(rules(min_line_count=1))
    counts = []
    for size, names in enumerate(["a", "bcdef"], 2):
        followers(*names)
        editor = Editor(admin_client, repo="").send({"filter-min_line_count": str(size)})
        with CaptureQueriesContext(connection) as queries:
            admin_client.post(editor.action, editor.fields | {"version": ""}, follow=True)
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert Job.objects.filter(kind=Job.Kind.FOLLOW, lane=Job.Lane.BULK).count() == 6


def test_the_page_counts_who_follows_and_says_who_cannot(admin_client):
    base("schema: 1\nmodes: {night: {}}")
    first, _ = followers("a", "b")
    followers("c", text="schema: 1\ndefault_mode: night")
    make_repo("bare")
    version = base(rules(min_line_count=4))
    assert "1 of 4 repositories follow it" in admin_client.get("/tuning").text
    spreading.reach(first)
    for address in "/tuning", version.get_absolute_url():
        page = admin_client.get(address).text
        assert "2 of 4 repositories follow it" in page
        assert "every 2s" in page
    worker.work_until_idle()
    page = admin_client.get("/tuning").text
    assert "3 of 4 repositories follow it" in page
    assert "there is no mode" in page
    assert "every 2s" not in page


def test_a_job_that_failed_is_named(admin_client, monkeypatch):
    def refuse(repo, progress):
        raise UserError("The disk is full.")

    followers("a")
    base(rules(min_line_count=4))
    monkeypatch.setitem(worker.WORK, Job.Kind.FOLLOW, refuse)
    worker.work_until_idle()
    assert "a: The disk is full." in admin_client.get("/tuning").text


def test_the_scheduler_finishes_what_a_killed_command_began(monkeypatch):
    repos, reach = followers("a", "b"), spreading.reach

    def dying(repo):
        reach(repo)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(spreading, "reach", dying)
        versions.set_policy(None, rules(min_line_count=4), "bo")
    assert list(waiting()) == repos[1:]
    tasks.tick()
    worker.work_until_idle()
    assert [saved(repo).min_line_count for repo in repos] == [4, 4]
    assert not waiting()


def test_a_repository_that_lagged_gets_the_same_versions_as_one_that_did_not():
    pattern = "schema: 1\npatterns:\n  - {id: p, regex: %s, severity: %s}\n"
    base(pattern % ("old", "low"))
    prompt, late = followers("prompt", "late", text=pattern % ("old", "high"))
    for text in pattern % ("new", "low"), "schema: 1\n", rules(max_nits=2):
        base(text)
        spreading.reach(prompt)
    worker.work_until_idle()
    one, two = (list(r.policies.values_list("text", "note", "own", "base")) for r in (prompt, late))
    assert one == two
    assert policy_file.parse(newest(late).text).patterns[0].regex == "new"


def test_the_api_answers_with_the_new_base_before_the_job_has_run(api):
    [repo] = followers("shop")
    api.post("/api/v1/policy/versions", {"text": rules(min_line_count=4)}, "application/json")
    assert list(waiting()) == [repo]
    listed = api.get("/api/v1/policy/versions?repo=shop").json()["results"]
    assert policy_file.parse(listed[0]["text"]).noise_filter.min_line_count == 4


def test_a_change_made_while_another_is_worked_out_is_kept():
    [repo], attempts = followers("shop"), []

    def work(mine):
        drafts.add_part(mine, {"noise_filter": {"deny_phrases": ["mine"]}}, "bo")
        if not attempts:
            drafts.add_to_draft(repo, {"noise_filter": {"deny_phrases": ["theirs"]}}, "cy")
        elif len(attempts) == 1:
            base(rules(min_line_count=4))
        attempts.append(mine)

    change.changing(repo, work)
    assert drafted(repo).noise_filter.deny_phrases == ("theirs", "mine")
    assert (saved(repo).min_line_count, len(attempts)) == (4, 3)


def test_a_publication_names_the_version_that_it_pushed(git, monkeypatch):
    git.commit("Start", {"a.py": "a\n"})
    versions.set_policy(repo := git.sync(), rules(max_nits=1), "bo")
    plan = publish.plan

    def overtaken(*given):
        versions.set_policy(None, rules(min_line_count=4), "bo")
        return plan(*given)

    monkeypatch.setattr(publish, "plan", overtaken)
    publish.request(repo, "bo")
    publish.publish_pending(repo)
    assert "version: 1" in git.git("show", f"ocr-web/policy:{PATH}")
    assert Publication.objects.get().version.number == 1


def test_no_yaml_or_git_is_read_inside_a_transaction(git, admin_client, monkeypatch):
    outside, depths = len(connection.atomic_blocks), []

    def watch(module, name):
        real = getattr(module, name)

        def watched(*given, **named):
            depths.append((name, len(connection.atomic_blocks) - outside))
            return real(*given, **named)

        monkeypatch.setattr(module, name, watched)

    git.commit("Start", {PATH: rules(max_nits=3)})
    repo = git.sync()
    for place in (policy_file, "parse"), (yaml_text, "rewrite"), (writing, "run"):
        watch(*place)
    watch(readback.log, "touching")
    base(rules(min_line_count=4))
    Editor(admin_client).send({"filter-max_nits": "5"}).send(version="")
    git.commit("Edit", {PATH: rules(max_nits=7)})
    git.sync()
    admin_client.post("/publish/resolve?repo=shop", {"ours": ""})
    versions.undo_version(versions.roll_back(repo.policies.last(), "bo"), "bo")
    pattern = patterns.save(Pattern(), schema.Pattern(id="p", regex="old"), "bo")
    decision = decisions.save(Decision(repo=repo, title="Old", kind="settled"), "bo")
    patterns.send_to_policy([pattern], repo, "bo")
    decisions.send_to_policy(decision, "bo")
    admin_client.post(pattern.get_absolute_url(), {"id": "p", "regex": "newer", "save": ""})
    admin_client.post(reverse("decision-edit", args=[decision.pk]), {"title": "New"})
    assert drafted(repo).patterns[0].regex == "newer"
    assert "New" in drafted(repo).decisions[0].text
    patterns.import_text(patterns.export_text().replace("newer", "newest"), "bo")
    assert drafted(repo).patterns[0].regex == "newest"
    patterns.remove(Pattern.objects.get(), "bo")
    decisions.remove(Decision.objects.get(), "bo")
    assert (drafted(repo).patterns, drafted(repo).decisions) == ((), ())
    publish.request(repo, "bo")
    worker.work_until_idle()
    publish.publish_pending(repo)
    assert set(depths) == {(name, 0) for name in ("parse", "rewrite", "run", "touching")}


def test_publishing_to_many_shows_a_few_at_a_time(admin_client, tmp_path, monkeypatch):
    monkeypatch.setattr(publishing, "PREVIEWS_AT_ONCE", 2)
    base(rules(max_nits=1))
    for name in "abc":
        (git := GitRepo(tmp_path / name)).commit("Start", {"a.py": "a\n"})
        Repository.objects.create(name=name, source=str(git.path))
    first, second = (admin_client.get(f"/publish?all=1{more}") for more in ("", "&after=b"))
    assert "1 more repository" in first.text
    shown = {f"shown-{row['at'].repo.pk}": row["plan"].digest for row in first.context["rows"]}
    assert [row["at"].repo.name for row in second.context["rows"]] == ["c"]
    page = admin_client.post("/publish?all=1", shown, follow=True).text
    assert "1 of the 3 repositories were left out" in page
    assert "2 of the 3 repositories are left" in page
    assert Job.objects.filter(kind=Job.Kind.PUBLISH, lane=Job.Lane.BULK).count() == 2
