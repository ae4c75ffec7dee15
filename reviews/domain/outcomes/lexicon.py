"""The words that suggest each category, grouped by weight. `a_b` means two words in a row."""

from reviews.domain.findings.taxonomy import Category

LEXICON: dict[Category, dict[float, str]] = {
    Category.SECURITY: {
        6: "vulnerability vulnerable xss csrf ssrf sql_injection command_injection code_injection "
        "path_traversal directory_traversal attacker security_risk cwe cve owasp redos "
        "注入 漏洞 越权 攻击 安全风险 安全隐患 安全问题",
        4: "security insecure attack malicious exploit untrusted sensitive_information "
        "sensitive_data unauthorized plaintext privilege information_leakage buffer_overflow "
        "information_disclosure 敏感 明文 泄露 鉴权",
        2: "injection sanitize credential secret password api_key sensitive unsanitized bypass "
        "encrypt authorization user_input expose 密码 密钥 权限",
        1: "authentication permission escape unsafe deserialize 安全",
    },
    Category.BUG: {
        3: "bug logic_error logical_error infinite_loop by_zero out_of_bounds off_by_one "
        "undefined_behavior data_loss memory_leak resource_leak compilation_error syntax_error "
        "runtime_error incorrectly overflow dangling 死循环 越界 溢出 泄漏 逻辑错误",
        2: "malformed to_fail should_return unsigned defensive guard unless incorrect wrong crash "
        "fail broken break corrupt mismatch unexpected leak regression "
        "uninitialized never will_cause may_cause could_cause can_cause will_not does_not "
        "edge_case boundary overwrite unintended invalid stale truncate defect flaw lost "
        "导致 错误 崩溃 失败 不正确 不会 缺陷 丢失 无法",
        1: "assume preserve reject valid produce cause miss lead_to result_in behavior logic "
        "condition check validate validation "
        "ensure correctly empty negative potential risk prevent problem but however actual "
        "instead_of always skip state return runtime verify compatibility fix case 可能 问题 逻辑 "
        "校验",
    },
    Category.NULL_SAFETY: {
        5: "null_pointer nullpointerexception npe null_check nil_check nil_pointer dereference "
        "null_reference nullreferenceexception optional_chaining 空指针 判空 空值",
        2: "null nil nullptr undefined is_none be_none nullable nonetype typeerror 为空",
    },
    Category.CONCURRENCY: {
        5: "race_condition data_race deadlock thread_safe thread_safety toctou 竞态 死锁 线程安全",
        3: "race concurrent concurrently concurrency mutex 并发",
        1.5: "lock atomic synchronize synchronization thread goroutine await volatile 加锁 线程",
    },
    Category.ERROR_HANDLING: {
        4: "error_handling exception_handling unhandled uncaught swallow try_catch try_except "
        "异常处理 错误处理 捕获",
        2: "exception silently catch panic throw rethrow unchecked gracefully 异常",
        1: "error handle failure raise ignore retry timeout fallback",
    },
    Category.PERFORMANCE: {
        5: "performance inefficient n_1 time_complexity quadratic bottleneck 性能 效率 耗时",
        3: "overhead expensive efficient efficiency memoize slow faster latency recompute "
        "preallocate unnecessary_copy redundant_calculation memory_usage re_render costly 开销",
        1.5: "copy unnecessarily const_reference optimize optimization cache allocation "
        "repeatedly every_time each_iteration "
        "every_call each_call large batch loop multiple_times cpu traversal 缓存 循环 每次",
    },
    Category.MAINTAINABILITY: {
        4: "maintainability readability readable duplication magic_number dead_code refactor "
        "unused commented_out maintainable 可读性 可维护 重复代码 重构 魔法 冗余",
        3: "duplicate redundant simplify extract clarity clearer cleaner maintenance confusing "
        "confusion deprecated concise reuse reusable never_used not_used 简化 抽取 提取 复用 封装",
        2: "to_improve codebase clearly consistency consistent hardcode hard_code constant "
        "unnecessary helper remove maintain "
        "misleading clear unclear understand best_practice debug todo idiomatic simpler complex "
        "clean encapsulate 重复 常量 删除 统一 硬编码",
        1: "purpose nested consider recommend inconsistent improve better prefer import define "
        "move separate "
        "explicit intent future log pattern identical configurable 建议",
    },
    Category.STYLE: {
        4: "naming indentation whitespace formatting camelcase snake_case style_guide code_style "
        "blank_line trailing_space rename 命名 缩进 空格 风格",
        2: "convention style nit lint linter newline descriptive semicolon variable_name 规范 格式",
        1: "name format space",
    },
    Category.TESTS: {
        4: "test_coverage unit_test test_case add_test missing_test flaky untested 单测 测试用例",
        1.5: "test assertion mock coverage fixture 测试",
    },
    Category.DOCUMENTATION: {
        4: "typo spelling misspell docstring javadoc jsdoc readme grammar grammatical changelog "
        "拼写 文档 注释 错别字",
        3: "documentation comment wording phrase plural",
        1.5: "document doc explain describe description clarify sentence translation 说明 文案",
    },
}
