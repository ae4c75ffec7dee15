"""Pages explain a verdict from code in the reader's language, and the stored text stays English."""

import re

import pytest
from django.utils import translation

from reviews.domain.outcomes.code.reasons import Reason, in_file, translated
from reviews.domain.translation import translating
from tests.threads import comment, reply, thread
from tests.verdicts.test_code import land, review

CHINESE = {"Accept-Language": "zh-hans"}
COMMITS = " (1111111 → 2222222)"


def in_chinese(stored):
    with translation.override("zh-hans"), translating(translation.gettext):
        return translated(stored)


@pytest.mark.parametrize("reason", Reason, ids=lambda reason: reason.name)
def test_every_reason_is_translated_and_keeps_its_values(reason):
    stored = reason % {"line": 417, "words": "3.11.2, 折扣"} + COMMITS
    shown = in_chinese(stored)
    assert not re.search("[a-z]", shown) and shown.endswith(COMMITS)
    assert ("417" in shown, "3.11.2, 折扣" in shown) == ("(line)" in reason, "(words)" in reason)
    assert translated(stored) == stored


def test_the_file_of_a_finding_that_names_none_is_kept():
    stored = in_file("In 100%: a.py", Reason.ADDED) + COMMITS
    assert in_chinese(stored) == f"在 In 100%: a.py 中：评论建议的代码已被加入。{COMMITS}"


@pytest.mark.parametrize("words", ["The diff adds a check.", f"I doubt this: {Reason.ADDED}"])
def test_a_models_own_words_are_left_alone(words):
    assert in_chinese(words) == words


@pytest.mark.django_db
def test_a_findings_page_translates_the_reason_and_the_api_does_not(git, maintainer_client):
    finding = review(git)
    land(git)
    page = maintainer_client.get(finding.get_absolute_url(), headers=CHINESE).text
    assert "被标记的行原样合并" in page and "merged unchanged" not in page
    answer = maintainer_client.get(f"/api/v1/findings/{finding.id}", headers=CHINESE)
    assert answer.json()["reason"].startswith(Reason.UNCHANGED_WITH_THE_FILE)


@pytest.mark.django_db
def test_a_reply_in_the_code_readers_words_is_still_quoted(maintainer_client):
    finding = thread(comment(), reply(2, Reason.APPLIED.value))
    page = maintainer_client.get(finding.get_absolute_url(), headers=CHINESE).text
    assert f'<blockquote class="quote">{Reason.APPLIED}</blockquote>' in page
