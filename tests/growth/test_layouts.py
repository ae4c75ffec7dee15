"""Whatever follows a bot's heading, splitting the post takes work in step with its size."""

from random import Random

import pytest

from reviews.formats.bots.layouts.registry import split
from tests.growth.steps import assert_linear
from tests.layouts.posts import POSTS, entries_read, nitpicks, rabbit_review

HOSTILE = [
    *("<details>", "</details>", "<details><summary>a</summary>", "> <details>\n", "```\n"),
    *("````a\n", "`a` ", "<td>", "1. a\n", "- a\n", "**a**\n", "![a](b)", "<!-- a -->", "---\n"),
]


@pytest.mark.parametrize("name", POSTS)
@pytest.mark.parametrize("seed", range(6))
def test_splitting_grows_with_the_post(name, seed):
    (author, body), chance = POSTS[name], Random(f"{name} {seed}")
    lines = body.splitlines(keepends=True)
    at = chance.randrange(1, len(lines))
    own = "".join(lines[at : at + chance.randint(1, 8)])
    piece = own if seed % 2 else "".join(chance.choices(HOSTILE, k=2))

    def post(size):
        return "".join([*lines[:at], piece * size, *lines[at:]])

    assert_linear(lambda text: split(text, author), post, 100)
    # No part of the post is copied into many entries.
    assert sum(len(entry.text) for entry in split(post(400), author).entries) < 3 * len(post(400))


def test_many_entries_are_read_in_linear_time():
    def post(count):
        return rabbit_review(nitpicks(count, *["`1-2`: **Rename it.**"] * count))

    assert len(split(post(400)).entries) == 400
    assert_linear(entries_read, post, 100)


def test_fences_that_never_close_are_not_searched_again_for_each():
    def post(count):
        return rabbit_review("````a\n```\n" * count)

    assert_linear(split, post, 500)


def test_folds_nested_beyond_the_stack_are_passed_over():
    assert split(rabbit_review("<details><summary>a</summary>" * 5000)).layout == "summary"
