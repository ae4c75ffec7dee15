"""A guide begins with what the team wrote for its folder."""

import re
import shutil

import pytest
from django.utils import translation

from knowledge.queries.guide.compose import as_markdown, guide_for
from reviews.formats.targets.blocks import with_block
from reviews.gateways.git import process
from reviews.models import Connection
from reviews.queries.clones import clone_path
from tests.remote_agents.calls import call
from tests.written.guides import entries, titles

pytestmark = pytest.mark.django_db
SIGN = "Sign off every commit with `git commit -s`."
MONEY = "Never store money in a `float`."
HOOKS = "Always name a React hook `useSomething`."
CODE = {"pay/tax.py": "1", "web/app.tsx": "1"}
POLICY = """schema: 1
prompts:
  paths:
    - {path: "pay/**", prompt: "Refunds must be idempotent."}
decisions:
  - {id: redis, paths: ["pay/**/*.py"], text: Sessions live in Redis on purpose.}
  - {id: css, paths: ["web/**"], text: "Look for: inline styles."}
patterns:
  - {id: no-eval, regex: 'eval\\(', paths: ["*.py"], message: Input is evaluated as code.}
"""


def synced(git, files):
    git.commit(files=CODE | files)
    return git.sync()


def test_the_nearest_file_comes_first_and_each_rule_opens_its_line(git, viewer_client):
    files = {".github/CONTRIBUTING.md": f"# Shop\n\n## Commits\n\n{SIGN}\n", "pay/AGENTS.md": MONEY}
    repo = synced(git, files | {"web/CLAUDE.md": HOOKS, "vendor/x/AGENTS.md": HOOKS})
    first = guide_for(repo, "pay").sections[0]
    assert [(item.title, item.facts) for item in first.items] == [
        (MONEY, "pay/AGENTS.md"),
        (SIGN, ".github/CONTRIBUTING.md › Commits"),
    ]
    page, line = first.items[1].url.split("#")
    assert f'id="{line}" data-number="5">Sign off' in viewer_client.get(page).text
    assert titles(repo, "written") == titles(repo, "written", "vendor/x") == [SIGN]


def test_the_page_for_a_quoted_file_shows_no_other_file_and_no_markup(git, viewer_client):
    synced(git, {"AGENTS.md": "<script>alert(1)</script>"})
    assert "&lt;script&gt;" in viewer_client.get("/guide/file?repo=shop&file=AGENTS.md").text
    for query in "repo=shop&file=pay/tax.py", "repo=shop&file=../x", "file=AGENTS.md":
        assert viewer_client.get(f"/guide/file?{query}").status_code == 404


def test_a_rule_links_to_the_forge_when_there_is_one(git):
    repo = synced(git, {"AGENTS.md": f"\n{MONEY}"})
    repo.source = "git@github.com:acme/shop.git"
    [item] = entries(repo, "written")
    assert item.url == "https://github.com/acme/shop/blob/main/AGENTS.md?plain=1#L2"
    for kind, route in {
        "github": "blob/main/AGENTS.md?plain=1",
        "gitlab": "-/blob/main/AGENTS.md?plain=1",
        "gitea": "src/branch/main/AGENTS.md?display=source",
    }.items():
        repo.forge, repo.project = Connection(kind=kind, base_url="https://git.example"), "a/shop"
        markdown = as_markdown(guide_for(repo), "https://reviews.example")
        assert re.search(rf"\(<?https://git.example/a/shop/{re.escape(route)}#L2", markdown)


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        (".github/instructions/a.instructions.md", '---\napplyTo: "pay/**"\n---\n{}', 4),
        (".cursor/rules/a.mdc", "---\nglobs: *.py,*.go\nalwaysApply: false\n---\n{}", 5),
        (".claude/rules/a.md", '---\npaths:\n  - "pay/**/*.py"\n---\n{}', 5),
        ("pay/.cursor/BUGBOT.md", "{}", 1),
        (
            ".coderabbit.yaml",
            "reviews:\n path_instructions:\n - path: pay/**\n"
            "   instructions: |\n     Focus on bugs.\n     {}",
            6,
        ),
    ],
)
def test_instructions_for_chosen_paths_show_only_there(git, path, text, line):
    repo = synced(git, {path: text.format(MONEY)})
    [item] = entries(repo, "written", "pay")
    assert (item.title, item.url.rpartition("#")[2]) == (MONEY, f"L{line}")
    assert titles(repo, "written", "web") == []


def test_links_imports_and_copies_give_each_rule_once(git, viewer_client):
    (git.path / "CLAUDE.md").symlink_to("docs/notes.md")
    files = {"docs/notes.md": MONEY, "GEMINI.md": MONEY, "AGENTS.md": "@docs/git.md\n"}
    found = entries(synced(git, files | {"docs/git.md": f"{SIGN}\n\n{MONEY}"}), "written")
    assert sorted(item.title for item in found) == [MONEY, SIGN]
    assert {viewer_client.get(item.url).status_code for item in found} == {200}


def test_what_ocr_web_published_is_not_quoted_back(git):
    files = {
        "REVIEW.md": with_block("# Review\n", MONEY) + f"\n{SIGN}\n",
        "CONTRIBUTING.md": f"<!-- ocr-web guide: generated. Checksum: 0 -->\n\n{HOOKS}",
    }
    [item] = entries(synced(git, files), "written")
    assert (item.title, item.url.rpartition("#")[2]) == (SIGN, "L7")


def test_a_long_file_gives_a_few_rules_and_a_link_to_the_rest(git):
    rules = "".join(
        f"- Never call `f{n}a`, `f{n}b` or `f{n}c` in `m{n}a` or `m{n}b`.\n" for n in range(40)
    )
    repo = synced(git, {"AGENTS.md": f"# Rules\n\n{rules}"})
    assert len(entries(repo, "written")) == 6
    assert titles(repo, "reading") == ["AGENTS.md"]


def test_a_key_survives_an_edit_elsewhere_in_the_file(git):
    [before] = entries(synced(git, {"AGENTS.md": MONEY}), "written")
    edited = f"# Rules\n\n{SIGN}\n\n" + MONEY.replace(" money ", "\n**money** ")
    assert entries(synced(git, {"AGENTS.md": edited}), "written")[1].key == before.key != ""


def test_a_reader_gets_the_translation_in_their_language(git):
    chinese = "金额必须使用 `Decimal`，禁止使用浮点数。"
    repo = synced(git, {"CONTRIBUTING.md": SIGN, "CONTRIBUTING.zh-CN.md": chinese})
    assert titles(repo, "written") == [SIGN]
    with translation.override("zh-hans"):
        assert titles(repo, "written") == [chinese]


def test_odd_files_do_no_harm(git):
    files = {
        "AGENTS.md": f"# Rules\r\n\r\n{MONEY}\r\n".encode("utf-16"),
        "CLAUDE.md": bytes(range(256)) * 10,
        "GEMINI.md": f"{HOOKS}\n\n" * 20_000,
        "CONTRIBUTING.md": f"Always write `café` in French.\n\n{SIGN}".encode("latin-1"),
        "STYLE.md": "> - " * 5000 + "\n\n" + "[" * 20_000,
        ".coderabbit.yaml": "reviews: [",
        "CODEOWNERS": "\\\n[\n***/**/[ @x\n",
    }
    assert titles(synced(git, files), "written") == [SIGN, MONEY]


def test_git_is_asked_a_few_times_and_not_again_for_the_same_commit(git, monkeypatch):
    repo = synced(git, {f".claude/rules/{n}.md": f"{MONEY} {n}" for n in range(80)})
    calls, environment = [], process._environment
    monkeypatch.setattr(process, "_environment", lambda c: calls.append(c) or environment(c))
    assert titles(repo, "written")
    assert 0 < (first := len(calls)) <= 3
    guide_for(repo)
    assert len(calls) == first


def test_with_no_clone_nothing_is_said_of_the_files(git):
    repo = synced(git, {"AGENTS.md": MONEY, "CODEOWNERS": "* @all"})
    shutil.rmtree(clone_path(repo))
    assert not {"written", "owners", "reading"} & {one.key for one in guide_for(repo).sections}


def test_a_folder_names_its_own_owners(git):
    repo = synced(git, {".github/CODEOWNERS": "* @all\n/pay/ @acme/pay @bo\n"})
    [item] = entries(repo, "owners", "pay")
    assert (item.title, item.facts, item.url[-3:]) == ("@acme/pay, @bo", "Owns /pay/", "#L2")
    assert titles(repo, "owners") == ["@all", "@acme/pay, @bo"]


def test_the_live_policy_gives_its_guidance_decisions_and_patterns(git):
    found = entries(synced(git, {".ocr/policy.yaml": POLICY}), "policy", "pay")
    assert [(item.title, item.url.rpartition("#")[2]) for item in found] == [
        ("Refunds must be idempotent.", "L4"),
        ("Sessions live in Redis on purpose.", "L6"),
        ("Input is evaluated as code.", "L9"),
    ]


def test_an_agent_gets_the_published_policy_and_the_written_rules(git, api):
    synced(git, {".ocr/policy.yaml": POLICY, "AGENTS.md": MONEY})
    given = call(api, "guidance", repo="shop", path="pay/new.py")["structuredContent"]
    assert [(d["title"], d["kind"]) for d in given["decisions"]] == [
        ("Sessions live in Redis on purpose.", "settled")
    ]
    assert [pattern["id"] for pattern in given["patterns"]] == ["no-eval"]
    assert [rule["text"] for rule in given["rules"]] == [MONEY, "Refunds must be idempotent."]
    assert given["rules"][0]["url"].startswith("http://testserver/guide/file?")
