"""The words of review comments that `likeness` treats specially, in English and Chinese."""

from functools import lru_cache

from reviews.domain.outcomes.stems import stem


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = _words("not no never cannot avoid 不 不要 未 没有 无需 避免")
PIVOTS = _words("instead rather than over with to before after into 而不是 而非 改为 替换为")
BEFORE_A_PLACE = _words("in for on at inside within")
AFTER_A_PLACE = _words(", ; : ， ； ： and but is are can will may causes because so")
# Words that any comment may use or be labelled with, whatever it is about.
_MANNER = NEGATIONS | _words(
    "a an the this that these those it its there here of to by as or if be been being was were has "
    "have had do does could would should might must please consider instead rather than with from "
    "into which when you your we our also currently appears seems like line lines file proper "
    "potential potentially possible issue bug problem critical major minor high medium low nit "
    "nitpick suggestion warning note severity priority "
    "建议 考虑 可以 应该 应当 需要 这里 此处 这个 可能 存在 问题 请 该 此 的 了 被 第 行 中 为 "
    "而不是 而非"
)
_SAME = {
    "add": "missing lacks include specify provide 添加 增加 补充 加上 缺少 缺失",
    "remove": "delete drop 删除 移除 去掉 删掉",
    "use": "prefer 使用",
    "replace": "改为 替换为",
    "unused": "未使用 未被使用 没有使用 没有被使用",
    "unnecessary": "unneeded needless redundant 多余 冗余 不必要",
    "identifier": "specifier specification",
    "function": "method",
    "typo": "misspelled misspelling",
    "wrong": "incorrect",
    "enable": "启用 开启",
    "disable": "禁用",
    "long": "过长 太长",
    "short": "过短 太短",
    "large": "big 过大 太大",
    "small": "过小 太小",
    "increase": "增大 提高",
    "decrease": "reduce 减小 减少 降低",
    "before": "之前",
    "after": "之后",
    "sync": "synchronous 同步",
    "async": "asynchronous 异步",
    "injection": "注入",
    "leak": "泄漏 泄露",
    "vulnerability": "vulnerable 漏洞",
    "password": "密码",
    "secret": "密钥",
    "deadlock": "死锁",
    "overflow": "溢出",
    "crash": "panic 崩溃",
}
_MEANINGS = {stem(word): stem(one) for one, words in _SAME.items() for word in words.split()}
_KNOWN = {*_MANNER, *PIVOTS, *_MEANINGS}
# Longest first, so that "unused" is not read as "not" and "use".
CHINESE = "|".join(sorted((w for w in _KNOWN if not w.isascii()), key=lambda w: (-len(w), w)))


@lru_cache(maxsize=8192)
def meaning_of(word: str) -> str:
    """Reduce a word to one form for all its endings and synonyms. Filler words give ""."""
    if word in _MANNER or word.endswith(("'t", "’t")) or (len(word) < 2 and word.isascii()):
        return ""
    root = stem(word)
    return _MEANINGS.get(root, root)


def traces_of(meaning: str) -> list[str]:
    """Substrings for a quick search: every word with this meaning contains one of them."""
    roots = [meaning, *(root for root, one in _MEANINGS.items() if one == meaning)]
    return [root[: max(1, len(root) - 2)] if root.isascii() else root for root in roots]


def meanings(text: str) -> frozenset[str]:
    return frozenset(map(meaning_of, text.split()))


# These say nothing until something else says what to use, add or fix.
VAGUE = meanings("add remove use replace fix update change call check set handle ensure wrong")
# A comment that brings up one of these is not like an example that does not.
GRAVE = meanings(
    "injection xss csrf ssrf traversal vulnerability security secret password credential token "
    "authentication authorization leak race deadlock overflow crash corruption loss"
)
_OPPOSITES = {
    frozenset(meanings(pair))
    for pair in (
        *("add remove", "add unnecessary", "add unused", "add duplicate", "keep remove"),
        *("enable disable", "allow deny", "increase decrease", "before after", "sync async"),
        *("long short", "large small", "many few", "more less", "more fewer", "min max"),
        *("minimum maximum", "upper lower", "uppercase lowercase", "public private"),
        *("true false", "first last", "read write", "open close", "split merge", "early late"),
        *("extract inline", "required optional", "absolute relative", "leading trailing"),
        *("upgrade downgrade", "broad narrow", "correct wrong", "encode decode"),
    )
}


def are_opposite(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    is_denied = long.endswith(short) and long.removesuffix(short) in ("un", "in", "im", "non")
    return is_denied or frozenset((one, other)) in _OPPOSITES
