"""What the edits of one file say about one comment."""

import pytest

from reviews.domain.outcomes.code import MAX_DIFF_LINES, FileChange
from reviews.domain.outcomes.code.asking import read_ask
from reviews.gateways.git.lines import edits_between
from tests.growth.steps import assert_linear

FLAGGED = "total = price + tax * count"
OVERFLOW = "`total` is wrong when `price` or `count` is large"


def source(flagged=FLAGGED, **inserted):
    """The flagged code is line 51. `at_49="x"` puts a line above line 49."""
    lines = [f"step_{n} = stage({n})" for n in range(1, 101)]
    lines[50] = flagged
    for place, text in inserted.items():
        at = int(place.removeprefix("at_")) - 1
        lines[at] = f"{text}\n{lines[at]}"
    return "\n".join(lines)


def read(after, message=OVERFLOW, *, before=None, lines=range(50, 51), base=("", ""), **more):
    change = FileChange(before or source(), after, *base)
    is_elsewhere = more.pop("is_elsewhere", False)
    return change.read(read_ask(message, **more), lines, lambda _: is_elsewhere)


@pytest.mark.parametrize(
    ("was", "now"),
    [
        (FLAGGED, "total = (price + tax) * count"),
        ("ok = a or b if c else d", "ok = a or (b if c else d)"),
        ("if not ready and loaded:", "if not (ready and loaded):"),
        ("result = await fetch(url).body", "result = (await fetch(url)).body"),
        ("if user.is_admin:", "if user.is_admin():"),
        ("send(encode(text, key))", "send(encode(text), key)"),
        (r'match(r"^\\d+", text)', r'match(r"^\d+", text)'),
        ('names = ["ann" "bob"]', 'names = ["ann", "bob"]'),
    ],
)
def test_punctuation_that_changes_the_meaning_is_an_edit(was, now):
    assert read(source(now), before=source(was)).outcome == "accepted"


@pytest.mark.parametrize(
    ("was", "now"),
    [
        (FLAGGED, "total = (\n    price\n    + tax * count\n)"),
        (FLAGGED, "total = price + (tax * count);"),
        ("total = price + \\\n tax", "total = (price +\n tax)"),
        ("ok = a && b || c", "ok = (a && b) || c"),
        ("items.map(item => item.id)", "items.map((item) => item.id);"),
        ("if (ready):", "if ready:"),
        (
            "keep = build(\n kinds=(1,), more=(2,)\n)",
            "keep = (\n build(\n kinds=(1,),\n more=(2,),\n )\n)",
        ),
        ("from shop import cart, tax", "from shop import (\n    cart,\n    tax,\n)"),
        (r"say('it\'s', total)", 'say(\n    "it\'s",\n    total,\n)'),
    ],
)
def test_what_a_formatter_does_is_no_edit(was, now):
    assert read(source(now), before=source(was)).outcome == "ignored"


@pytest.mark.parametrize(
    ("message", "edits"),
    [
        ("`price` may be null here", {"at_51": "if price is None:\n    return 0"}),
        ("`price` 可能为空", {"at_51": "if price is None:\n    return 0"}),
        ("This throws an exception that nobody handles", {"at_52": "except KeyError: handle()"}),
        ("Call `validate_count` first", {"at_40": "validate_count(count)"}),
        (
            "Missing:\n```py\nfrom shop.rates import tax\n```",
            {"at_1": "from shop.rates import tax"},
        ),
        (
            "```diff\n step_1 = stage(1)\n+tax = rate_of(region)\n```",
            {"at_2": "tax = rate_of(region)"},
        ),
    ],
)
def test_a_fix_away_from_the_lines_is_found(message, edits):
    found = read(source(**edits), message)
    assert found.outcome == "accepted"
    assert "+" + next(iter(edits.values())).split("\n")[0] in found.diff


def test_the_reason_says_where_the_edit_was_and_what_it_shares():
    found = read(source(at_40="validate_count(count)"), "Call `validate_count` first")
    assert "line 40" in found.reason
    assert "validate_count" in found.reason


def test_a_folded_diff_counts_but_a_bots_working_notes_do_not():
    after, line = source(at_2="tax = rate_of(region)"), "tax = rate_of(region)"
    assert read(after, "Wrong", folded=f"```diff\n+{line}\n```").outcome == "accepted"
    assert read(after, "Wrong", folded=f"```shell\n{line}\n```").outcome == "ignored"


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"at_52": "audit_trail.flush()"}, "open"),
        ({"at_52": "print(total, price, count)"}, "open"),
        ({"at_45": "audit_trail.flush()"}, "ignored"),
        ({"at_5": "print(total, price, count)"}, "ignored"),
    ],
)
def test_an_unrelated_edit_is_never_acceptance_and_its_diff_is_kept(edits, expected):
    found = read(source(**edits))
    assert found.outcome == expected
    assert "+" + next(iter(edits.values())) in found.diff


def test_a_suggestion_taken_for_another_copy_does_not_mend_this_one():
    better = "total = checked_add(price, tax)"
    assert read(source(at_5=better), replacement=better).outcome == "open"


def test_a_fix_that_came_from_the_base_branch_is_not_the_authors():
    after = source(at_50="validate_count(count)")
    found = read(after, "Call `validate_count` first", base=(source(), after))
    assert (found.outcome, found.diff) == ("ignored", "")


def test_a_small_unrelated_edit_within_many_flagged_lines_leaves_doubt():
    after = source().replace("stage(45)", "phase(45)")
    assert read(after, lines=range(40, 60)).outcome == "open"
    assert read(after, "Use `phase` here", lines=range(40, 60)).outcome == "accepted"


def test_a_move_or_reformat_that_may_be_what_was_asked_for_leaves_doubt():
    moved, indented = source("", at_5=FLAGGED), source(f"    {FLAGGED}")
    assert read(moved, f"`{FLAGGED}` overflows").outcome == "ignored"
    assert read(moved, "Move this to the top").outcome == "open"
    assert read(indented, "The indentation is wrong").outcome == "open"
    assert read(source(), "The indentation is wrong").outcome == "ignored"


def test_suggested_parentheses_count_even_if_they_only_clarify():
    clearer = "total = price + (tax * count)"
    assert read(source(clearer), "Hard to read", replacement=clearer).outcome == "accepted"


def test_lines_rewritten_in_place_have_not_moved_to_a_file_that_quotes_them():
    long = "total = price_of(item) + tax_of(item) * count_of(item)"
    given = {"before": source(long), "is_elsewhere": True}
    assert read(source(f"{long} or 0"), **given).outcome == "accepted"
    assert read(source(""), f"`{long}` overflows", **given).outcome == "ignored"


@pytest.mark.parametrize("lines", [range(0), range(500, 501)], ids=["none", "past the end"])
def test_a_comment_without_lines_is_about_the_whole_file(lines):
    message = "Call `validate_count` first"
    versions = source(), source(at_5="audit_trail.flush()"), source(at_5="validate_count(count)")
    outcomes = [read(after, message, lines=lines).outcome for after in versions]
    assert outcomes == ["ignored", "open", "accepted"]


def test_the_kept_diff_is_bounded_and_opens_with_the_likeliest_fix():
    noise = {f"at_{n}": "\n".join(f"other_{n}_{k}()" for k in range(30)) for n in range(1, 45, 3)}
    found = read(source(**noise, at_53="audit_trail.flush()"))
    assert found.diff.split("\n")[3] == "+audit_trail.flush()"
    assert len(found.diff.split("\n")) == MAX_DIFF_LINES


def test_judge_answers_only_when_it_is_sure():
    def judge(after):
        found = FileChange(source(), after).judge(51, 51, "", lambda _: False)
        return found and found.outcome

    versions = source("total = 0"), source(), source(at_52="audit_trail.flush()")
    assert [*map(judge, versions)] == ["accepted", "ignored", None]


@pytest.mark.parametrize("differ", [edits_between, None], ids=["many edits", "one long edit"])
def test_reading_many_comments_grows_with_the_file(monkeypatch, differ):
    monkeypatch.setattr("reviews.domain.line_diff.STEPS_PER_LINE", 5)

    def make(size):
        lines = [f"value_{n} = compute(input_{n})" for n in range(size)]
        edited = (line if n % 10 else f"{line} or checked" for n, line in enumerate(lines))
        return "\n".join(lines), "\n".join(edited)

    def read_all(texts):
        change = FileChange(*texts, differ=differ)
        for line in range(5, len(change.old), 10):
            ask = read_ask(f"`value_{line}` must be `checked` after compute")
            change.read(ask, range(line, line + 1), lambda _: False)

    assert_linear(read_all, make, 300)


def test_shared_words_do_not_stand_in_for_a_replacement_that_was_not_taken():
    after, message = source(at_51="# Rounding happens downstream"), "Rounding is lost downstream"
    assert read(after, message).outcome == "accepted"
    assert read(after, message, replacement="total = exact(price)").outcome == "open"


def test_lines_retouched_without_any_of_the_suggested_code_leave_doubt():
    better = "total = checked_add(price, tax) * count"
    assert read(source(f"{FLAGGED} + fee"), replacement=better).outcome == "open"
    assert read(source(f"{FLAGGED} + checked_add(0)"), replacement=better).outcome == "accepted"


def test_rewrapping_is_no_edit_even_where_the_diff_pairs_the_wrong_lines():
    before = "a = f(\n label=1,\n)\nb = g(\n choices=all_prices,\n)\nc = h(widget=radio, n=2)"
    after = "a = f(label=1)\nb = g(choices=all_prices)\nc = h(\n widget=radio,\n n=2,\n)"
    found = [read(after, before=before, lines=range(n, n + 1)) for n in range(7)]
    assert {one.outcome for one in found} == {"ignored"}
