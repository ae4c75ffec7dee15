"""Find the sentence that carries a comment's point, in English or Chinese."""

import re
from itertools import islice

from reviews.domain.findings.prose import sentences_of
from reviews.domain.findings.terms import NAME, substance_of

_SENTENCES_READ = 12
# A sentence stands by itself with this much to say, and saying more than enough is no better.
_LEAST, _ENOUGH = 2, 4
# What a sentence loses for each one that stands before it.
_LATER = 0.6

_ADDRESS = re.compile(r"https?://(?:www\.)?([^/\s`]{1,100})(/[^\s`]{0,1000}[\w/])?")
_MENTION = re.compile(r"(?<![\w`])@[\w/-]++")
_OPENER = re.compile(
    r"[^\w`'\"“(\[<@#$./-]++|[-.]++ |@[\w/-]++(?:\[bot\])?|[\[(][\w -]{1,20}[\])]:? "
    r"|(?:nit(?:pick)?s?|(?:minor|small|tiny|super) \w{1,12}|minor|optional|question|suggestion|q"
    r"|note|non-blocking|hi|hey|hello|thanks|thank you|sorry|hm++|oh|ah|well|ok|okay|yes|yeah|no"
    r"|nope|yep|right|sure|agreed|done|good (?:catch|point|call)|also|btw|fyi|ditto|similarly"
    r"|likewise|again|(?:the )?same(?: (?:thing|issue|comment))?(?: (?:here|as above|as below))?"
    r"|(?:and )?here(?: too)?|as above)(?: @[\w-]++)? ?(?:[,:;!—–]|\.++ |-++ )"
    r"|(?:and|but|or|so|also|btw|nit|hm++) (?=\w)"
    r"|(?:同上|同理|另外|还有|你好|您好|谢谢|感谢|嗯|好的|是的|这里也是)[，,：:]",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"(?:many )?thank|(?:good|great|nice|awesome) (?:catch|work|job|point|find|idea)|lgtm|welcome"
    r"|(?:sorry|apologies) (?:for|about)|let me know|feel free|cc\b|(?:same|ditto)\b"
    r"|see (?:my |the )?(?:above|below|comment|previous|other)|谢谢|感谢|多谢|辛苦|同上",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"(?:\([^()]*+\)|\"[^\"]*+\"|“[^“”]*+”|（[^（）]*+）)[.?!。]?")
_LEANS_ON_ANOTHER = re.compile(
    r"(?:because|otherwise|especially|then|which|e\.g|i\.e|for example|if (?:so|not)|that way"
    r"|in (?:that|which) case|something like|it|they|that|these are)\b"
    r"|因为|否则|不然|比如|所以|这样",
    re.IGNORECASE,
)
_ASKS_FOR = re.compile(
    r"\b(?:should|please|let'?s|prefer|instead|rather|consider|better|suggest|why|must|rename"
    r"|(?:can|could|shall) (?:we|you)|needs? to|don'?t|avoid|remove)"
    r"|建议|应该|需要|不要|最好|为什么|为啥|是不是|改成",
    re.IGNORECASE,
)
_CODE_MARKS = re.compile(r"[{};=\[\]<>|&\\]++|\w\(|::|//")
_WORD = re.compile(r"[^\W\d_\u4e00-\u9fff]{2,40}|[\u4e00-\u9fff]{1,2}")


def point_of(markdown: str) -> str:
    """The whole sentence that carries a comment's point, or "" if none stands by itself."""
    said = map(_without_opener, islice(sentences_of(markdown), _SENTENCES_READ))
    standing = [(one, weight) for one in said if (weight := _weight(one)) >= _LEAST]
    if not standing:
        return ""
    is_titled = markdown.lstrip().startswith(("**", "#")) and standing[0][0] in markdown[:400]
    scores = [
        min(weight, _ENOUGH)
        + bool(_ASKS_FOR.search(one))
        - 2 * bool(_LEANS_ON_ANOTHER.match(one))
        - _LATER * place
        for place, (one, weight) in enumerate(standing)
    ]
    best, _ = standing[0 if is_titled else scores.index(max(scores))]
    return _ADDRESS.sub(lambda link: link[1] + "/…" * bool(link[2]), best).rstrip(":：,， ")


def _without_opener(sentence: str) -> str:
    start = 0
    while opener := _OPENER.match(sentence, start):
        start = opener.end()
    return sentence[start:]


def _weight(sentence: str) -> int:
    """How much it says. A courtesy, an aside, a link and a line of code say nothing."""
    text = _MENTION.sub(" ", _ADDRESS.sub(" ", sentence))
    prose, names = NAME.subn(" ", text)
    words = len(_WORD.findall(prose))
    is_code = 3 * len(_CODE_MARKS.findall(prose)) > words
    if words < 2 - names or not words or is_code or _COURTESY.match(text) or _ASIDE.fullmatch(text):
        return 0
    # A name says what the sentence is about, so it counts twice.
    return substance_of(text) + bool(names)
