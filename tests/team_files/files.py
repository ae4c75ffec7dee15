"""Small files as teams write them for their reviewers."""

from reviews.formats.config import policy_file
from reviews.formats.team_files.importing import read_files
from reviews.queries.policy.drafts import with_part

RABBIT, AGENT, RULES = ".coderabbit.yaml", ".pr_agent.toml", ".opencodereview/rule.json"
GEMINI, GUIDE = ".gemini/config.yaml", ".gemini/styleguide.md"
COPILOT, WEB = ".github/copilot-instructions.md", ".github/instructions/web.instructions.md"
BUGBOT, NESTED = ".cursor/BUGBOT.md", "pay/.cursor/BUGBOT.md"

NOTES = """\
# Review notes

Money is kept in cents. A float
in a price is always a defect.

## Tests
Ask for a test when:
- a branch is added
- a defect is fixed

```python
# Not a heading

total = 0
```
"""
FILES = {
    RABBIT: """\
# Ours
language: de
tone_instructions: Be kind.
reviews:
  profile: assertive
  poem: false
  path_filters: ["!dist/**", "!**/*.{png,svg}", "src/**"]
  path_instructions:
    - {path: "**/*", instructions: Mind the locks.}
    - {path: "api/**", instructions: Check the auth.}
    - {path: "api/**", instructions: Check the tenant.}
""",
    AGENT: """\
[config]
model = "large"
[ignore]
glob = ["*.lock", "vendor/*"]
regex = ['.*\\.min\\.js$', '\\d+\\.sql']
[pr_reviewer]
num_max_findings = 5
extra_instructions = "Mind the clock."
[pr_description]
extra_instructions = "Write a haiku."
""",
    GEMINI: "have_fun: true\nignore_patterns: [gen/**]\n"
    "code_review: {comment_severity_threshold: HIGH, max_review_comments: -1}\n",
    GUIDE: "# Style\n\nNames are whole words.\n",
    COPILOT: "Prefer plain functions.\n",
    WEB: "---\napplyTo: 'web/**/*.{ts,tsx}, ui/**'\n---\nEscape what users typed.\n",
    "REVIEW.md": NOTES,
    BUGBOT: "Flag unclosed files.\n",
    NESTED: "Flag retries without a key.\n",
    RULES: '{"rules": [{"path": "**/*.go", "rule": "Wrap errors."}], "exclude": ["**/pb/**"]}',
}


def imported(files, policy=policy_file.BLANK):
    """The policy's text, once it has taken in these files."""
    return with_part(policy, read_files(files).onto)
