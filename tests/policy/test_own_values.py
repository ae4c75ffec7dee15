"""Laws of a repository's own values, on policies that use every kind of place."""

from hypothesis import given, settings
from hypothesis import strategies as st

from reviews.domain.policy.merge import join
from reviews.domain.policy.order import orders_of
from reviews.domain.policy.own import Own
from reviews.domain.policy.places import data_of_values, values_of
from reviews.domain.policy.schema import Policy
from reviews.queries.policy.layers import StoredOwn

QUICK = settings(max_examples=50)
WORD = st.sampled_from("abcd")
WORDS = st.lists(WORD, max_size=4)
LEVEL = st.sampled_from(["low", "critical"])


def some_of(required=None, **optional):
    return st.fixed_dictionaries(required or {}, optional=optional)


POLICIES = some_of(
    noise_filter=some_of(
        max_nits=st.integers(0, 2),
        allow_praise=st.booleans(),
        deny_phrases=WORDS | WORD,
        mute=st.lists(
            some_of({"rule": WORD}, paths=WORDS | WORD, like=WORD, override_keep=st.booleans()),
            max_size=3,
        ),
        always_keep=some_of(severity=st.lists(LEVEL, unique=True).map(sorted)),
    ),
    modes=st.dictionaries(WORD, st.none() | some_of(fail_on=LEVEL, paths=WORDS)),
    prompts=some_of(paths=st.lists(some_of({"path": WORD, "prompt": WORD}), max_size=3)),
    patterns=st.lists(some_of({"id": WORD, "regex": WORD}, paths=WORDS), max_size=3),
)


def meaning(data):
    policy = Policy.model_validate({"schema": 1} | data).model_dump()
    kept = policy["noise_filter"].pop("always_keep")
    return policy, list(policy["modes"]), {key: set(kept[key]) for key in kept}


@QUICK
@given(POLICIES, POLICIES)
def test_own_values_over_the_base_give_the_policy_that_they_were_taken_from(base, wanted):
    stored = StoredOwn.of(Own.of(values_of(base), values_of(wanted))).model_dump_json()
    values = StoredOwn.model_validate_json(stored).read().over(values_of(base))
    assert meaning(data_of_values(values, like=base)) == meaning(wanted)


@QUICK
@given(POLICIES, POLICIES)
def test_a_repository_with_no_own_values_is_whatever_the_base_becomes(old, new):
    values = Own.of(values_of(old), values_of(old)).over(values_of(new))
    assert meaning(data_of_values(values, like=old)) == meaning(new)


@QUICK
@given(POLICIES, POLICIES)
def test_a_change_on_one_side_only_is_taken_whole(ancestor, changed):
    before, after = values_of(ancestor), values_of(changed)
    for sides in (before, after), (after, before), (after, after):
        values, clashes = join(before, *sides)
        assert (values, orders_of(values), clashes) == (after, orders_of(after), [])


@QUICK
@given(POLICIES, POLICIES, POLICIES, st.booleans())
def test_a_join_keeps_each_new_value_or_reports_its_clash(ancestor, ours, theirs, ours_wins):
    before, *sides = map(values_of, (ancestor, ours, theirs))
    values, clashes = join(before, *sides, lambda clash: ours_wins)
    meaning(data_of_values(values, like=ours))
    for place, value in (
        item for side in sides for item in side.items() if item not in before.items()
    ):
        assert values.get(place) == value or any(c.place == place[: len(c.place)] for c in clashes)
