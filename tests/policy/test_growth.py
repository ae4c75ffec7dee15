"""Work on policies and on reviewers' files takes steps in line with their size."""

import json
from random import Random

import pytest
from django.template.loader import render_to_string
from django.test.html import parse_html
from django.utils import translation

from benchmarks.policies import policy_of
from reviews.domain import line_diff
from reviews.domain.errors import UserError
from reviews.domain.policy.merge import join
from reviews.domain.policy.noise import Facts, Sieve
from reviews.domain.policy.order import Order
from reviews.domain.policy.schema import NoiseFilter
from reviews.formats.config import policy_file, toml_text, yaml_text
from reviews.formats.targets import layout, ocr
from reviews.formats.targets.settings_file import SettingsFile
from reviews.formats.targets.workspace import Workspace
from reviews.queries.policy.versions import diff_of
from reviews.services.policy import plan
from reviews.web.tuning import forms
from reviews.web.tuning.entry_fields import entry_fields
from reviews.web.tuning.sheets import ModesSheet
from tests.growth.steps import assert_linear, steps


def shuffled(size):
    return Random(size).sample([f"k{n}" for n in range(size)], size)


def test_reordering_a_list():
    assert_linear(
        lambda keys: Order.between(sorted(keys), keys).applied(sorted(keys)), shuffled, 200
    )


def test_a_reordering_gives_the_order_that_it_was_taken_from():
    for keys in map(shuffled, range(40)):
        assert Order.between(sorted(keys), keys).applied(sorted(keys)) == keys


def test_merging_two_edits_that_reorder_and_clash():
    def sides(size):
        keys = shuffled(size)
        orders = sorted(keys), keys, keys[::-1]
        return [
            policy_file.values_of({"modes": {key: {"prompt": f"side {n}"} for key in order}})
            for n, order in enumerate(orders)
        ]

    assert_linear(lambda given: join(*given), sides, 100)


@pytest.mark.parametrize("anchor", ["", "&for-the-slow-reader "])
def test_editing_a_policy(anchor):
    def edit(text):
        data = policy_file.data_of(text)
        policy_file.with_data(text, data | {"decisions": data["decisions"][::-2]})

    assert_linear(edit, lambda size: policy_of(size).replace("a: 1", f"a: {anchor}1"), 2)


@pytest.fixture
def small_budget(monkeypatch):
    """So that short texts use up the steps that a comparison may take."""
    monkeypatch.setattr(line_diff, "STEPS_PER_LINE", 5)


def test_putting_lost_comments_back(small_budget):
    def texts(size):
        lines = [f"{key}: 1\n" for key in shuffled(size)]
        return "".join(lines), "".join(f"# On {line}{line}" for line in lines)

    assert_linear(lambda given: yaml_text.with_comments(*given), texts, 100)


@pytest.mark.parametrize(
    "compare", [lambda one, two: diff_of(one, two, "x"), plan._like, layout.Layout.between]
)
def test_comparing_two_files(compare, small_budget):
    def texts(size):
        lines = [f"line {n}\n" for n in range(size)]
        edited = [line if n % 2 else f"other {line}" for n, line in enumerate(lines)]
        return "\r\n" + "".join(lines), "".join(edited)

    assert_linear(lambda given: compare(*given), texts, 100)


def test_a_long_record_of_respellings_is_not_tried_one_by_one():
    tries = []
    record = layout.Layout(lines=[("a\n", "b\n", n) for n in range(1000)])
    record.restore("a\n" * 1000, tries.append)
    assert len(tries) <= layout.MAX_RESPELLINGS + 2


def test_merge_keys_are_refused_before_they_are_expanded():
    def refuse(size):
        keys = ", ".join(f"k{n}: 1" for n in range(size))
        with pytest.raises(UserError, match="aliases expanded"):
            yaml_text.load(f"a: &a {{{keys}}}\nb:\n" + "- {<<: *a}\n" * size)

    assert steps(refuse, 1200) < 6 * steps(refuse, 300)


THEIRS = {
    "x.json": lambda keys: json.dumps({"a": {"list": keys}, "b": dict.fromkeys(keys, 1)}),
    "x.yaml": lambda keys: yaml_text.dump({"a": {"list": keys}, "b": dict.fromkeys(keys, 1)}),
    "x.toml": lambda keys: f"[a]\nlist = {keys}\n" + "".join(f"[{k}]\nv = 1\n" for k in keys),
}


@pytest.mark.parametrize("name", THEIRS)
def test_adding_our_settings_to_a_reviewers_file_and_taking_them_out(name):
    def round_trip(keys):
        text = THEIRS[name](keys)
        ours = SettingsFile(name, text).with_ours({"a.list": [f"our {key}" for key in keys]})
        assert SettingsFile(name, ours).with_ours({}) == text

    assert_linear(round_trip, shuffled, 25)


@pytest.mark.parametrize("name", THEIRS)
def test_a_reviewers_file_that_is_too_long_is_refused(name):
    with pytest.raises(UserError, match=r"at most \d+ KiB"):
        Workspace([name], lambda path: " " * 5_000_000).write_settings(name, {"a": 1})


def test_only_the_keys_of_a_toml_file_count_towards_their_limit():
    many = "".join(f"k{n} = 1\n" for n in range(toml_text.MAX_KEYS + 1))
    assert toml_text.load(f'a = """\n{many}"""') == {"a": many}
    with pytest.raises(UserError, match="at most 1,000 keys"):
        toml_text.load(many)


def test_rules_that_would_repeat_a_long_prompt_for_each_path_are_refused():
    with pytest.raises(UserError, match="fewer path prompts"):
        ocr.write(policy_file.parse(policy_of(300)), Workspace([], str))


def test_many_mutes_over_many_rules():
    def history(size):
        rules = NoiseFilter(mute=[{"rule": key} for key in shuffled(size)])
        rest = "a.py", 1, "", "", "", "", None, None
        return rules, [Facts("#1", "bot", "x", "bug", "low", key, *rest) for key in shuffled(size)]

    assert_linear(lambda given: Sieve(given[0]).reasons(given[1]), history, 100)


def test_marking_rows_that_were_all_given_one_name():
    def sheet(size):
        text = yaml_text.dump({"schema": 1, "modes": {key: {} for key in shuffled(size)}})
        return ModesSheet(text, {f"mode-{n}-name": "same" for n in range(size)})

    assert_linear(ModesSheet.is_valid, sheet, 15)


@pytest.mark.parametrize("language", ["en", "zh-hans"])
@pytest.mark.parametrize("typed", [None, "", "style", '<b a="1">&\n', "0"])
@pytest.mark.parametrize(
    "kind", [forms.MuteForm, forms.ModeForm, forms.CategoryPromptForm, forms.PathPromptForm]
)
def test_an_entrys_fields_are_drawn_as_the_template_draws_them(kind, typed, language):
    posted = None if typed is None else {f"x-1-{name}": typed for name in kind.base_fields}
    form = kind(posted, prefix="x-1", initial={"paths": ["a", "b"], "min_changed_lines": 1000})
    with translation.override(language):
        usual = render_to_string("parts/field_grid.html", {"form": form})
        assert parse_html(entry_fields(form)) == parse_html(usual)
