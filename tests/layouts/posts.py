"""Small posts in each bot's layout, written for these tests."""

from hashlib import sha256

from reviews.domain.findings.threads import CommentRecord
from reviews.formats.bots.comment import read_comment
from reviews.formats.bots.layouts.registry import split

NEW, OLD = "a1" * 20, "b2" * 20
REPO = "https://forge.example/acme/shop"
CART = sha256(b"src/cart.py").hexdigest()
IN_DIFF = f"{REPO}/pull/7/files#diff-{CART}"


def entries_read(body, author=""):
    """Each entry with what `read_comment` makes of it. Its record must be a valid one."""
    read = split(body, author)
    return [
        (
            entry,
            read_comment(
                CommentRecord(
                    source_id="1",
                    thread_id="1",
                    kind="entry",
                    author=author,
                    body=entry.text,
                    marker=read.marker,
                    path=entry.path,
                    line_start=entry.line_start,
                    line_end=entry.line_end,
                    labels=entry.labels,
                    mark=entry.mark,
                )
            ),
        )
        for entry in read.entries
    ]


def fold(summary, inside):
    return f"<details>\n<summary>{summary}</summary>\n\n{inside}\n\n</details>\n"


def rabbit_fold(summary, *inside):
    said = "\n".join(["<blockquote>\n", *inside, "\n</blockquote>"])
    return f"<details>\n<summary>{summary}</summary>{said}</details>\n"


def quoted(text):
    return "".join(f"> {line}\n" for line in text.splitlines())


def rabbit_review(*sections):
    return "**Actionable comments posted: 1**\n\n" + "\n".join(sections)


def nitpicks(count, *said):
    file = rabbit_fold(f"src/cart.py ({count})", "\n\n---\n\n".join(said))
    return rabbit_fold(f"🧹 Nitpick comments ({count})", file)


PROMPT = fold("🤖 Prompt for AI Agents", "```\n`1-2`: **Not an entry.**\n```")
CODERABBIT = rabbit_review(
    "> [!CAUTION]\n> Some comments are outside the diff and can’t be posted inline.\n> \n"
    + quoted(
        rabbit_fold(
            "⚠️ Outside diff range comments (1)",
            rabbit_fold(
                "src/tax.py (1)",
                "`35-47`: _🔒 Security & Privacy_ | _🔴 Critical_ | _⚡ Quick win_\n",
                fold("🧩 Analysis chain", "It ran grep."),
                "**Escape the region.**\n\nIt reaches the query.\n",
                "```suggestion\nrun(query, [region])\n```\n",
                PROMPT,
            ),
        )
    ),
    rabbit_fold(
        "♻️ Duplicate comments (1)", rabbit_fold("Makefile (1)", "`3-3`: **Still not phony.**")
    ),
    rabbit_fold(
        "🟠 Major comments (1)",
        rabbit_fold("app/[id]/page-2.tsx-8-9 (1)", "`8-9`: **Await the total.**"),
    ),
    nitpicks(
        2,
        "`5`: **Name the constant.**\n\n"
        + fold("🪛 Ruff (1)", "5-5: Magic\n\n---\n\n`6-6`: Magic"),
        "Line range hint `20-22`: **Drop the import.**",
    ),
    rabbit_fold(
        "🛑 Comments failed to post (1)",
        rabbit_fold("src/pay.py (1)", "61-63: _⚠️ Potential issue_\n\n**Retry the charge.**"),
    ),
    fold(
        "📜 Review details",
        f"Reviewing files that changed from the base of the PR and between {OLD} and {NEW}.\n\n"
        + rabbit_fold(
            "🔇 Additional comments (1)", rabbit_fold("src/cart.py (1)", "`1-2`: **LGTM!**")
        ),
    ),
)
CODERABBIT_2026 = "<!-- coderabbit-ai-generated:v1 -->\n\n> [!CAUTION]\n" + quoted(
    "**⚠️ Outside diff range comments (1)**\n\n"
    + rabbit_fold(
        "<strong>🟡 Minor</strong> · Close the file. · <code>cart.py:15</code>",
        "<dl>\n<dd>\n<br>\n\n`src/cart.py:15`",
        '**<picture><img src="a.svg" alt=""></picture> Minor** · **Stability & Availability**\n',
        "**Close the file.**\n\nIt stays open.\n\n</dd>\n</dl>",
    )
)

COPILOT = "## Pull request overview\n\nCopilot reviewed 2 out of 2 changed files.\n\n" + fold(
    "Comments suppressed due to low confidence (2)",
    "**src/cart.py:20**\n* [nitpick] The name hides a builtin.\n```\n**a.py:1**\n</details>\n```\n"
    "**docs/a b.md:3**\n* The link is dead.\n```suggestion\n[a](b)\n```",
)
COPILOT_2026 = (
    "<!-- ccr-overview-v2 -->\n\n### 🟡 Changes recommended\n\n"
    + fold("<strong>Open (1)</strong>", "- [Check the total](#discussion_r1)")
    + fold(
        "<strong>Previously missed (1)</strong>",
        fold(
            '<picture><img src="m.png" alt="Medium severity"></picture> Round once',
            "`src/\u200bcart.py:93`\n\nEach line is rounded.",
        ),
    )
    + fold(
        "Review details",
        "### Suppressed comments (1)\n\n**src/tax.py:4**\n* The rate is stale.\n\n"
        "- **Files reviewed:** 2/2 changed files",
    )
)


def suggestion(title, lines, impact, before="", link=IN_DIFF):
    return (
        f"<td>\n\n<details><summary>{title}</summary>\n\n___\n\n{before}"
        "**Check <code>total</code> before you <br>divide.**\n\n"
        f"[src/cart.py [{lines}]]({link})\n\n```diff\n-a\n+</td></details>\n```\n"
        "<details><summary>Suggestion importance[1-10]: 8</summary>\n\n__\n\nWhy: It may be 0.\n\n"
        f"</details></details></td><td align=center>{impact}\n\n</td></tr>"
    )


def table(category, *rows):
    return (
        "<table><thead><tr><td><strong>Category</strong></td></tr><tbody>"
        f"<tr><td rowspan={len(rows)}>{category}</td>\n{'<tr>'.join(rows)}</tbody></table>"
    )


DONE = fold("<b>Suggestion Impact:</b>", "A guard was added.") + "\n___\n\n"
SUGGESTIONS = (
    f"## PR Code Suggestions ✨\n<!-- {NEW[:7]} -->\n\nLatest suggestions up to {NEW[:7]}\n"
    + table("Security", suggestion("Guard the sum", "4-6", "High"), suggestion("Log it", "9", "3"))
    + "\n\n___\n\n#### Previous suggestions\n"
    + f"<details><summary>✅ Suggestions up to commit {OLD[:7]}</summary>\n<br>"
    + table("Possible issue", suggestion("✅ <s>Avoid a zero</s>", "2-3", "Medium", DONE))
    + "\n\n</details>"
)
GITLAB_NOTE = (
    "**Suggestion:** Bind the name. [security, importance: 9]\n\n\n\n"
    f"<details><summary>[src/cart.py [4-5]]({REPO}/-/blob/main/src/cart.py?ref_type=heads#L4-5):"
    "</summary>\n\n\n\n___\n\n`(Cannot implement directly)`</details>\n\n```diff\n-a\n+b\n```"
)


def guide(link):
    return (
        f"## PR Reviewer Guide 🔍\n\n#### (Review updated until commit {REPO}/commit/{NEW})\n\n"
        "<table>\n<tr><td>🧪&nbsp;<strong>No relevant tests</strong></td></tr>\n"
        "<tr><td>🔒&nbsp;<strong>Security concerns</strong><br><br>\n\n"
        "<strong>SQL injection:</strong><br> The region is not bound.</td></tr>\n"
        "<tr><td>⚡&nbsp;<strong>Recommended focus areas for review</strong><br><br>\n\n"
        f"<details><summary><a href='{link}'><strong>Performance</strong></a>\n\n"
        "It queries in a loop.\n</summary>\n\n```html\n</td></tr>\n```\n\n</details>\n\n"
        "<strong>Two names</strong><br>They mean one thing.\n\n</td></tr>\n</table>\n"
    )


PLAIN_GUIDE = (
    "## PR Reviewer Guide 🔍\n\n### 🔒 No security concerns identified\n\n"
    "### ⚡ Recommended focus areas for review\n\n#### \n"
    f"[**Lost update**]({REPO}/src/branch/main/src/cart.py#L4-L6)\n\nTwo writers race.\n\n\n\n"
    "### 🏅 Score: 80\n"
)
COMPLIANCE = (
    f"## PR Compliance Guide 🔍\n\n<!-- {REPO}/commit/{NEW} -->\n<table><tbody>"
    "<tr><td colspan='2'><strong>Security Compliance</strong></td></tr>\n<tr><td>⚪</td><td>"
    "<details><summary><strong>Token in the source\n</strong></summary><br>\n\n"
    f"<b>Description:</b> Anyone can <br>read it.<br> <strong><a href='{IN_DIFF}R9-R9'>cart.py [9]"
    "</a></strong><br>\n\n</details></td></tr>\n"
    "<tr><td colspan='2'><strong>Custom Compliance</strong></td></tr>\n<tr><td>🟢</td><td>"
    + fold("<strong>Generic: Names</strong>", "**Status:** Passed<br>\n\n> Learn more")
    + "</td></tr><tr><td>🔴</td><td>"
    + fold(
        "<strong>Generic: Errors</strong>",
        f"**Objective:** Handle them\n\n**Status:** <br><a href='{IN_DIFF}R1-R3'><strong>"
        "Swallowed error</strong></a>: Nothing is logged.<br>\n"
        + fold("Referred Code", "```\npass\n```")
        + "\n> Learn more about <a href='https://docs.example/rules'>rules</a>",
    )
    + "</td></tr></tbody></table>"
)


def numbered(heading):
    return fold(
        heading,
        quoted(fold("Description", "<pre>\n<b><i>total</i></b> may be &lt; 0.\n</pre>"))
        + "\n"
        + quoted(fold("Code", f"<code>[src/cart.py[R74-79]]({IN_DIFF}R74-R79)</code>"))
        + "\n"
        + quoted(fold("Agent prompt", "```\n<summary> 9. Not an entry</summary>\n```")),
    )


QODO = (
    "<h3>Code Review by Qodo</h3>\n\n<code>🐞 Bugs (1)</code>\n\n"
    '<img src="https://img.example/badge/High-634FD1" alt="Action required">\n\n'
    + numbered("  1.  Refund of <code>total</code> <code>🐞 Bug</code> <code>⛨ Security</code>")
    + '\n<img src="https://img.example/m.png" alt="Remediation recommended">\n\n'
    + numbered("  2.  <s>Lost cent</s> <code>✓ Resolved</code> <code>🐞 Bug</code>")
    + fold("View more (1)", numbered("  3.  <s>Long line</s> <code>✗ Dismissed</code>"))
    + "\n### Previous review results\n"
    + fold(f"Results up to commit {OLD[:7]}", numbered("  1.  Lost cent <code>🐞 Bug</code>"))
    + f"\n<!-- {REPO}/commit/{NEW} -->"
)
CODEANT = (
    "## Nitpicks 🔍\n\n<table>\n<tr><td>🔒&nbsp;<strong>No security issues identified</strong>"
    "</td></tr>\n<tr><td>⚡&nbsp;<strong>Recommended areas for review</strong><br><br>\n\n"
    f"- [ ] <a href='{IN_DIFF}R4-R6'><strong>Rounding</strong></a><br>Cents are lost.<br>\n\n"
    f"- [ ] <a href='{IN_DIFF}R8-R8'><strong>Logging</strong></a><br>Cards are logged.<br>\n\n"
    "</td></tr>\n</table>"
)


def greptile_prompt(lines):
    said = f"Path: src/cart.py\nLine: {lines}\n\n---\n\n**`a.py`**\n```\nx\n```"
    return fold("Prompt To Fix With AI", f"`````markdown\n{said}\n`````")


GREPTILE = fold(
    "Additional Comments (2)",
    "**`src/cart.py`**\nlogic: The sum can be negative.\n\n```suggestion\nmax(0, total)\n```\n\n"
    + greptile_prompt("54:56")
    + "</details>\n\n---\n\n**`src/cart.py`**\nThe name is vague.\n\n"
    + greptile_prompt("7:7"),
)
GREPTILE_2026 = "<h3>Greptile Summary</h3>\n\nIt adds a cart.\n\n" + fold(
    "<h3>Comments Outside Diff (1)</h3>",
    f"1. `src/cart.py`, line 42-44 ([link]({REPO}/blob/{NEW}/src/cart.py#L42-L44))\n\n"
    '   <a href="#"><img alt="P1" src="https://img.example/badges/p1.svg"></a> **Stale total**\n\n'
    "   It is cached.",
)
SOURCERY = (
    "Hey - I've found 1 issue, and left some high level feedback:\n\n"
    "**Blocking issues**:\n- The query is built by hand. ([link](#r1))\n\n"
    "**General comments**:\n- Remove the logs.\n- Split the class:\n  - it has two jobs.\n\n"
    + fold("Prompt for AI Agents", "~~~markdown\n- Remove the logs.\n~~~")
    + "\n***\n\n"
    + fold("Sourcery is free for open source", "- [X](https://x.example)")
)
CLAUDE = (
    "### Code review\n\nFound 2 issues:\n\n"
    f"1. The total is a float ([rule]({REPO}/blob/{NEW}/CLAUDE.md#L3))\n\n"
    f"{REPO}/blob/{NEW}/src/(shop)/my%20cart.py#L12-L14\n\n{REPO}/blob/{NEW}/src/tax.py#L1-L2\n\n"
    "2. Nothing is tested. To see it:\n\n1. Run the suite.\n\n"
    "🤖 Generated with [Claude Code](https://claude.example)\n"
)
CODEX = (
    f"\n### 💡 Codex Review\n\n{REPO}/blob/{NEW}/src/cart.py#L45-L46\n"
    "**<sub><sub>![P1 Badge](https://img.example/badge/P1-orange)</sub></sub>  Keep the lock**\n\n"
    "It is dropped early.\n\n" + fold("ℹ️ About Codex in GitHub", "Ask it.")
)
OCR = (
    "<!-- ocr-summary -->\n<!-- ocr-summary-run:12-1 -->\n"
    "🔍 **OpenCodeReview** found **3** issue(s) in this PR.\n"
    "- ✅ Successfully posted inline: 1 comment(s)\n- 📝 In summary (no line info): 1 comment(s)\n"
    "- ❌ Failed to post inline: 1 comment(s)\n\n---\n\n"
    "[test · low]\n### 📄 `src/tax.py`\n\n⚠️ Could not be posted inline: No line\n\nIt has no test."
    "\n\n---\n\n![bug · high](https://img.example/badge/bug-high-red)\n"
    "### 📄 `src/cart.py` (L4-L5)\n\n⚠️ GitHub could not post this as an inline comment: 422\n\n"
    "It divides by zero.\n\n"
    + fold(
        "💡 Suggested Change", "**Before:**\n```\na / b\n```\n\n**After:**\n```\nb and a / b\n```"
    )
    + "\n---\n\n⚠️ **Warnings:**\n- `big.bin`: skipped"
)

POSTS = {
    "coderabbit": ("coderabbitai[bot]", CODERABBIT),
    "coderabbit 2026": ("coderabbitai[bot]", CODERABBIT_2026),
    "copilot": ("Copilot", COPILOT),
    "copilot 2026": ("Copilot", COPILOT_2026),
    "suggestions": ("qodo-code-review[bot]", SUGGESTIONS),
    "gitlab note": ("pr-agent", GITLAB_NOTE),
    "guide": ("qodo-code-review[bot]", guide(f"{IN_DIFF}R4-R6")),
    "plain guide": ("pr-agent", PLAIN_GUIDE),
    "compliance": ("qodo-code-review[bot]", COMPLIANCE),
    "qodo": ("qodo-code-review[bot]", QODO),
    "codeant": ("codeant-ai[bot]", CODEANT),
    "greptile": ("greptile-apps[bot]", GREPTILE),
    "greptile 2026": ("greptile-apps[bot]", GREPTILE_2026),
    "sourcery": ("SourceryAI", SOURCERY),
    "claude": ("claude[bot]", CLAUDE),
    "codex": ("chatgpt-codex-connector[bot]", CODEX),
    "ocr": ("github-actions[bot]", OCR),
}
