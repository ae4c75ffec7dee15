"""Random histories of one policy, checked at each step against a model of plain dictionaries.

The model maps each setting and each deny phrase to its value, once for the base, once for the
repository's saved values and once for its draft. OCR_WEB_MODEL_SEEDS sets how many histories run.
A new base stays queued until a step runs its job, so the other steps also meet a lagging policy.
"""

import os
import random
from itertools import count

import pytest
from django.db import transaction

from reviews.formats.config import policy_file, yaml_text
from reviews.models import Tuning
from reviews.queries.policy.versions import find_version, newest
from reviews.services.policy import publish, spreading, versions
from reviews.web.tuning import editor as editor_page
from tests.policy.editors import Editor, drafted

SEEDS, STEPS = int(os.environ.get("OCR_WEB_MODEL_SEEDS", "2")), 30
PATH = ".ocr/policy.yaml"
NUMBERS = "max_nits", "min_line_count", "max_comments_per_pr"


def settings_of(rules):
    numbers = {key: getattr(rules, key) for key in NUMBERS}
    return present(numbers | dict.fromkeys(rules.deny_phrases, True))


def settings_in(text):
    return settings_of(policy_file.parse(text).noise_filter)


def present(values):
    return {key: value for key, value in values.items() if value}


def as_rules(values):
    numbers = {key: value for key, value in present(values).items() if key in NUMBERS}
    return numbers | {"deny_phrases": [key for key in present(values) if key not in NUMBERS]}


def with_change(text, key, value):
    data = policy_file.data_of(text) | {"noise_filter": as_rules(settings_in(text) | {key: value})}
    return policy_file.with_data(text, data)


class History:
    def __init__(self, seed, git, clients, back_tested):
        self.random, self.git, self.clients = random.Random(seed), git, clients
        self.numbers, self.back_tested = count(1), back_tested
        self.base, self.modes, self.saved, self.draft = {"max_nits": 1000}, ["a", "b"], {}, {}
        self.bases, self.versions, self.conflict = {}, {}, None
        # For each change in the draft, the saved value that it replaced.
        self.replaced = {}
        # Changes that the draft shares with a version, and may therefore forget.
        self.shared = set()
        git.commit("Start", {"cart.py": "a\n"})
        self.repo = git.sync()
        self.save_base()
        versions.set_policy(self.repo, "schema: 1\nmodes:\n  b: {prompt: Own}\n", "bo")
        self.publish()
        self.editors, self.seen_by = [None, None], [None, None]
        for who in 0, 1:
            self.reload(who)

    def a_change(self, values):
        """No value is used twice, so one that is lost cannot come back by chance."""
        phrases, roll = sorted(set(present(values)) - set(NUMBERS)), self.random.random()
        if roll < 0.6:
            return self.random.choice(NUMBERS), next(self.numbers)
        if roll < 0.8 and phrases:
            return self.random.choice(phrases), False
        return f"p{next(self.numbers)}", True

    def save_base(self):
        modes = {name: {"when": "always"} for name in self.modes}
        text = yaml_text.dump({"schema": 1, "noise_filter": as_rules(self.base), "modes": modes})
        version = versions.set_policy(None, text, "bo", in_background=True)
        self.bases[version.number] = self.base, self.modes

    def change_base(self):
        self.base = self.base | dict([self.a_change(self.base)])
        modes = self.modes + [f"m{next(self.numbers)}"] * (self.random.random() < 0.2)
        self.modes = self.random.sample(modes, len(modes))
        self.save_base()

    def roll_back_base(self):
        number = self.random.choice(list(self.bases))
        versions.roll_back(find_version(None, number), "bo", in_background=True)
        self.base, self.modes = self.bases[number]

    def roll_back(self):
        number = self.random.choice(list(self.versions))
        versions.roll_back(find_version(self.repo, number), "bo")
        self.saved = self.versions[number]

    def publish(self):
        publish.request(self.repo, "bo")
        publish.publish_pending(self.repo)
        self.git.git("merge", "--no-edit", "ocr-web/policy")
        self.git.sync()
        self.in_git = self.saved

    def edit_in_git(self):
        key, value = self.a_change(settings_in(text := (self.git.path / PATH).read_text()))
        self.git.commit("Edit", {PATH: with_change(text, key, value)})
        self.git.sync()
        is_conflict = key in NUMBERS and self.saved.get(key) != self.in_git.get(key)
        assert bool(Tuning.objects.get(repo=self.repo).conflict) == is_conflict
        self.in_git = self.in_git | {key: value}
        if is_conflict:
            self.conflict, self.saved = (self.saved, {key: value}), self.in_git
        else:
            self.saved = self.saved | {key: value}

    def resolve(self):
        keep_ours, (ours, theirs) = self.random.random() < 0.5, self.conflict
        versions.resolve_conflict(self.repo, keep_ours, "bo")
        self.conflict, self.saved = None, ours if keep_ours else ours | theirs

    def reload(self, who=None):
        who = self.random.randrange(2) if who is None else who
        self.editors[who] = Editor(self.clients[who], ("filter", "yaml")[who])
        self.seen_by[who] = self.back_tested[-1]

    def send(self, who, fields=None, **button):
        self.editors[who].send(fields, **button)
        self.seen_by[who] = self.back_tested[-1]

    def edit(self):
        """From a page that may be many steps old."""
        editor = self.editors[who := self.random.randrange(2)]
        key, value = self.a_change(seen := settings_of(self.seen_by[who]))
        if who:
            fields = {"yaml-text": with_change(editor.fields["yaml-text"], key, value)}
        elif key in NUMBERS:
            fields = {f"filter-{key}": str(value)}
        else:
            phrases = as_rules(seen | {key: value})["deny_phrases"]
            fields = {"filter-deny_phrases": "\n".join(phrases)}
        now = (self.base | self.saved | self.draft).get(key)
        self.send(who, fields)
        is_clash = key in NUMBERS and now != seen.get(key)
        assert ("Keep mine" in editor.html) == is_clash
        side = self.random.choice(["ours", "theirs"]) if is_clash else "ours"
        if is_clash:
            self.send(who, {editor.clashes[0]: side})
        if side == "ours" and (value or now):
            self.draft[key] = value
            self.replaced.setdefault(key, self.saved.get(key))
            self.shared.discard(key)
        assert settings_of(self.seen_by[who]) == present(self.base | self.saved | self.draft)

    def last_saved(self):
        return self.repo.policies.exclude(note__startswith="Follow").first()

    def save_version(self):
        editor, before = self.editors[who := self.random.randrange(2)], self.last_saved()
        seen = self.seen_by[who]
        self.send(who, version="")
        disputed = {k for k in NUMBERS if self.replaced.get(k, 0) not in (0, self.saved.get(k))}
        if self.last_saved() != before:
            assert policy_file.parse(newest(self.repo).text).noise_filter == seen
            assert not disputed
            self.saved, self.draft, self.replaced = self.saved | self.draft, {}, {}
        elif editor.clashes:
            side = self.random.choice(["ours", "theirs"])
            keys = {key for key in NUMBERS if f"noise_filter.{key}</legend>" in editor.html}
            assert disputed <= keys
            self.send(who, dict.fromkeys(editor.clashes, side))
            for key in keys:
                self.replaced[key] = self.saved.get(key)
                if side == "theirs":
                    del self.draft[key], self.replaced[key]
        self.reload(who)

    def run_job(self):
        spreading.reach(self.repo)

    def step(self):
        steps = [self.edit] * 5 + [self.change_base] * 2 + [self.roll_back_base, self.reload]
        steps += [self.run_job]
        if self.conflict:
            steps += [self.resolve] * 5
        else:
            steps += [self.save_version] * 4 + [self.edit_in_git] * 2
            steps += [self.roll_back, self.publish]
        (step := self.random.choice(steps))()
        return step.__name__

    def check(self):
        """Reading the policy makes it follow the base. That is taken back, so it lags on."""
        number = newest(self.repo).number
        with transaction.atomic():
            self._check(self.clients[0].get("/api/v1/policy/versions?repo=shop").json())
            transaction.set_rollback(True)
        self.versions[number] = self.saved

    def _check(self, listed):
        saved, draft = policy_file.parse(listed["results"][0]["text"]), drafted(self.repo)
        shown = settings_of(draft.noise_filter)
        assert settings_of(saved.noise_filter) == present(self.base | self.saved)
        for key in self.shared & self.draft.keys():
            if bool(self.draft[key]) != (key in shown):
                del self.draft[key]
        assert shown == present(self.base | self.saved | self.draft)
        for policy in saved, draft:
            assert (list(policy.modes), policy.modes["b"].prompt) == (self.modes, "Own")
        own = {key: False for key in self.draft if key not in self.base} | self.saved
        self.shared |= {key for key, value in self.draft.items() if own.get(key) == value}


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_acknowledged_edit_is_lost_and_what_is_back_tested_is_saved(
    seed, git, admin_client, maintainer_client, monkeypatch
):
    back_tested, backtest = [], editor_page.backtest
    monkeypatch.setattr(
        editor_page, "backtest", lambda *given: back_tested.append(given[1]) or backtest(*given)
    )
    history = History(seed, git, [admin_client, maintainer_client], back_tested)
    for _ in range(STEPS):
        history.check()
        print(history.step())
    history.check()
