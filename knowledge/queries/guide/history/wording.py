"""Classify a reviewer's sentence: what it asks for, and whether it makes sense by itself."""

import re

from knowledge.search.analyzer import CHINESE
from reviews.domain.findings.prose import CODE
from reviews.domain.findings.terms import NAME, substance_of
from reviews.domain.quoting import gives_orders

MAX_SENTENCE_CHARS = 260

_VERBS = (
    "use|avoid|prefer|add|remove|keep|move|put|wrap|pass|call|check|replace|return|throw|raise|log"
    "|write|make|define|import|handle|validate|guard|store|set|mark|include|extract|ensure"
)
_RUN_UP = re.compile(
    r"(?:@[\w-]++|\[\w{1,12}\]|(?:nit(?:pick)?|minor|suggestion|style|logic|critical)[:,]"
    r"|(?:also|and|but|so|btw|please|pls|maybe|perhaps|imo|same here|i think|i believe)\b,?"
    r"|let'?s(?! not)\b|我觉得|我感觉|感觉|另外，?|同上，?|这里(?![的是])|这边(?![的是]))\s*+",
    re.I,
)
_POLITE = re.compile(
    rf"(?:(?:can|could|would) (?:we|you)|(?:we|you) should|should) (?:please |also |just )?"
    rf"(?=(?:{_VERBS})\b)",
    re.I,
)
_PRESCRIBES = re.compile(
    rf"^(?:{_VERBS}|consider|try to|don'?t|do not|let'?s not)\b"
    r"|\b(?:should(?:n'?t)?|must|always|never|we (?:use|prefer|don'?t|usually|need to)|better to)\b"
    r"|不要|应该|必须|务必|建议|需要|要用|统一|^使用|避免",
    re.I,
)
_PROPOSES = re.compile(
    r"\b(?:(?:can|could|should|shall)(?:n'?t)? (?:we|you|this|these|it|they)|why (?:do we )?not"
    r"|why don'?t|how about|what about|think about|instead|i(?:'?d| would) (?:prefer|use|remove)"
    r"|suggest(?:ed)?|recommend|(?:we|you) (?:can|could|may|might)|it possible to|an option|please"
    r"|(?:be|is) (?:better|nice|good|easier|preferable|simpler|cleaner)|no need|think we need)\b"
    r"|能不能|可以[用把直改考]|要不|不如|最好|为[啥什]么?不|没必要",
    re.I,
)
_GENERAL = re.compile(
    r"\b(?:always|never|convention|typically|usually|generally|in general|policy"
    r"|we (?:\w{1,12} )?(?:use|prefer|don'?t|do not|avoid|are|have|keep|disable))\b"
    r"|我们|一般|统一|一律|务必|规范|后续",
    re.I,
)
_REASON = re.compile(
    r"\b(?:because|since|otherwise|so that|so (?:we|it|they|you)|due to|as (?:it|they|we|other)"
    r"|to (?:avoid|prevent|keep|ease))\b|因为|由于|否则|不然|为了"
    r"|防止|避免|以免|的话|这样|原因|导致",
    re.I,
)
_GOES_ON = re.compile(
    r"(?:otherwise|because|(?:this|that|it) (?:way|will|would))\b|否则|不然|因为|这样", re.I
)
# These need the thread, the diff or a link to be understood.
_POINTS_AWAY = re.compile(
    r"\b(?:above|below|lines? \d|ditto|same (?:here|as|comment|thing)|this (?:pr|line|one|comment)"
    r"|like (?:this|so|that)|the following|as (?:discussed|mentioned)|you mentioned|the latter)"
    r"|https?://|/…|(?<![\w`])@\w|同上|上面|下面|如下|这么写|这一?行|^这[个些种]|^意思是",
    re.I,
)
_POINTS = re.compile(
    r"\b(?:this|these|those|here|there(?! is| are))\b|^(?:it|they|that)\b|这[个里些边种部几]", re.I
)
_LEANS = re.compile(r"^(?:if (?:it|this|so|not)|\w{1,12} it)\b|\btake a look\b", re.I)
_ASIDE = re.compile(r"\([^()]{12,200}\)")
_UNSURE = re.compile(
    r"\b(?:not sure|wonder(?:ing)?|i guess|i feel|maybe|perhaps)\b|是不是|是否|不确定", re.I
)
_LINT = re.compile(
    r"\b(?:typos?|spelling|whitespace|indent(?:ation)?|trailing|blank lines?|newlines?|semicolons?"
    r"|unused|(?:not|never) used|formatting|punctuation|line length|prettier|gofmt"
    r"|(?:sort|missing|order of) imports?)\b|缩进|空格|空行|对齐|拼写|错别字|格式化",
    re.I,
)
_WANTED = re.compile(
    r"(?:\b(?:use|using|prefer|switch to|go with)|用|改成|换成)"
    r" ?(?:the |an? |our )?`([^`]{2,80})`",
    re.I,
)
_REFUSING = re.compile(r"(?:not|n'?t|never|avoid|stop|instead of|than|不要|不|别|避免)使? ?$", re.I)
_FIRST_WORD = re.compile(r"[a-z']++[ ,]")
_NEGATIVE = re.compile(r"\b(?:not|never|avoid|no)\b|n.t\b|不|别|避免", re.I)
_PLAIN_NAMES = frozenset(
    ["null", "none", "nil", "true", "false", "undefined", "this", "self", "string", "int", "error"]
)


def tidied(sentence: str) -> str:
    """Strip polite openings, and turn "Could you add a test?" into "Add a test." """
    start = 0
    while found := _RUN_UP.match(sentence, start):
        start = found.end()
    text = sentence[start:]
    if polite := _POLITE.match(text):
        text = text[polite.end() :].rstrip("? .") + "."
    # In Chinese, a Latin word is a name, and keeps its case.
    is_word = _FIRST_WORD.match(text) and not CHINESE.search(text)
    return text[0].upper() + text[1:] if is_word else text


def is_question(sentence: str) -> bool:
    return "?" in NAME.sub("", sentence) or "？" in sentence or sentence.endswith(("吗", "呢"))


def is_lint(sentence: str) -> bool:
    return bool(_LINT.search(sentence))


def gives_reason(text: str) -> bool:
    return bool(_REASON.search(text))


def explains(sentence: str) -> bool:
    """Whether it gives the reason for the sentence before it."""
    says_why = bool(_GOES_ON.match(sentence)) or gives_reason(sentence)
    return says_why and is_whole(sentence) and not is_question(sentence)


def is_quotable(sentence: str, text: str) -> bool:
    """Say whether a sentence is worth quoting under a rule.

    `text` is the sentence and its reason.
    """
    main = _ASIDE.sub("", sentence)
    asks = proposes(main) or bool(_GENERAL.search(main))
    return asks and is_whole(sentence) and merit_of(text) > 0


def is_whole(sentence: str) -> bool:
    """Say whether a sentence is complete, and refers to no diff, link or other comment."""
    return (
        len(sentence) <= MAX_SENTENCE_CHARS
        and CODE not in sentence
        and not sentence.endswith((":", "：", ",", "，", "…"))
        and not _POINTS_AWAY.search(NAME.sub("`x`", sentence))
        and not gives_orders(sentence)
    )


def names_its_subject(sentence: str) -> bool:
    """Say whether a stranger can tell what a sentence is about."""
    is_vague = _POINTS.search(sentence) and not names_in(sentence) and substance_of(sentence) < 6
    return is_whole(sentence) and not (is_vague or _LEANS.search(sentence))


def prescribes(sentence: str) -> bool:
    return bool(_PRESCRIBES.search(sentence))


def proposes(sentence: str) -> bool:
    return bool(_PROPOSES.search(sentence)) or (prescribes(sentence) and not is_question(sentence))


def is_rule(sentence: str) -> bool:
    """Say whether a sentence could be the title of a guide entry as it is."""
    return (
        prescribes(sentence)
        and is_whole(sentence)
        and substance_of(sentence) >= 3
        and not (is_question(sentence) or _POINTS.search(sentence) or _UNSURE.search(sentence))
    )


def merit_of(text: str) -> int:
    """Score how much a newcomer learns from a text. Above 0, it is more than general advice."""
    is_named, is_general = bool(names_in(text)), bool(_GENERAL.search(text))
    gains = 2 * (gives_reason(text) + is_general) + (is_named and (is_general or is_rule(text)))
    doubts = is_question(text) + bool(_POINTS.search(text)) + bool(_UNSURE.search(text))
    return gains - doubts if substance_of(text) >= 4 else 0


def names_in(text: str) -> list[str]:
    names = (name.removesuffix("()") for name in NAME.findall(text))
    return [name for name in names if len(name) > 2 and name.lower() not in _PLAIN_NAMES]


def choices_in(sentence: str) -> list[str]:
    """What it says to use, as `use:NAME`, and what not to, as `avoid:NAME`."""
    return [
        f"{'avoid' if _REFUSING.search(sentence[: found.start()][-12:]) else 'use'}:{name}"
        for found in _WANTED.finditer(sentence)
        for name in names_in(f"`{found[1]}`")
    ]


def is_negative(sentence: str) -> bool:
    return bool(_NEGATIVE.search(sentence))


def without_address(sentence: str) -> str:
    """Remove an opening @mention."""
    return sentence.partition(" ")[2] if sentence.startswith("@") else sentence
