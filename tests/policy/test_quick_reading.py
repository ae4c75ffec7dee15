"""libyaml reads a text only when it reads it as ruamel.yaml does."""

from random import Random

import pytest

from benchmarks.policies import policy_of
from reviews.formats.config import policy_file, yaml_quick, yaml_spans, yaml_text

TEXTS = [
    "schema: 1\n# c\nf:\n  p: [a, \"b c\", 'd']  # x\n  m:\n    - {r: r:1, p: [a/**]}\n  n: 0.5\n",
    "p: |\n  one\n  # two\n\nq: >-\n  a\n  b\n\n   c\nr: a\n  b\ne:\n",
    '- a: 1\n  b: "x\\n\n   y"\n- - é😀\n  - ~\n-\n- |+\n  k\n\n',
    '{a: [1, 2,\n  3], # c\n "b": {c: d}}\n',
]
PIECES = [*" \n\t:-?#,[]{}\"'|>\\.+_01e!&*%@`=<é😀\xa0\x85", ": ", "- ", "\n  ", " #", "---\n", ""]
PIECES += ["0x1", "1e3", "2020-01-01", "no", "true", "null", "\\/", "1_0", "\\ud83d", "0o7", "? "]


def mutated(random):
    text = random.choice(TEXTS)
    for _ in range(random.randint(1, 2)):
        at = random.randrange(len(text))
        text = text[:at] + random.choice(PIECES) + text[at + random.choice([0, 0, 1, 3]) :]
    return text + "\n"


def readings(text):
    return repr((yaml_text.load(text), yaml_spans.root_of(text), yaml_text.comments(text)))


def test_both_readers_agree_on_every_text_that_the_quick_one_takes(monkeypatch):
    random = Random(1)
    texts = [text for text in (mutated(random) for _ in range(400)) if yaml_quick.read(text)]
    quick = [*map(readings, texts)]
    monkeypatch.setattr(yaml_quick, "read", lambda text: None)
    assert [*map(readings, texts)] == quick
    assert len(texts) > 100


@pytest.mark.parametrize("word", ["no", "on", "010", "0o10", "1_000", "1:30", "1e3", ".5", "~"])
def test_a_word_that_the_editions_read_differently_keeps_its_meaning(word):
    text = f"a: {word}\n"
    assert repr(yaml_text.load(text)) == repr(yaml_text.plain(yaml_text.document(text)))


def test_an_ordinary_policy_is_saved_without_the_slow_reader(monkeypatch):
    monkeypatch.setattr(yaml_text, "document", None)
    text = policy_file.stamped(policy_of(3, "quick"), 7)
    assert policy_file.parse(text).version == 7
    assert policy_file.fault_of(text + "    - id: x\n").startswith(
        f"line {text.count(chr(10)) + 1}:"
    )
