"""CODEOWNERS, by each forge's documented matching."""

import pytest

from knowledge.queries.guide.written.owners import Owners, place_of

GITHUB = """
* @all
*.js @js # not @comment
/build/logs/ @logs
docs/* docs@example.com
apps/ @apps
/apps/github
**/cache @cache
!*.py @nobody
[ab].c @literal
my\\ file @space
"""
GITLAB = """
* @all
!*.lock
[Docs][2] @writers
docs/
api/*.md @api
^[Database] @dba
*.sql
[DOCS]
/docs/old/ @archive
"""
GITEA = r"""
.*\\.go @go # a comment
web/.* @web
!web/.* @backend
(broken @nobody
"""


@pytest.mark.parametrize(
    ("text", "path", "expected"),
    [
        (GITHUB, "a.py", "@all"),
        (GITHUB, "web/a.js", "@js"),
        (GITHUB, "build/logs/old/a.js", "@logs"),
        (GITHUB, "x/build/logs/a", "@all"),
        (GITHUB, "docs/a.md", "docs@example.com"),
        (GITHUB, "docs/deep/a.md", "@all"),
        (GITHUB, "x/apps/a", "@apps"),
        (GITHUB, "apps/github/a", ""),
        (GITHUB, "x/cache/y/a", "@cache"),
        (GITHUB, "a.c", "@all"),
        (GITHUB, "my file", "@space"),
        (GITLAB, "docs/a.sql", "@all @writers @dba"),
        (GITLAB, "v2/api/a.md", "@all @api"),
        (GITLAB, "docs/old/a.md", "@all @archive"),
        (GITLAB, "docs/a.lock", "@writers"),
        (GITEA, "cmd/a.go", "@go @backend"),
        (GITEA, "web/a.go", "@go @web"),
        (GITEA, "x/web/ago", "@backend"),
    ],
)
def test_a_file_has_the_owners_that_its_forge_gives_it(text, path, expected):
    forge = {GITHUB: "github", GITLAB: "gitlab", GITEA: "gitea"}[text]
    for table in Owners("CODEOWNERS", text, forge), Owners("CODEOWNERS", text):
        assert " ".join(name for entry in table.of(path) for name in entry.owners) == expected


def test_each_forge_reads_its_own_first_file():
    paths = {".github/CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"}
    assert place_of("github", paths) == ".github/CODEOWNERS"
    assert place_of("gitlab", paths) == "docs/CODEOWNERS"


def test_a_pattern_that_would_backtrack_for_ever_is_matched_at_once():
    assert Owners(".gitea/CODEOWNERS", "(a+)+b @x").of("a" * 200) == []


def test_thousands_of_plain_paths_are_read_but_not_thousands_of_wildcards():
    plain = "".join(f"/parts/p{n}/ @o{n}\n/tests/p{n} @o{n}\n" for n in range(2000))
    assert [entry.owners for entry in Owners("CODEOWNERS", plain).of("tests/p7/a")] == [("@o7",)]
    assert Owners("CODEOWNERS", plain.replace("/p", "/**/p")).of("tests/p7/a") == []
