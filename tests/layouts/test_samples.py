"""Real posts, against the counts, paths and lines that were read from them beforehand."""

import pytest

from benchmarks.layouts import rows, unexpected
from reviews.formats.bots.known import is_plain_tool


@pytest.fixture
def table(samples):
    return rows(samples)


def test_every_fixed_layout_gives_what_is_expected(table):
    fixed = [row for row in table if not row.is_free_text]
    assert sum(row.count for row in fixed) > 100
    assert [(row.post, row.section, row.miss) for row in fixed if row.miss] == []
    assert unexpected(table) == []


def test_only_free_text_is_left_unread(table):
    by_bots = [row for row in table if row.bot != "human" and not is_plain_tool(row.bot)]
    assert [row.post for row in by_bots if bool(row.body.layout) == row.is_free_text] == []
    assert not any(row.body.read_in_part for row in table)


def test_no_persons_post_is_given_to_a_bot(table):
    assert {row.body.marker for row in table if row.bot == "human"} == {""}
