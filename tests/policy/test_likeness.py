"""What a mute's `like` matches. A false match hides a real finding."""

import pytest

from reviews.domain.findings.titles import title_of
from reviews.domain.policy.likeness import is_like, matcher, opening_of, wording_of

DOCSTRING = "Add a docstring to `load`."
SAME = [
    (DOCSTRING, "**Consider adding docstrings to `save` and `drop`.**\n\nThey help."),
    (DOCSTRING, "### Missing docstring\n\n`save` has none."),
    (DOCSTRING, "_⚠️ Potential issue_ | _🟡 Minor_\n\n**Add a docstring to `save`.**"),
    (DOCSTRING, "![medium](https://example.com/medium.svg)\n\nAdd a docstring to save_all."),
    (DOCSTRING, "**Low Severity**\n\n<!-- DESCRIPTION START -->\nAdd a docstring to saveAll."),
    (DOCSTRING, "[nitpick] Add a docstring to 'save'. Callers cannot tell what it returns."),
    (DOCSTRING, "suggestion (code-quality): Add a docstring to `save`"),
    ("Import of 'Path' is not used.", "Import of 'Tuple' is never used."),
    ("Variable total is not used.", "Variable rows is not used."),
    ("Unused import os.", "Unused import sys."),
    ("Unused import os", "Unused import sys"),
    ("Add a docstring to this function.", "Add a docstring to this method."),
    ("Line too long (121 > 100 characters)", "Line too long (180 > 100 characters)"),
    ("The magic number 30 should be a constant.", "The magic number 86400 should be a constant."),
    ("Consider refactoring `parse`.", "Consider refactoring `render`."),
    ("Add error handling for the upload.", "Add error handling for failed database queries."),
    ("Avoid `any`.", "**Avoid `any`**\n\nIt turns the checker off."),
    ("建议为 `load` 添加文档注释。", "请为 `save_all` 补充文档注释。这样更容易理解。"),
    ("变量 `total` 未使用", "变量 rows_2 未被使用。"),
    ("Неиспользуемый импорт `os`", "Неиспользуемый импорт `sys`"),
]
DIFFERENT = [
    (DOCSTRING, "Add a lock to `load`."),
    (DOCSTRING, "Remove the docstring from `load`."),
    (
        "Add the trailing comma after the last item.",
        "Remove the trailing comma after the last item.",
    ),
    ("This handler is safe for concurrent use.", "This handler is not safe for concurrent use."),
    ("The cached list is sorted by date.", "The cached list is unsorted by date."),
    ("The retry timeout value is too long.", "The retry timeout value is too short."),
    ("Use tabs instead of spaces.", "Use spaces instead of tabs."),
    ("Use `const` instead of `let`.", "Use `let` instead of `const`."),
    ("Avoid `any`.", "Avoid `eval`."),
    ("Import of 'Path' is not used.", "Variable path is not used."),
    ("Remove unused import.", "Remove unused variable."),
    ("Missing null check before reading the user.", "Missing role check before reading the user."),
    ("Typo in the query builder.", "SQL injection in the query builder."),
    ("The debug log prints the whole request.", "The debug log prints the whole request password."),
    ("Remove commented-out code.", "Remove commented-out code and fix the loop."),
    ("_⚠️ Potential issue_\n\n**Typo in a name.**", "_⚠️ Potential issue_\n\n**The lock is kept.**"),
    ("Potential bug. The total is rounded.", "Potential bug. The socket stays open."),
    ("Good change. However, the name is unclear.", "Good change. However, the loop never ends."),
    ("建议添加这个函数的文档注释", "建议删除这个函数的文档注释"),
    ("这个方法是线程安全的", "这个方法不是线程安全的"),
    ("建议添加空值检查", "建议添加权限检查"),
    ("🎉", "⚠️"),
]


def matches(example, message):
    said = is_like(wording_of(example), wording_of(message))
    assert matcher(example)(message) == said
    return said


@pytest.mark.parametrize(("one", "other"), SAME)
def test_the_same_comment_about_other_names_matches(one, other):
    assert matches(one, other)
    assert matches(other, one)


@pytest.mark.parametrize(("example", "other"), DIFFERENT)
def test_an_opposite_or_unrelated_comment_does_not(example, other):
    assert not matches(example, other)


def test_a_comment_is_like_itself_and_like_its_opening():
    long = "The helper " + "builds rows and columns of cells, " * 20
    for message in {long, *(message for pair in SAME + DIFFERENT for message in pair)}:
        assert matches(message, message)
        assert matches(opening_of(message), message)
    assert matches(title_of(long), long)
