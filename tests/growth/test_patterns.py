"""No regular expression may take more than linear time, unless its text is known to be short."""

import re
from random import Random

import pytest

from ocr_web import threads
from ocr_web.operations.audit_wordings import WORDINGS
from reviews.domain.findings.threads import CommentRecord
from reviews.domain.links.tickets import Keys
from reviews.domain.outcomes import replies
from reviews.domain.outcomes.categories import _vocabulary
from reviews.domain.outcomes.code import reasons
from reviews.drafting.themes import THEMES
from reviews.formats.bots import comment
from reviews.formats.bots.known import BOTS
from reviews.formats.targets import opposites
from tests.growth.backtracking import Matcher
from tests.growth.patterns import Use, uses, uses_in
from tests.growth.pumping import slow_text

REPLY = "A reply is cut to `replies.MAX_READ_CHARS`."
# These are worse than linear. Each is allowed because of a limit on the text that it sees.
SHORT_TEXT = {
    "reviews/domain/outcomes/cues.py:ACTED": REPLY,
    "reviews/domain/outcomes/cues.py:DECLINED": REPLY,
    "reviews/domain/outcomes/cues.py:ONLY_EXPLAINED": REPLY,
    "reviews/domain/outcomes/replies.py:_clauses": REPLY,
    "reviews/domain/policy/candidates.py:_CLAUSE": "A message is cut to `PHRASE_CHARS`.",
    "reviews/formats/bots/comment.py:_words": "A label is cut to `MAX_LABEL_CHARS`.",
}
# These are put together as the program runs, so what they come to is written out here.
BUILT = {
    "ocr_web/operations/audit_sentences.py:describe": [
        (detail, re.S, "fullmatch") for detail in {wording.detail for wording in WORDINGS}
    ],
    "ocr_web/threads.py:pool_for": [(path, 0, "fullmatch") for path in threads._SPECIAL_GETS],
    "reviews/domain/connections.py:project_path": [
        (r"\w[\w.-]*(?:/\.?[\w-][\w.-]*)+", 0, "fullmatch")
    ],
    "reviews/domain/links/tickets.py:Keys": [(Keys(["SHOP", "S"]).pattern.pattern, re.I)],
    "reviews/domain/outcomes/categories.py:_Vocabulary": [(_vocabulary().chinese.pattern,)],
    "reviews/domain/outcomes/code/reasons.py:_pattern_of": [
        (reasons._pattern_of(reason).pattern,) for reason in reasons.Reason
    ],
    # Its results are constants of the module, and are checked as those.
    "reviews/domain/outcomes/cues.py:_any": [],
    "reviews/domain/outcomes/replies.py:_clauses": [(pattern,) for pattern, _ in replies._PLAIN],
    "reviews/drafting/themes.py:_theme": [
        (pattern.pattern, re.I) for theme in THEMES for pattern in (theme.cue, theme.about)
    ],
    "reviews/formats/targets/opposites.py:_ABOUT": [
        (p.pattern,) for p in opposites._ABOUT.values()
    ],
    "reviews/formats/bots/comment.py:_without_bots_labels": [
        (pattern, re.M) for bot in BOTS for pattern in (bot.labels, bot.heading)
    ],
    "reviews/formats/bots/known.py:bot_of": [(bot.logins, 0, "fullmatch") for bot in BOTS],
    "reviews/formats/config/other_settings.py:_are_globs": [(r'[=:"<\s]',)],
    "reviews/formats/config/yaml_writing.py:Manner": [
        (r"(?m)^( *)\w.*:\n(?=(?: *(?:#.*)?\n)*+\1( *)- )",)
    ],
    "reviews/organisations/plan.py:path_on": [(r"https?://git\.example/(.+)", 0, "fullmatch")],
}


@pytest.fixture(scope="module")
def found():
    return list(uses())


def test_every_pattern_is_linear_or_sees_only_short_text(found):
    built = [Use(*place.split(":"), *given) for place, all in BUILT.items() for given in all]
    slow = {
        use.place: (use.pattern[:80], pump)
        for use in (*found, *built)
        if use.pattern and (pump := slow_text(use.pattern, use.flags, use.method))
    }
    unexplained = {place: slow[place] for place in slow.keys() - SHORT_TEXT.keys()}
    assert not unexplained, f"Use possessive repeats or RE2, or cut the text: {unexplained}"


def test_no_pattern_escapes_the_check_by_being_built_as_the_program_runs(found):
    assert len(found) > 200
    unlisted = {use.place for use in found if use.pattern is None} - BUILT.keys()
    assert not unlisted, "Make the pattern a constant, or list what it comes to in BUILT."


def test_replies_and_labels_are_cut_before_the_slow_patterns_see_them():
    assert replies.read_reply("Fixed.")
    assert not replies.read_reply("x" * replies.MAX_READ_CHARS + ". Fixed.")

    def category(padding):
        body = f"_{':' * padding} Security_\n\nThe total is odd."
        said = CommentRecord(source_id="1", thread_id="1", author="coderabbitai", body=body)
        return comment.read_comment(said).claim.category

    assert (category(1), category(comment.MAX_LABEL_CHARS)) == ("security", None)


@pytest.mark.parametrize(
    ("pattern", "method"),
    [
        (r"(?m)```+[ \t]*$|\Z", "search"),
        (r"(?m)^[ \t]*(`{3,}|~{3,})([^`\n]*)$", "search"),
        (r"[^<>:]{0,80}<[^<>\s]+@[^<>\s]+>", "match"),
        (r"\s*(?=.*[a-z])(?=.*[A-Z])[0-9A-Za-z+/]{60,}", "fullmatch"),
        (r"\s+$", "finditer"),
        (r"\w++@", "search"),
        (r"(?s)<!--.*?-->", "finditer"),
        (r"a.*b.*c", "match"),
        (r"(?:a|aa)+", "fullmatch"),
        (r"(\w+ ?)*;", "match"),
        (r"x{0,5000}y", "search"),
    ],
)
def test_the_check_finds_slow_patterns(pattern, method):
    assert slow_text(pattern, 0, method)


@pytest.mark.parametrize(
    ("pattern", "method"),
    [(r"\s+$", "match"), (r"(?<!\w)\w++@", "search"), (r"\[[^\]]{0,200}\]", "finditer")],
)
def test_the_check_passes_linear_patterns(pattern, method):
    assert slow_text(pattern, 0, method) is None


def test_patterns_are_found_wherever_they_are_written():
    source = (
        "import re\n_A = re.compile('a+')\n"
        "def f(x):\n    return _A.match(x), re.sub('b+', '', x, flags=re.M), re.search(x, x)\n"
    )
    exec(source, names := {})
    assert [use[1:] for use in uses_in("f.py", source, names)] == [
        ("_A", "a+", re.UNICODE, "match"),
        ("f", "b+", re.M, "finditer"),
        ("f", None, 0, "search"),
    ]


def test_the_counting_matcher_finds_what_re_finds(found):
    chance, matches = Random(0), 0
    for use in found:
        if use.pattern:
            pieces = [*re.findall(r"\w+|.", use.pattern.replace("\\", "")), *"a1A \n"]
            real, ours = re.compile(use.pattern, use.flags), Matcher(use.pattern, use.flags)
            for _ in range(20):
                text = "".join(chance.choices(pieces, k=chance.randint(1, 8)))
                expected = [match.span() for match in [real.search(text)] if match]
                assert ours.run(text, "search") == expected, (use.place, text)
                matches += len(expected)
    assert matches > 500
