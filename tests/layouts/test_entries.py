"""What is read from a post in each layout."""

import pytest

from reviews.formats.bots.layouts.registry import split
from tests.layouts import posts
from tests.layouts.posts import CART, NEW, OLD, POSTS, REPO, entries_read


def read(name):
    author, body = POSTS[name]
    return entries_read(body, author)


def places(name):
    return [(e.path or e.path_digest, e.line_start, e.line_end) for e, _ in read(name)]


def claims(name):
    return [(s.claim.message, s.claim.severity, s.claim.category) for _, s in read(name)]


def test_coderabbits_sections_are_read_and_its_praise_is_not():
    assert places("coderabbit") == [
        ("src/tax.py", 35, 47),
        ("Makefile", 3, 3),
        ("app/[id]/page-2.tsx", 8, 9),
        ("src/cart.py", 5, 5),
        ("src/cart.py", 20, 22),
        ("src/pay.py", 61, 63),
    ]
    assert claims("coderabbit") == [
        ("**Escape the region.**\n\nIt reaches the query.", "critical", "security"),
        ("**Still not phony.**", "unknown", None),
        ("**Await the total.**", "high", None),
        ("**Name the constant.**", "low", None),
        ("**Drop the import.**", "low", None),
        ("**Retry the charge.**", "unknown", None),
    ]
    assert [e.section for e, _ in read("coderabbit") if e.is_repeat] == ["Duplicate comments"]
    assert {entry.commit for entry, _ in read("coderabbit")} == {NEW}


def test_an_entry_starts_with_its_title_and_keeps_its_analysis_and_suggestion():
    entry, said = read("coderabbit")[0]
    assert entry.text.startswith("**Escape the region.**")
    assert said.claim.replacement == "run(query, [region])"
    assert "It ran grep." in said.claim.details and "Not an entry" in said.claim.details


def test_coderabbits_fold_for_each_entry():
    assert places("coderabbit 2026") == [("src/cart.py", 15, 15)]
    assert claims("coderabbit 2026") == [("**Close the file.**\n\nIt stays open.", "low", "bug")]


def test_sections_inside_coderabbits_walkthrough():
    inner = posts.fold("📜 Recent review details", posts.nitpicks(1, "`4-5`: **Rename it.**"))
    body = f"<!-- This is an auto-generated comment: summarize by coderabbit.ai -->\n{inner}"
    assert [entry.text for entry in split(body).entries] == ["**Rename it.**"]


def test_copilots_suppressed_comments():
    assert places("copilot") == [("src/cart.py", 20, 20), ("docs/a b.md", 3, 3)]
    assert claims("copilot") == [
        ("The name hides a builtin.", "low", None),
        ("The link is dead.", "unknown", None),
    ]
    assert read("copilot")[1][1].claim.replacement == "[a](b)"


def test_copilots_newer_headings_without_its_list_of_inline_comments():
    assert places("copilot 2026") == [("src/cart.py", 93, 93), ("src/tax.py", 4, 4)]
    assert claims("copilot 2026") == [
        ("**Round once**\n\nEach line is rounded.", "medium", None),
        ("The rate is stale.", "unknown", None),
    ]


def test_suggestions_of_each_round_have_its_commit():
    assert places("suggestions") == [("src/cart.py", *lines) for lines in [(4, 6), (9, 9), (2, 3)]]
    assert claims("suggestions") == [
        ("**Guard the sum**\n\nCheck `total` before you divide.", "high", "security"),
        ("**Log it**\n\nCheck `total` before you divide.", "low", "security"),
        ("**Avoid a zero**\n\nCheck `total` before you divide.", "medium", None),
    ]
    assert [(entry.commit, said.mark) for entry, said in read("suggestions")] == [
        (NEW[:7], ""),
        (NEW[:7], ""),
        (OLD[:7], "Suggestion Impact: A guard was added."),
    ]


def test_a_suggestion_that_gitlab_refused_inline():
    assert places("gitlab note") == [("src/cart.py", 4, 5)]
    assert claims("gitlab note") == [("Bind the name.", "high", "security")]


def test_the_reviewer_guide():
    assert places("guide") == [("", None, None), (CART, 4, 6), ("", None, None)]
    assert claims("guide") == [
        ("**SQL injection**\n\nThe region is not bound.", "unknown", "security"),
        ("It queries in a loop.", "unknown", "performance"),
        ("**Two names**\n\nThey mean one thing.", "unknown", None),
    ]
    assert {entry.commit for entry, _ in read("guide")} == {NEW}


def test_the_reviewer_guide_in_plain_markdown():
    assert places("plain guide") == [("src/cart.py", 4, 6)]
    assert claims("plain guide") == [("**Lost update**\n\nTwo writers race.", "unknown", None)]


@pytest.mark.parametrize(
    ("link", "branch"),
    [
        ("-/blob/main/src/cart.py?ref_type=heads#L4-6", ""),
        ("-/blob/feature/tax/src/cart.py?ref_type=heads#L4-6", ""),
        ("-/blob/ann/shop/tax/src/cart.py?ref_type=heads#L4-6", "ann/shop/tax"),
        ("src/branch/ann/tax/src/cart.py#L4-L6", "ann/tax"),
    ],
)
def test_links_on_gitlab_and_gitea_go_through_the_branch(link, branch):
    entry = split(posts.guide(f"{REPO}/{link}"), "ci", branch).entries[1]
    assert (entry.path, entry.line_start, entry.line_end) == ("src/cart.py", 4, 6)


def test_only_compliance_rows_that_link_to_code_are_findings():
    assert places("compliance") == [(CART, 9, 9), (CART, 1, 3)]
    assert claims("compliance") == [
        ("**Token in the source**\n\nAnyone can read it.", "unknown", "security"),
        ("**Swallowed error**\n\nNothing is logged.", "unknown", None),
    ]


def test_qodo_marks_what_was_resolved_and_not_what_was_dismissed():
    assert places("qodo") == [("src/cart.py", 74, 79)] * 4
    assert claims("qodo")[:2] == [
        ("**Refund of `total`**\n\n`total` may be < 0.", "high", "security"),
        ("**Lost cent**\n\n`total` may be < 0.", "medium", "bug"),
    ]
    assert [(entry.commit, said.mark) for entry, said in read("qodo")] == [
        (NEW, ""),
        (NEW, "Resolved"),
        (NEW, ""),
        (OLD[:7], ""),
    ]


def test_a_finding_that_qodo_carries_over_keeps_the_commit_of_its_evidence():
    evidence = f"></details>\n[a]({REPO}/blob/{OLD}/src/cart.py/#L1-L2)"
    body = posts.QODO.replace("> </details>", evidence, 1)
    assert [entry.commit for entry in split(body).entries[:2]] == [OLD, NEW]


def test_codeant_is_told_from_qodo_under_the_same_heading():
    assert places("codeant") == [(CART, 4, 6), (CART, 8, 8)]
    assert claims("codeant")[0] == ("**Rounding**\n\nCents are lost.", "unknown", None)
    its_own = posts.SUGGESTIONS.replace("Why: ", "Why it matters? 🤔: ")
    assert split(posts.SUGGESTIONS, "codeant-ai[bot]").layout == "codeant-suggestions"
    assert split(its_own, "project_1_bot").marker == "codeant"
    assert split(posts.SUGGESTIONS, "project_1_bot").marker == "pr-agent"


def test_greptiles_lines_come_from_its_prompt_despite_a_stray_end_of_fold():
    assert places("greptile") == [("src/cart.py", 54, 56), ("src/cart.py", 7, 7)]
    assert claims("greptile") == [
        ("The sum can be negative.", "unknown", "bug"),
        ("The name is vague.", "unknown", None),
    ]


def test_greptiles_comments_outside_the_diff():
    assert places("greptile 2026") == [("src/cart.py", 42, 44)]
    assert claims("greptile 2026") == [("**Stale total**\n\nIt is cached.", "high", None)]
    assert read("greptile 2026")[0][0].commit == NEW


def test_sourcerys_feedback_is_read_without_its_copies_of_inline_comments():
    assert [message for message, *_ in claims("sourcery")] == [
        "Remove the logs.",
        "Split the class:\n- it has two jobs.",
    ]


def test_claudes_finding_is_at_its_first_permalink_and_not_at_the_rule_that_it_cites():
    assert places("claude") == [("src/(shop)/my cart.py", 12, 14), ("", None, None)]
    assert claims("claude")[1][0] == "Nothing is tested. To see it:\n\n1. Run the suite."
    assert read("claude")[0][0].commit == NEW


def test_a_finding_in_codexs_review():
    assert places("codex") == [("src/cart.py", 45, 46)]
    assert claims("codex") == [("**Keep the lock**\n\nIt is dropped early.", "high", None)]


def test_the_findings_in_ocrs_summary():
    assert places("ocr") == [("src/tax.py", None, None), ("src/cart.py", 4, 5)]
    assert claims("ocr") == [
        ("It has no test.", "low", "tests"),
        ("It divides by zero.", "high", "bug"),
    ]
    said = read("ocr")[1][1]
    assert (said.claim.reviewer, said.claim.replacement) == ("ocr", "b and a / b")
