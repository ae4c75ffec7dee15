"""An installation that has a real record for every route, for the tests that visit them all."""

import re
from dataclasses import dataclass
from html import unescape
from urllib.parse import urlencode

from django.urls import URLResolver, get_resolver

from knowledge.models import Decision, Pattern, Pin
from knowledge.services.indexing import catch_up
from ocr_web.accounts import people
from ocr_web.accounts.models import Link, Token, User
from ocr_web.sign_on import choices, linking, login_links, turned_away
from ocr_web.sign_on.models import GroupRule, TurnedAway
from ocr_web.sign_on.records import Identity
from ocr_web.teams.changes import create_team
from reviews import models
from reviews.domain.access import Role
from reviews.domain.outcomes.verdicts import Outcome
from reviews.effects.rules import live_rules
from reviews.moderation.reach import live_version
from reviews.services.verdicts.manual import set_verdict
from tests.bot.page_rows import plant_bot
from tests.digests.scenes import subscribe
from tests.factories import make_finding, make_repo
from tests.moderation.rows import plant_moderation
from tests.operations.scenes import fill
from tests.pull_requests.rows import make_post, make_request

PARAMETER = re.compile(r"<(\w+)>")


def routes(patterns=None, start="/"):
    """Every route, with its parameters written as `<name>`."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        route = start + re.sub(r"<\w+:", "<", str(entry.pattern))
        yield from routes(entry.url_patterns, route) if isinstance(entry, URLResolver) else [route]


@dataclass
class Site:
    values: dict
    """What to put for each `<name>`, in a route or a query."""
    records: dict
    """What to put for a parameter that names another record in each route, by the word before."""

    def fill_in(self, template):
        def value_of(found):
            word_before = template[: found.start()].rstrip("/").rpartition("/")[2]
            return str(self.records.get(f"{word_before}/{found[0]}") or self.values[found[1]])

        return PARAMETER.sub(value_of, template)

    def paths(self):
        """A path for every route, except the one that answers unknown API paths."""
        return [self.fill_in(route) for route in routes() if "^" not in route]


def build_site(admin_client, git, hub, jira, provider, text):
    """`text` goes wherever a user or a reviewer could have written something."""
    _commit_config_files(git, text)
    git.sync()
    repo = fill(text=text)
    # `fill` stores a forge that has no server. An admin may press "Test connection".
    models.Connection.objects.filter(kind="github").delete()
    make_repo("sample-shop", is_sample=True)
    site = Site({"repo": repo.name, "number": 7, "kind": provider.kind}, {})
    _add_reviews(site, repo, text)
    _add_services(site, hub, jira, text)
    _add_accounts(site, admin_client.user, provider, text)
    catch_up()
    guide = admin_client.get("/guide?repo=shop&edit=1").text
    site.values["guide_entry"] = unescape(re.search(r'/guide/reword\?([^"]+)', guide)[1])
    return site


def _commit_config_files(git, text):
    policy = "schema: 1\nversion: 1\nnoise_filter: {deny_phrases: [docstring]}\n"
    git.commit("Start", {".coderabbit.yaml": "language: en-US\n", ".ocr/policy.yaml": policy})
    git.commit(text, {".coderabbit.yaml": "language: zh-CN\n", "AGENTS.md": text}, days=30)


def _add_reviews(site, repo, text):
    finding = repo.findings.exclude(source_id="").get()
    plant_bot(repo, text, run_key="r1")
    act = plant_moderation(finding, text)
    make_request(7, repo, title=text)
    rejected = _recurring(repo, "Add a docstring to this helper", Outcome.WONT_FIX, text)
    _recurring(repo, "The session token is written to the access log", Outcome.ACCEPTED, text)
    run, check = repo.runs.get(key="r1"), models.SpotCheck.objects.get()
    site.values |= {
        "finding_id": finding.pk,
        "recurring_finding": rejected[0].pk,
        "run_id": run.pk,
        "sha": repo.config_changes.latest("at").commit,
        "post": make_post(text, repo=repo).source_id,
        "rule": act.rule_id,
        "live_rule": live_rules(live_version(repo))[0].rule.id,
        "reviewer": urlencode({"": finding.reviewer})[1:],
    }
    site.records |= {"findings/<id>": finding.pk, "runs/<id>": run.pk}
    question = check.sample.first().number
    site.records |= {"<pk>/<number>": question, "answers/<number>": question}
    newest = {
        "acts": models.Act,
        "decisions": Decision,
        "errors": models.Incident,
        "experiments": models.Experiment,
        "files": models.Artifact,
        "incidents": models.Incident,
        "matches": models.Lead,
        "notes": Pin,
        "patterns": Pattern,
        "prompts": models.PromptDraft,
        "spot-checks": models.SpotCheck,
        "uploads": models.Artifact,
        "versions": models.PolicyVersion,
    }
    _add_newest(site, newest)


def _recurring(repo, message, outcome, reason):
    """The same finding in several pull requests, with the same verdict."""
    found = [make_finding(message, repo, pull_request=n, change=f"#{n}") for n in range(1, 5)]
    set_verdict(found, outcome, "alice", reason)
    return found


def _add_services(site, hub, jira, text):
    hub.install()
    forge = hub.connect(app_id="7", installation_id="55")
    forge.organisations.create(name="acme")
    failed = {"connection": jira.connect(), "state": "failed", "error": text}
    look_up = models.Delivery.objects.create(kind="error_read", subject="event 1", **failed)
    site.values["key"] = "SHOP-1"
    site.records |= {"connections/<pk>": forge.pk, "hooks/<pk>": forge.pk, "new/<kind>": "jira"}
    site.records["lookups/<pk>"] = look_up.pk


def _add_accounts(site, admin, provider, text):
    team = create_team("Payments")
    linking.link_for(admin, Identity(provider.id, "1", text))
    turned_away.remember(Identity(provider.id, "2", text))
    choices.add_rule(provider, "acme/payments", team)
    digest = subscribe(owner=admin)
    person = User.objects.exclude(pk=admin.pk).get()
    site.records |= {
        "digests/<pk>": digest.pk,
        "join/<secret>": people.invite_link(Role.VIEWER).rpartition("/")[2],
        "link/<secret>": login_links.issue(person).rpartition("/")[2],
        "logins/<pk>": admin.socialaccount_set.get().pk,
        "people/<pk>": person.pk,
        "teams/<pk>": team.pk,
        "unsubscribe/<secret>": digest.secret,
    }
    _add_newest(
        site, {"links": Link, "rules": GroupRule, "tokens": Token, "turned-away": TurnedAway}
    )


def _add_newest(site, models_by_word):
    for word, model in models_by_word.items():
        site.records[f"{word}/<pk>"] = model.objects.latest("pk").pk
