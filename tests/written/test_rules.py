"""Which sentences of a team's files are rules, and which of them a guide shows."""

import pytest

from knowledge.queries.guide.written.judging import GOOD, boxes_in, rules_in
from knowledge.queries.guide.written.passages import passages
from tests.written.guides import titles


def good(text, is_markdown=True):
    return [rule.text for rule in rules_in(passages(text, is_markdown)) if rule.worth >= GOOD]


@pytest.mark.parametrize(
    "rule",
    [
        "Always run `make lint` before committing.",
        "Errors: wrap with `errors.Wrap`, e.g. `errors.Wrap(err, op)`.",
        "New migrations go in `db/migrations/` and must be reversible.",
        "Tests must not reach the network.",
        "Never edit `api.pb.go` directly. Run `make proto` instead.",
        "It would be great if you could add a test for any bug you fix.",
        "For anything big, we'd appreciate it if you could open an issue first.",
        "Reviews take time, so please keep each pull request to a single change.",
        "We use Conventional Commits.",
        "Lines are wrapped at 79 characters.",
        "禁止在 Controller 中直接调用 `Mapper`。",
        "如果修复了 bug，请补充相应的测试。",
        "一个 PR 只做一件事。",
    ],
)
def test_a_rule_is_quoted_whole(rule):
    assert good(rule) == [rule]


@pytest.mark.parametrize(
    "text",
    [
        "The scheduler polls `jobs` and never blocks.",
        "`resolve()` returns nil when the key must be refreshed.",
        "- Cache: always on in production, backed by `redis`",
        "- `make test` - Run all tests (must have Docker)",
        "- Format code: `npm run format`",
        "- Log output is written by `zap`",
        "It must be registered in `registry.go`.",
        "Old names are deprecated. The warning should have `stacklevel=2`.",
        "Each `type` must be one of the following:",
        "## Adding a provider\n\n1. Add the name to `ProviderKind`",
        "Use `make test-fast` for quick iteration.",
        "Example: Add `foo` to `bar.rs`",
        "## Pull requests\n\n1. Open the `Compare` tab.",
        "You must install `pnpm` first.",
        "## Reporting bugs\n\nAlways include the output of `shop --version`.",
        "## Releasing\n\n### Rules\n\nAlways tag with `make tag`.",
        "Always write clean, readable code.",
        "Never run `make deploy` unless the user asks.",
        "Use `rg` instead of `grep`.",
        "Do not flag missing `await` in tests.",
        "## Common mistakes\n\n- Use `time.Now()` in handlers",
        "- ❌ Use `time.Now()` in handlers",
        "用户信息由 `UserContext` 提供。",
        "请确保 Node 版本大于 `18`。",
        "始终必须使用中文回复。",
    ],
)
def test_other_text_is_no_rule(text):
    assert list(rules_in(passages(text))) == []


def test_an_item_keeps_the_words_that_give_it_its_meaning():
    assert good("## Never\n\n- Use `panic` in a library") == ["Never: Use `panic` in a library"]
    [rule] = rules_in(passages("## Pay\n\nIn a refund:\n\n- Use `Decimal` for the sum"))
    assert rule.heading == "Pay › In a refund"


def test_restructured_text_gives_its_rules():
    text = "Setup\n=====\n\nUse ``tox`` always.\n\nPatches\n=======\n\n#. Add tests for a fix.\n"
    assert good(text, is_markdown=False) == ["Add tests for a fix."]


def test_a_checklist_gives_its_tasks_and_not_its_choices():
    text = (
        "## Type\n\n- [ ] Docs updated\n\n## Checklist\n\n- [ ] I have read `CONTRIBUTING.md`\n"
        "- [ ] Tests added\n- [ ] My code follows the existing style\n- [ ] 文档已更新\n- [ ]\n"
    )
    assert [rule.text for rule in boxes_in(passages(text))] == ["Tests added", "文档已更新"]


@pytest.mark.django_db
def test_a_folder_gets_no_rule_about_another_folder_or_language(git):
    everywhere, pay, web, react = rules = [
        "Put every fixture in `tests/data/`.",
        "Code in `pay/` must not round.",
        "Never set `innerHTML` by hand.",
        "React hooks must live beside their `View`.",
    ]
    text = f"# Shop\n\n{everywhere}\n\n{pay}\n\n## Web\n\n{web}\n\n## Hooks\n\n{react}\n"
    files = {"pay/tax.py": "1", "web/app.tsx": "1", "tests/data/a.json": "1"}
    git.commit(files=files | {"AGENTS.md": text})
    repo = git.sync()
    assert titles(repo, "written") == rules
    assert titles(repo, "written", "pay") == [everywhere, pay]
    assert titles(repo, "written", "web") == [everywhere, web, react]


@pytest.mark.django_db
def test_a_guide_is_not_filled_with_weak_rules_or_with_one_topic(git):
    rules = [
        "Every endpoint must have integration tests.",
        "Always add a regression test to a bug fix.",
        "New parsers must come with fuzz tests.",
        "Never leave a stray file behind.",
    ]
    git.commit(files={"CONTRIBUTING.md": "\n\n".join(rules)})
    shown = titles(git.sync(), "written")
    assert len(shown) == 2
    assert set(shown) < set(rules[:3])


def test_a_table_of_contents_holds_no_rule():
    assert good("## Pull requests\n\n- [Always run `make lint`](checks.md#lint)\n") == []


def test_a_callout_is_quoted_without_its_marker():
    rule = "Attributes must be documented in the `__init__` docstring."
    assert good(f'!!! note "Attributes"\n    {rule}\n') == [rule]
