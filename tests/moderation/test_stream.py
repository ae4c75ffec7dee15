"""The back-test's enforced figure is what is folded, whatever is redelivered or killed."""

from itertools import product

from tests.moderation.stream import Posted, replay
from tests.moderation.team import GEMINI, PHRASE, RABBIT, Team, unpaced

SAID = (
    f"Add a {PHRASE} to the list.",
    "**[Minor]** Rename this variable.",
    "**[Medium]** The total can overflow.",
    "**[High]** The discount is dropped.",
    "**[Critical]** This runs what the customer typed.",
)
RULES = {"deny_phrases": [PHRASE], "max_nits": 1, "max_comments_per_pr": 4}


def test_what_is_folded_is_what_the_back_test_calls_enforced(db, stand_in_host):
    posts = enumerate(product((1, 2), (RABBIT, "bo", GEMINI), SAID), 1)
    stream = [Posted(n, by, id, None, by, said, line=id * 9) for id, (n, by, said) in posts]
    with unpaced():
        found = replay(Team(stand_in_host, page=100), stream, RULES, percent=30)

    assert found["enforced"] == found["folded"] + found["sample"]
    assert found["enforced"].total() == 12 and found["folded"].keys() == {RABBIT, GEMINI}
    assert found["sample"] and found["kills"] and not found["twice"]
