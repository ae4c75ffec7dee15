"""Moderation's rows, made with no forge."""

from itertools import count

from django.utils import timezone

from reviews.moderation.models import Act, Mode, Moderation
from reviews.queries.policy.replay import rule_id

_threads = count(9000)


def make_act(finding, state=Act.State.FOLDED, rule="mute: style", **fields):
    Moderation.objects.get_or_create(repo=finding.repo)
    usual = {"thread_id": str(next(_threads)), "pull_request": finding.pull_request or 1}
    usual |= {"reviewer": finding.reviewer, "policy_version": 1, "posted_at": finding.first_seen}
    if state == Act.State.FOLDED:
        usual |= {"minimised": True, "resolved": True, "folded_at": timezone.now()}
    about = {"finding": finding, "state": state, "rule": rule, "rule_id": rule_id(rule)}
    return finding.repo.acts.create(**about, **usual | fields)


def plant_moderation(finding, word):
    act = make_act(finding, rule=f"deny_phrases: {word}", error=word)
    finding.repo.moderated_reviewers.create(key=word, mode=Mode.ON)
    finding.repo.undone_rules.create(rule=act.rule, rule_id=act.rule_id, actor=word)
    return act
