"""Common kinds of reason for refusing a comment, each with standard advice for a reviewer."""

import re
from typing import NamedTuple


class Theme(NamedTuple):
    """One kind of reason: the advice to give, and the `cue` that recognises it in a reply."""

    advice: str
    cue: re.Pattern[str]
    about: re.Pattern[str]
    """What the comment must have said, for the cue to mean this."""


def _theme(advice: str, *cues: str, about: str = "") -> Theme:
    return Theme(advice, *(re.compile(text, re.IGNORECASE) for text in ("|".join(cues), about)))


MEANT = re.compile(
    r"(?<!not )(?<!n't )\b(?:intentional(?:ly)?|deliberate(?:ly)?|on purpose|by design)\b"
    r"|(?<!不是)(?:故意|特意|刻意|设计如此)",
    re.IGNORECASE,
)
_NOT = r"(?:n['’]t| not| never)"

# A reason belongs to the first theme that it fits, so the narrower ones come first.
THEMES = (
    _theme(
        "Comment only on what the change introduces, and not on older code or on further work.",
        r"\b(?:out of|outside|beyond) (?:the |this )?(?:\w+ )?scope\b|\bpre-?existing\b",
        r"\b(?:follow[ -]?(?:up|on)|separate|another|other|future) (?:pr|mr|pull request)\b",
        rf"{_NOT} (?:related to|part of|introduced (?:by|in)) this\b|\bunrelated to this\b",
        rf"{_NOT} (?:modifying|changing) the existing\b|\bonly moved\b",
        r"历史(?:原因|遗留)|老(?:代码|逻辑)|不在.{0,10}范围|(?:另|下)一?个 ?pr",
    ),
    _theme(
        "Look at how the code nearby does it, and do not ask for a change that departs from that.",
        r"\b(?:consisten(?:t|cy) with (?:the |our )?(?:existing|other|rest|how)|our convention)",
        r"\b(?:matches|follows|mirrors|same as) (?:the |our )?(?:existing|other|rest|upstream)\b",
        r"\bwe (?:seem to |already |also )?(?:use|do)\b[^.]{0,30}\b(?:else|every)where\b",
        r"保持一致|统一(?:行为|风格)|其[他它]地方也",
    ),
    _theme(
        "Before you report a missing check, see whether a caller or the framework makes it.",
        r"\balready (?:\w+ )?(?:handle|check|validat|guard|cover|caught|catch|escap|saniti[sz])",
        r"\b(?:handled|checked|validated|caught|enforced|escaped) (?:by|in|at|upstream|earlier)\b",
        r"(?:上游|上层|外层|调用方|框架)(?:已|会)|(?:判断|校验|检查|验证|判空)过|已经?处理过",
    ),
    _theme(
        "Report a failure only if you can name a caller or an input in this code that causes it.",
        r"\b(?:cannot|can['’]t|never|won['’]t|will not) (?:ever |actually )?(?:happen|occur)",
        r"\b(?:cannot|can['’]t|never|won['’]t) (?:be )?(?:null|nil|none|empty|undefined)\b",
        rf"{_NOT} (?:be )?(?:called|reached)\b",
        r"\b(?:is|are) always (?:set(?! to)|present|defined|non-\w+)\b|\bis guaranteed\b",
        r"\bonly (?:ever )?(?:called|invoked)\b|\bsingle[ -]threaded\b|\bunreachable\b",
        r"不(?:会|可能)(?:出现|发生|为|是|并发)|一定(?:会|有|存在)",
    ),
    _theme(
        "Do not ask for a change that would break existing users.",
        r"\bbackwards?[ -]compat|\b(?:would|will) be a breaking change\b",
        r"\bbreak (?:\w+ )?(?:existing|users|clients|callers)\b",
        r"\bexisting \w+ (?:would|will) break\b",
        r"(?:为了|需要|向[后下前])兼容",
    ),
    _theme(
        "Suggest an API or a feature only if you know that the version in use here has it.",
        rf"\bunsupported (?:by|in|on)\b|{_NOT} (?:yet )?(?:support(?:ed)?|available (?:in|on))\b",
        r"不支持",
    ),
    _theme(
        "Do not hold tests, examples, scripts and generated files to the rules of production code.",
        r"\b(?:just|only) (?:an? |(?:used )?(?:in|for|by) (?:the )?)(?:test|example|demo|script)",
        r"\b(?:test|example|sample|generated|vendored|throwaway) (?:code|file|fixture|helper)s?\b",
        r"\b(?:auto-?generated|one-off|test-only|dev-only)\b",
        r"(?:只是|仅用于|只用于)(?:测试|示例)|(?:测试|示例)代码|自动生成",
    ),
    _theme(
        "Suggest an optimisation only for code that runs often or on much data.",
        rf"{_NOT} (?:\w+ ){{0,4}}(?:hot (?:path|loop)|performance[ -]critical|bottleneck)\b",
        r"\bnegligible\b|\bpremature optimi|\bmicro-?optimi|\b(?:runs?|called) (?:only )?once\b",
        r"性能(?:影响不大|不敏感)|只(?:会)?(?:执行|调用)一次|数据量(?:很小|不大)",
    ),
    _theme(
        "Do not ask for more abstraction or more cases than the code needs today.",
        r"\boverkill\b|\bover-?engineer|\byagni\b|\bkeep (?:it|this|things) simple",
        r"过度设计",
    ),
    _theme(
        "Before you call code unnecessary, find out what depends on it.",
        r"(?:\bis|\bare|['’]s) (?:still |actually |indeed )?(?:needed|required|necessary)\b",
        r"(?<!not )\b(?:needed|required|necessary) (?:for|to|because|as|by|since)\b",
        r"\b(?:we|i) (?:do |still )?need\b(?! to)|\bwithout (?:it|this)\b",
        r"^otherwise\b|\bis there to\b",
        r"(?<!不)需要|不然|否则",
        about=r"\b(?:remove|unnecessary|redundant|unused|needed|necessary)\b|不需要|多余|去掉|删",
    ),
    _theme(
        "The team made these choices on purpose, so do not question them again.",
        MEANT.pattern,
    ),
)


def theme_of(raised: str, reason: str) -> Theme | None:
    return next((t for t in THEMES if t.cue.search(reason) and t.about.search(raised)), None)
