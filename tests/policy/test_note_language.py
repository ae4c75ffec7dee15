"""The Publish page shows its warnings in the reader's language, and commits the same files."""

import pytest

from reviews.services.policy import publish
from reviews.services.policy.versions import set_policy

pytestmark = pytest.mark.django_db


def previewed(client, language):
    page = client.get(
        "/publish?repo=shop&chosen=1&target=pr-agent", headers={"Accept-Language": language}
    )
    return page.context["rows"][0]["plan"]


def test_the_notes_are_translated_for_the_page_alone(maintainer_client, git):
    git.commit(
        "Work", {".pr_agent.toml": "[pr_code_suggestions]\nsuggestions_score_threshold = 2\n"}
    )
    repo = git.sync()
    set_policy(repo, "schema: 1\nnoise_filter: {min_severity: high}", "alice")

    english, chinese = (previewed(maintainer_client, code) for code in ("en", "zh-hans"))
    of_the_file, of_the_threshold = chinese.notes
    assert "从 2 改为 8" in of_the_file
    assert "另外，min_severity high" in of_the_file
    assert of_the_threshold == (
        "PR-Agent 的阈值不会为“始终保留”破例。因此，如果它把某条“安全”意见评为低于“高”，"
        "这条意见也会被丢弃。"
    )
    assert chinese.diffs == english.diffs
    assert publish.preview(repo, ["pr-agent"], to_default=False).notes == english.notes
    assert "makes no exception for “Always keep”" in english.notes[1]
