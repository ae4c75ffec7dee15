"""Changing a YAML text leaves what did not change as it was written."""

import random
from copy import deepcopy

import pytest

from reviews.domain.errors import UserError
from reviews.formats.config import policy_file, yaml_text
from tests.policy.written_files import WORDS, yaml_file


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('a:\n  "one\n  two"\nb: 1\n', 'a:\n  "one\n  two"\nb: 2\n'),
        ("a: >-\n  one\n  two\n\n# Next\nb: 1\n", "a: >-\n  one\n  two\nc: 3\n\n# Next\nb: 1\n"),
        ("a:   'x'   # Why\n", "a:   'longer'   # Why\n"),
        ("a: [ x,  y ]\n", "a: [ x,  y,  z ]\n"),
        ("a: [\n  x,  # Why\n]\n", "a: [\n  x,  # Why\n  z,\n]\n"),
        ("a: {b: 1, c: 2}\n", "a: {c: {e: f}, d: [1]}\n"),
        ("a:\n- x\nb:  # Why\n", "a:\n- x\nb:  # Why\n- k: 1\n  l: |-\n    one\n    two\n"),
        ("a:\n  # Why x\n  - x\n  - z  # Zed\n", "a:\n  - z  # Zed\n  # Why x\n  - x\n"),
        ("a:\n  - id: x  # Why\n    n: 1\n", "a:\n  - id: x  # Why\n    n: 2\n"),
        ("a: &s {x: 1}\nb:\n  <<: *s\nc: *s\n", "a: &s {x: 1}\nb:\n  <<: *s\n  x: 2\nc: *s\n"),
        ("---\n# Only a comment\n", "---\n# Only a comment\na: 1\n"),
        ("a: >\n  one\n  two", "a: >-\n  one\n  two\nb: 1\n"),
        ("0x10: a\ntrue: b\nc: 1\n", "0x10: a\ntrue: b\nc: 2\n"),
    ],
)
def test_only_the_changed_value_is_written_anew(before, after):
    assert yaml_text.rewrite(before, yaml_text.load(after)) == after


def test_keys_move_with_their_comments_only_where_their_order_matters():
    text = "b: 1\nmodes:\n  # Fast\n  quick: {}\n  deep:\n    paths: [a]  # Money\n"
    data = {"modes": {"deep": {"paths": ["a"]}, "quick": {}}, "b": 1}
    assert yaml_text.rewrite(text, data) == text
    assert yaml_text.rewrite(text, data, ordered=["modes"]) == (
        "b: 1\nmodes:\n  deep:\n    paths: [a]  # Money\n  # Fast\n  quick: {}\n"
    )


def changed(chance, data):
    if isinstance(data, dict | list) and data and chance.random() < 0.85:
        data = deepcopy(data)
        key = chance.choice([*data] if isinstance(data, dict) else range(len(data)))
        if chance.random() < 0.2:
            del data[key]
        elif isinstance(data, list) and chance.random() < 0.6:
            data.append(chance.choice(WORDS))
            chance.shuffle(data)
        else:
            data[key] = changed(chance, data[key])
        return data
    word = chance.choice(WORDS)
    return chance.choice([word, word, 7, None, [], [word], {"k": word}, [{"k": [word], "l": 1}]])


def test_any_edit_gives_its_data_and_keeps_the_comments_and_the_other_sections():
    chance = random.Random(12)
    for _ in range(60):
        text = "first:   [ 'as  typed' ]\n" + yaml_file(chance).replace("---", "")
        data = yaml_text.load(text)
        data["reviews"] = changed(chance, data.get("reviews"))
        edited = yaml_text.rewrite(text, data)
        assert yaml_text.load(edited) == data, text
        assert edited.startswith("first:   [ 'as  typed' ]\n"), text
        assert all(line.strip() in edited for line in yaml_text.comments(text).values()), text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("schema:\xa01\ndefault_mode: deep\n", "line 1: .* no-break space"),
        ("schema: 1\nnoise_filter:\n\xa0\xa0max_nits: 3\n", "line 3: .* no-break space"),
        ("schema: 1\nnoise_filter:\n  max_nits:\xa03\n", "line 3: .* no-break space"),
        ("schema: 1\nnoise_filter:\n  deny_phrases:\n  -\xa0nit\n", "line 4: .* no-break space"),
        ("schema: 1\nnoise_filter:\n\u3000max_nits: 3\n", "line 3: .* ideographic space"),
        ("schema: 1\ndefault_mode\uff1adeep\nversion: 2\n", "line 2: .* fullwidth colon"),
        ("schema: 1\nnoise_filter:\n\tmax_nits: 3\n", "line 3: .* not with tabs"),
        ("```yaml\nschema: 1\n```\n", "line 1: .* Remove any ``` lines"),
    ],
)
def test_a_character_that_yaml_cannot_read_is_named(text, message):
    with pytest.raises(UserError, match=message):
        policy_file.parse(text)


def test_a_no_break_space_inside_a_value_is_text():
    text = "a: 10\xa0kB\nb: |\n  Note:\xa0this\n  \xa0indented\nc:\n  - nit:\xa0x\n"
    text += "d:\n  \u3000正文\n"
    assert yaml_text.load(text) == {
        "a": "10\xa0kB",
        "b": "Note:\xa0this\n\xa0indented\n",
        "c": ["nit:\xa0x"],
        "d": "\u3000正文",
    }
