"""Words that Django, or a label shared with findings, would translate wrongly."""

from datetime import timedelta

import pytest
from django.utils import translation

from reviews.templatetags.display import pull_state, time_until
from tests.factories import WHEN


@pytest.mark.parametrize(
    ("language", "days", "said"),
    [("en", 52, "1 month"), ("zh-hans", 52, "1 个月"), ("zh-hans", 3, "3 天")],
)
def test_a_time_span_is_given_in_its_largest_unit(language, days, said):
    with translation.override(language):
        assert time_until(WHEN, WHEN + timedelta(days=days)).split() == said.split()


@pytest.mark.parametrize(("language", "said"), [("en", "open"), ("zh-hans", "未关闭")])
def test_an_open_pull_request_is_not_called_undecided(language, said):
    with translation.override(language):
        assert pull_state("open") == said
