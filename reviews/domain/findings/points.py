"""Pick the sentence that best sums up a review comment, in English or Chinese.

Each sentence is scored by its meaningful words. Start with `point_of`.
"""

import re
from itertools import islice, pairwise

from reviews.domain.findings.prose import CODE, sentences_of
from reviews.domain.findings.terms import NAME, substance_of, verdict_words_in

_SENTENCES_READ = 12
# Minimum scores for a hint and for a point, and the score at which the search stops.
_A_HINT, _LEAST, _ENOUGH = 1, 2, 3
# The penalty for a sentence that only continues the previous one, as with "Otherwise ...".
_LEANING = 1.25
# How much higher a later sentence must score, since people say the main thing first.
_BETTER = 1

_ADDRESS = re.compile(r"https?://(?:www\.)?([^/\s`]{1,100})(/[^\s`]{0,1000}[\w/])?")
_MENTION = re.compile(r"(?<![\w`])@[\w/-]++")
_OPENER = re.compile(
    r"[^\w`'\"“(\[<@#$./*&~-]++|[-.*]++ |@[\w/-]++(?:\[bot\])?|[\[(][\w -]{1,20}[\])]:? "
    r"|(?:(?:style/)?nit(?:pick)?s?|(?:minor|small|tiny|super) \w{1,12}|minor|optional|question|q"
    r"|suggestion|issue|note|non-blocking|thought|sorry|hm++|oh|ah|well|ok|okay|yes|yeah"
    r"|no|nope|yep|right|sure|agreed|done|got it|good (?:catch|point|call)|also|btw|fyi|however"
    r"|(?:hi|hey|hello|thanks|thank you)(?: \w{2,20})?"
    r"|actually|indeed|ditto|similarly|likewise|again|(?:and )?here(?: too)?|as above"
    r"|see (?:my |the )?(?:other|previous) comment|see (?:above|below)"
    r"|(?:the )?same(?: (?:thing|issue|comment))?(?: (?:here|as above|as below))?)"
    r"(?: @[\w-]++)? ?(?:[,:;!—–]|\.++ |-++ |--)"
    r"|(?:and|but|or|so|also|btw|nit|oh|ah|hm++) (?=\w)"
    r"|(?:同上|同理|另外|还有|你好|您好|谢谢|感谢|嗯|好的|是的|这里也是)[，,：:]|另外",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"(?:many )?thank|(?:good|great|nice|awesome) (?:catch|work|job|point|find|idea)|lgtm|welcome"
    r"|(?:sorry|apologies) (?:for|about)|let me know|feel free|happy to|love (?:the|this)|cc\b"
    r"|suggested change$|ditto|same (?:as|here|comment|for|thing|question|issue)"
    r"|see (?:my |the )?(?:above|below|comment|previous|other)|谢谢|感谢|多谢|辛苦|同上",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"(?:\([^()]*+\)|\"[^\"]*+\"|“[^“”]*+”|（[^（）]*+）)[.?!。]?")
_LEANS_ON_ANOTHER = re.compile(
    r"(?:because|otherwise|especially|then|hence|which|e\.g|i\.e|for example|as that"
    r"|if (?:so|not?|(?:we|you|it) (?:do|does|is))(?=,)|this (?:would|will|means|way)"
    r"|that way|of course|in other words|unlike|in (?:that|which) case|something like|to also"
    r"|(?:perhaps |maybe )?(?:it|they|that))\b|因为|否则|不然|比如|所以|这样|说明",
    re.IGNORECASE,
)
_BECAUSE = re.compile(r"\A(?:because |因为)", re.IGNORECASE)
_ASKS_FOR = re.compile(
    r"\b(?:should|please|let'?s|prefer|instead|rather|consider|better|suggest|why|must|rename"
    r"|(?:can|could|shall) (?:we|you)|needs? to|don'?t|avoid|remove)"
    r"|建议|应该|需要|不要|最好|为什么|为啥|是不是|改成",
    re.IGNORECASE,
)
_LEADS_TO_CODE = re.compile(r"(?: (?:as|like|to|be|use|with)|[是成为写于]|如下)$")
# Vague words, which judge or refer to something without naming it.
_VAGUE = re.compile(
    r"\b(?:little|bit|lot|slightly|imo|imho|weird|strange|odd|awkward|confusing|worrying|concerned"
    r"|similar|previous|option|try|feels?|understand|mind|cleaner|clearer|better|enough|way"
    r"|obvious|occur|impetus|functionality|elsewhere|(?:I'm|am I) missing|took me a \w{1,9})\b"
    r"|不合理|不太?对|有问题|实现|逻辑|地方|写法|这[种么些]|部分|是啥|一下|有点",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\b\d++\b")
_CODE_MARKS = re.compile(r"[{};=\[\]<>|&\\]++|\w\(|::|//")
_WORD = re.compile(r"[^\W\d_\u4e00-\u9fff]{2,40}|[\u4e00-\u9fff]{1,2}")


def point_of(markdown: str) -> str:
    """Return the sentence that states a comment's main point, or "" if none is clear alone."""
    return _best(markdown, _LEAST)[0]


def point_of_reply(markdown: str) -> str:
    """Return the sentence that states a reply's main point, or "" if none is clear alone.

    A reply depends on the comment that it answers, so it needs a higher score than in `point_of`.
    """
    best, merit = _best(_BECAUSE.sub("", markdown), _ENOUGH)
    return best if merit == _ENOUGH and not _LEANS_ON_ANOTHER.match(best) else ""


def hint_in(markdown: str) -> str:
    """Like `point_of`, but also accept a sentence that needs context, such as "Can be const"."""
    return _best(markdown, _A_HINT)[0]


def _best(markdown: str, least: float) -> tuple[str, float]:
    best, most, goes_on = "", 0.0, False
    sentences = [*islice(sentences_of(markdown), _SENTENCES_READ), ""]
    for place, (said, following) in enumerate(pairwise(sentences)):
        sentence = _without_opener(said)
        if (weight := _weight(sentence)) < least:
            continue
        is_title = place == 0 and markdown.startswith(("**", "#"))
        merit = min(weight + is_title + bool(_ASKS_FOR.search(sentence)), _ENOUGH)
        merit -= _LEANING if place and _LEANS_ON_ANOTHER.match(sentence) else 0
        if not best or merit >= most + _BETTER:
            best, most = sentence, merit
            goes_on = following == CODE and said[-1].isalnum()
        if most + _BETTER > _ENOUGH:
            break
    best = _ADDRESS.sub(lambda link: link[1] + "/…" * bool(link[2]), best).rstrip(":：,， ")
    return best + "…" * bool(goes_on or _LEADS_TO_CODE.search(best)), most


def _without_opener(sentence: str) -> str:
    start = 0
    while opener := _OPENER.match(sentence, start):
        start = opener.end()
    return sentence[start:]


def _weight(sentence: str) -> float:
    """Score a sentence by its meaningful words. Thanks, asides, links and code score 0."""
    text = _MENTION.sub(" ", _ADDRESS.sub(" ", sentence))
    prose, names = NAME.subn(" ", text)
    words = len(_WORD.findall(prose))
    is_code = 3 * len(_CODE_MARKS.findall(prose)) > words
    if words < 2 - names or not words or is_code or _COURTESY.match(text) or _ASIDE.fullmatch(text):
        return 0
    named, vague = _VAGUE.subn(" ", text)
    # A name says what the sentence is about, so it counts twice.
    slight = vague + verdict_words_in(prose) + len(_NUMBER.findall(prose))
    return substance_of(named) + bool(names) + min(2, slight) / 2
