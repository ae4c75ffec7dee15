"""A list of common review practices, each with the phrases that ask for it.

Reviewers seldom repeat each other's words, so a practice groups comments that share no wording.
Each is narrow enough that its title is true of every comment that it matches.
"""

from typing import NamedTuple

from django.utils.translation import gettext_noop

from knowledge.queries.guide.history.phrases import Phrase, Phrasebook, phrases


class Practice(NamedTuple):
    """A common piece of review advice, with the phrases that show that a sentence gives it."""

    key: str
    title: str
    needs: list[frozenset[Phrase]]
    """A sentence matches if it has a phrase from each of these sets."""
    unless: frozenset[Phrase]


def _practice(key: str, title: str, *needs: str, unless: str = "") -> Practice:
    return Practice(key, title, [phrases(one) for one in needs], phrases(unless))


_NO_NEED = "no need, dont need, not need, unnecessary, remove, do we need, 不需要, 不用, 没必要"

# fmt: off
PRACTICES = (
    _practice(
        "tests", gettext_noop("Cover new and changed behaviour with tests."),
        "add a test, add tests, add some tests, add unit test, add a unit test, need a test, "
        "need tests, have a test, missing test, write a test, write tests, regression test, "
        "test coverage, isnt covered, not covered, isnt tested, not tested, untested, "
        "补单测, 充单测, 个单测, 下单测, 写单测, 加单测, 补测试, 加测试, 个测试, 下测试, "
        "补充测试, 单元测试",
        unless=_NO_NEED),
    _practice(
        "parametrize", gettext_noop("Write similar test cases as one parameterized test."),
        "parametrize, parameterize, parametrise, subtest, table driven, 参数化, 表驱动",
        "test, pytest, subtest, case, 测试, 单测", unless="query, sql"),
    _practice(
        "sleep", gettext_noop("Wait for a condition in tests, not for a fixed time."),
        "sleep, fixed wait, waitfortimeout, fixed delay, hardcoded timeout, hard coded wait",
        "flaky, flakiness, test, fixed wait, 测试, 单测"),
    _practice(
        "reuse", gettext_noop("Use the helper or component that already exists."),
        "reuse the, re use the, reuse existing, already existing, use the existing, use existing, "
        "we already have a, we already do this, there is a util, there is already a, "
        "theres already a, already available in, reinvent, reimplement, "
        "复用, 已经内置, 现成的, 已有的, 重复造",
        unless="connection, buffer, test for, 内存, 连接"),
    _practice(
        "duplication", gettext_noop("Move repeated code into one shared place."),
        "code duplication, duplicate code, duplicate logic, logic is duplicated, "
        "command is duplicated, "
        "we repeat it, to avoid duplication, reduce duplication, avoid repetition, repeated code, "
        "repeated logic, "
        "copy paste, duplicated across, extract common, extract shared, "
        "重复代码, 代码重复, 重复的逻辑, 一模一样, 重写一遍, 公共方法, 公共函数"),
    _practice(
        "constants", gettext_noop("Give fixed values a named constant."),
        "magic number, magic string, magic value, named constant, into a constant, as a const, "
        "to a constant, "
        "as a constant, use a constant, use constants, use the constant, define a constant, "
        "魔法数, 魔数, 成常量, 为常量, 个常量, 抽成一个变量, 单独的变量", unless=_NO_NEED),
    _practice(
        "configurable", gettext_noop("Do not hard-code paths, addresses and settings."),
        "hardcode, hard code, 硬编码, 写死",
        "configurable, config, configuration, environment variable, env, url, path, port, 配置, "
        "环境变量",
        unless="secret, password, credential, fine, ok"),
    _practice(
        "names", gettext_noop("Choose names that say what a thing is or does."),
        "descriptive name, meaningful name, clearer name, better name, friendly name, "
        "name is confusing, name is confuse, name is misleading, misleading name, meaningless, "
        "rename, name this, this naming, 改名, 命名, 名字",
        "descriptive, meaningful, meaningless, clear, clearer, clarity, better, friendly, "
        "confusing, confuse, "
        "misleading, reflect, 清楚, 清晰, 语义, 歧义, 误解",
        unless="consistent, consistency, inconsistent, 统一"),
    _practice(
        "naming", gettext_noop("Name things as the code around them does."),
        "naming, name, terminology, 命名",
        "convention, consistent with, inconsistent with, for consistency, inconsistent naming, "
        "naming consistency, 统一, 规范, 一致"),
    _practice(
        "commented", gettext_noop("Delete unused code instead of commenting it out."),
        "commented out, commented code, 注释掉", "remove, delete, drop, clean, 删, 不要"),
    _practice(
        "debugging", gettext_noop("Leave no debugging output in a change."),
        "console log, debug log, debug statement, debug print, print statement, debug code, 调试",
        "remove, delete, leftover, left over, 删, 去掉"),
    _practice(
        "why", gettext_noop("Explain in a comment what the code cannot say, such as why."),
        "add a comment, add a code comment, add comments, add some comments, leave a comment, "
        "make a comment, "
        "worth a comment, comment explaining, comment to explain, deserves a comment, "
        "加注释, 个注释, 下注释, 补充注释", unless=_NO_NEED),
    _practice(
        "obvious", gettext_noop("Leave out comments that only repeat the code."),
        "what comments are, redundant comment, obvious comment, unnecessary comment, "
        "comment is redundant, comment is unnecessary, self explanatory, 多余的注释"),
    _practice(
        "docs", gettext_noop("Update the documentation along with the change."),
        "update the docs, update the documentation, update the readme, should be documented, "
        "worth documenting, needs to be documented, document this, add documentation, add docs, "
        "to the docs, 更新文档, 补充文档, 文档也, 补文档, 下文档", unless=f"{_NO_NEED}, link"),
    _practice(
        "changelog", gettext_noop("Record changes that users will notice in the release notes."),
        "release note, changelog, newsfragment, changeset, 更新日志",
        "add, need, missing, include, write, entry, mention, doc this, 加, 补, 缺, 需要",
        unless=f"{_NO_NEED}, checked"),
    _practice(
        "versioned", gettext_noop(
            "Mark new and changed features in the docs with `versionadded` or `versionchanged`."),
        "versionadded, versionchanged", unless=_NO_NEED),
    _practice(
        "compatible", gettext_noop("Keep public interfaces working, or deprecate them first."),
        "breaking change, backward compatible, backwards compatible, backward compatibility, "
        "backwards compatibility, backwards incompatible, deprecate this, deprecation period, "
        "deprecation path, deprecation shim, break existing, 向后兼容, 向下兼容, 破坏性, 兼容旧, "
        "兼容老",
        unless=f"{_NO_NEED}, not a breaking, fine"),
    _practice(
        "translate", gettext_noop("Put the text that users see through translation."),
        "i18n, translation needed, add a translation, add translation, needs translation, "
        "be translated, translation key, usetranslation, be localized, internationalization, "
        "国际化, 多语言", unless=f"{_NO_NEED}, not be translated, typo, json file"),
    _practice(
        "tokens", gettext_noop("Take colours and spacing from the theme."),
        "semantic color, semantic token, design token, theme color, css variable, color token, "
        "hardcoded color, hard coded color, spacing token, 主题色, 颜色变量"),
    _practice(
        "accessible", gettext_noop("Make the interface work with a screen reader and a keyboard."),
        "screen reader, screenreader, a11y, for accessibility, accessibility issue, "
        "improve accessibility, keyboard navigation, 无障碍"),
    _practice(
        "any", gettext_noop("Give values their real type instead of `any` or a cast."),
        "as any, any type, type any, type assertion, type cast, typecasting, ts ignore, 类型断言",
        "avoid, dont, do not, never, instead, remove, replace, unsafe, proper, 不要, 避免, 去掉"),
    _practice(
        "specific", gettext_noop("Raise and catch specific exceptions."),
        "specific exception, concrete exception, custom exception, customized exception, "
        "broad exception, bare except, generic exception, blind exception, 具体的异常"),
    _practice(
        "swallow", gettext_noop("Do not let errors pass silently."),
        "swallow, silently ignore, silently fail, fail silently, silent failure, empty catch, "
        "empty except, 吞掉, 吞了, 静默"),
    _practice(
        "failure", gettext_noop("Handle the failure of calls that can fail."),
        "add error handling, missing error handling, lacks error handling, no error handling, "
        "add proper error handling, benefit from error handling, handle the error, "
        "check the error, "
        "unhandled, unchecked error, 错误处理, 异常处理, 处理错误, 处理异常", unless=_NO_NEED),
    _practice(
        "messages", gettext_noop("Write error messages that say what went wrong, and with what."),
        "error message, exception message, 错误信息, 报错信息, 错误提示",
        "useful, helpful, descriptive, informative, include, specific, clearer, context, 明确, "
        "具体"),
    _practice(
        "null", gettext_noop("Check for a missing value before using it."),
        "null check, nil check, undefined check, none check, check for null, check for nil, "
        "null pointer, nil pointer, null dereference, against undefined, against an undefined, "
        "against null, against missing, 判空, 空指针",
        unless=f"{_NO_NEED}, redundant"),
    _practice(
        "bounds", gettext_noop("Check the bounds before reading from a buffer or a list."),
        "out of bounds, bounds check, index out of range, buffer overflow, invalid memory, 越界",
        unless=_NO_NEED),
    _practice(
        "inputs", gettext_noop("Validate or escape input before it reaches a query, path or page."),
        "injection vulnerability, sql injection, command injection, shell injection, "
        "injection risk, "
        "xss, path traversal, sanitize input, isnt sanitized, not sanitized, unsanitized, "
        "user provided value, 注入漏洞, 注入风险, sql 注入",
        unless=_NO_NEED),
    _practice(
        "secrets", gettext_noop("Keep secrets out of the code and the logs."),
        "secret, password, credential, api key, access token, sensitive, 密钥, 密码, 敏感",
        "hardcode, hard code, log, leak, expose, plaintext, plain text, 泄露, 明文, 日志, 硬编码",
        unless="case sensitive, 没有"),
    _practice(
        "transaction", gettext_noop("Make writes that belong together in one transaction."),
        "in a transaction, single transaction, database transaction, same transaction, "
        "without a transaction, 事务", "wrap, atomic, use, partial, 放, 加, 同一"),
    _practice(
        "race", gettext_noop("Guard shared state against requests that run at the same time."),
        "race condition, data race, thread safe, toctou, 竞态, 并发安全, 线程安全",
        unless=_NO_NEED),
    _practice(
        "idempotent",
        gettext_noop("Write migrations that are safe to run twice, as with `IF NOT EXISTS`."),
        "if not exists, if exists, idempotent, 幂等, 防御性",
        "migration, table, column, 表, 迁移"),
    _practice(
        "queries", gettext_noop("Fetch rows in one query, not in one query each."),
        "n 1 query, n 1 problem, query per, query in a loop, query inside the loop, 循环查询, "
        "批量查询"),
    _practice(
        "release", gettext_noop("Release files, connections and timers on every path."),
        "resource leak, memory leak, connection leak, goroutine leak, never closed, not closed, "
        "内存泄漏, 内存泄露, 资源泄"),
    _practice(
        "pin", gettext_noop("Pin dependencies and images to a known version."),
        "pin, unpinned, immutable version, 锁定, 固定",
        "version, dependency, image, action, sha, 版本",
        unless=f"{_NO_NEED}, dont, unpin, why, 不要"),
    _practice(
        "quote", gettext_noop("Quote variables in shell scripts."),
        "unquoted, quote the variable, quote variable, wrap it in quotes",
        "variable, expansion, split, shell"),
    _practice(
        "features", gettext_noop("Ask for a feature flag instead of checking which backend it is."),
        "feature flag, db feature, database feature", "backend, vendor, connection, db, database",
        unless=_NO_NEED),
    _practice(
        "renders", gettext_noop("Avoid needless re-rendering."),
        "rerender, re render, 重渲染, 重新渲染, 重复渲染",
        "avoid, unnecessary, cause, prevent, every, 避免, 造成, 导致"),
    _practice(
        "early", gettext_noop("Return early instead of nesting."),
        "early return, return early, guard clause, 提前返回",
        "nest, indent, simplify, readable, 嵌套"),
    _practice(
        "focused", gettext_noop("Keep unrelated changes for a pull request of their own."),
        "unrelated change, change is unrelated, seems unrelated, looks unrelated, "
        "unrelated to this pr, in a separate pr, into a separate pr, its own pr, "
        "无关的改动, 无关的修改, 单独提 pr, 单独的 pr", unless="i will, ill, later, follow up"),
    _practice(
        "logger", gettext_noop("Log through the project's logger."),
        "use the logger, use a logger, use logger, structured logging, logging module, "
        "scoped logger",
        "print, console, instead, println"),
)
# fmt: on

PLATITUDES = frozenset({"tests", "why", "names", "naming", "duplication", "failure", "docs"})
"""The practices that are so general that the guide needs more pull requests to list them."""

_BOOK = Phrasebook(one for p in PRACTICES for some in (*p.needs, p.unless) for one in some)


def practices_in(sentence: str) -> list[Practice]:
    if not (found := _BOOK.found_in(sentence)):
        return []
    return [
        practice
        for practice in PRACTICES
        if not any(map(found.isdisjoint, practice.needs)) and found.isdisjoint(practice.unless)
    ]
