"""A change in a real repository, planned and reviewed in this process."""

import json

from reviews.domain.review.reviewers import Setup
from reviews.domain.review.situation import Situation
from reviews.formats import unified_diff
from reviews.formats.config import policy_file
from reviews.gateways.git import changes
from reviews.gateways.git.source import GitSource
from reviews.reviewing.asking import Reply
from reviews.reviewing.engine import carry_out
from reviews.reviewing.plan import plan_review

ENDPOINT = {"enabled": True, "url": "http://127.0.0.1:9/v1", "model": "m"}
"""For reviewers that `answered` speaks for, which are never called."""


class Change:
    def __init__(self, git, before, after):
        base, self.commit = git.commit("Before", before), git.commit("After", after)
        self.clone = git.path / ".git"
        self.files = unified_diff.read(changes.diff(self.clone, 3, base, self.commit))
        self.source = GitSource(self.clone, self.commit)

    def plan(self, policy="", setup=None, **situation):
        return plan_review(
            self.files,
            policy_file.parse(f"schema: 1\n{policy}"),
            "balanced",
            Setup.model_validate({"reviewers": {"qwen": ENDPOINT}} | (setup or {})),
            situation=Situation(**{"source": self.source} | situation),
        )


def named(*names):
    """Endpoints whose models have the reviewers' names."""
    return {"reviewers": {name: ENDPOINT | {"model": name} for name in names}}


def answered(plan, *issues, by=None, **rest):
    """Every model gives the same answer, but for those that `by` gives issues of their own."""

    def ask(reviewer, _packet):
        own = (by or {}).get(reviewer.model, issues)
        return Reply(text=json.dumps({"issues": own, **rest}))

    return carry_out(plan, ask)


def numbered(word, count):
    return "".join(f"{word}_{n} = {n}\n" for n in range(1, count + 1))
