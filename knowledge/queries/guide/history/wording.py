"""Tell a sentence that a stranger can follow from one that needs its thread."""

import re
from itertools import pairwise

from reviews.domain.findings.prose import CODE, paragraphs_of, sentences_in
from reviews.domain.findings.terms import NAME, terms_in
from reviews.domain.quoting import gives_orders

MAX_SENTENCE_CHARS = 240
_MIN_WORDS = 5
_SHORT_NAME_CHARS = 2
# "It" this far into a sentence usually means something that the sentence has named.
_NAMED_BY_WORD = 6

_CHINESE = re.compile(r"[\u4e00-\u9fff]")
_NAME = re.compile(
    r"((?:`[^`]{1,240}`)|(?<!\w)'[\w.-]{1,60}')|(?<![\w./-])(?!e\.g|i\.e)((?=[\w./-]{0,60}?(?:[a-z][A-Z]|\w_\w|\w\.[a-z]{2}"
    r"|\w\())[\w./-]{1,80}+)",
    re.ASCII,
)
_OPENER = re.compile(
    r"(?:[^\w`'\"“(]|@[\w-]{1,40}|\[[\w -]{1,20}\]|(?:nit(?:pick)?|minor|optional|suggestion|note"
    r"|rule violated|style|thanks|yes|yeah|no|hm+|ok|again|in general|generally|however) ?[,:.!-]"
    r"|(?:also|and|but|so|btw|nit|imo|imho|fwiw|maybe|perhaps|ideally|personally|please|pls|just"
    r"|i (?:think|feel like|believe|guess)(?: that)?)\b,?(?= )"
    r"|另外|还有|同上|我?(?:感觉|觉得)|这[里边](?![的是])){1,12}+",
    re.IGNORECASE,
)
_POLITE = re.compile(
    r"(?:(?:can|could|would) (?:you|we)|let['’]?s|you (?:should|need to)|sh(?:ould|all) we"
    r"|i(?:['’]d| would)(?: (?:suggest|recommend|prefer) to| rather)?(?! \w{1,12}ing| suggest| rec"
    r"| prefer| like| love| expect| think)|it(?:['’]d|['’]s| would| is| might)(?: be)? "
    r"(?:better|best|nice|good|great|preferable|recommended) to)"
    r"(?: (?:please|also|just|maybe|perhaps)){0,3} (?!(?:not|have|get|be|see|explain|say|go)\b)",
    re.IGNORECASE,
)
_CONSIDERED = re.compile(
    r"(?:have you considered|(?:how|what) about|i(?:['’]d| would)? (?:suggest|recommend)) "
    r"(?=\w{1,20}ing )",
    re.IGNORECASE,
)
_HERE = re.compile(r" here(?: (?:too|as well))?(?=[.,?!]|$| instead| to )|,? please(?=[.?!]?$)")
_POINTS = re.compile(
    r"\b(?:this|these|those|here|above|below|ditto|same|such|both|also|again|too|either|as well"
    r"|lines?|currently|now|still|previous\w{0,2}|earlier|former|latter|suggest\w{0,4}|original"
    r"|resolve|be (?:fine|enough|ok|okay|good)"
    r"|properly|accordingly|similar\w{0,2}|something|somehow|stuff|instead(?! of)"
    r"|the (?:pr|following|rest|others?|first|second|last|new|old|current|change)|that one"
    r"|i|me|my|you|your|he|she|maybe|probably|perhaps|wonder\w{0,3}|not sure|thanks?|nice|great"
    r"|(?:do|does|for|of|with|to|like|about|in|on) that|that(?:'s| is| would| will))\b"
    r"|^(?:that|there|otherwise|then|or|which|because|since|e\.g|i\.e|for example|instead|like)\b"
    r"|https?:|[#@]\w|\b[0-9a-f]{7,40}\b|\.\.|…"
    r"|这|那|上面|下面|上方|此处|该[^，。]|它|同样|同上|[我你](?!们)|也|是不是|是否|为啥|吗|呢|参考",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"\b(?:it|its|they|them|their|one|ones)\b", re.IGNORECASE)
_ASKS = re.compile(
    r"(?:always |try to )?(?:use|avoid|prefer|add|keep|remove|make|ensure"
    r"|put|move|wrap|return|check|validate|handle|follow|include|document|replace|call|pass|log"
    r"|write|define|declare|set|name|import|throw|raise|store|mark|run|update|extract|delete|split"
    r"|sanitize|escape|guard|prevent|pin|test|stick|leave|create|close|release) "
    r"|(?:never|always|do not|don['’]t|let['’]?s not|consider \w{1,20}ing) ",
    re.IGNORECASE,
)
_NORM = re.compile(
    r"\b(?:should|shouldn['’]t|must|needs? to|better to|prefer\w{0,4}|discouraged|recommended"
    r"|we (?:\w{1,12} )?(?:use|avoid|never|always|don['’]t|do not|try to))\b"
    r"|不要|不应该?|不能|不建议|应该|需要|必须|务必|建议|避免|统一|尽量|最好",
    re.IGNORECASE,
)
_ALWAYS = re.compile(
    r"^(?:try to )?(?:avoid|prefer|do not|don['’]t|let['’]?s not)\b|\b(?:always|never|every|must"
    r"|usually|generally|typically|all (?:the )?new|we (?:use|avoid|prefer|don['’]t|do not|try to))"
    r"\b|^(?!we )(?:[\w-]{1,20} ){0,2}\w{2,20}s (?:should|need to)\b"
    r"|不要|不建议|务必|尽量|一律|都要",
    re.IGNORECASE,
)
_ONE_PLACE = re.compile(r"\b(?:the|another)\b", re.IGNORECASE)
_MORE = re.compile(r"\b(?:another|couple|few|some|extra|more tests?)\b", re.IGNORECASE)
_CITED = re.compile(r"[ :,-]{1,3}(?:see |ref )?https?://\S{1,300}$")
_FOR_EXAMPLE = re.compile(r"\((?:e\.g|eg|like|such as|for example)[^()]{1,120}\)")
_ADDRESSED = re.compile(r"^(?:@[\w-]{1,40}(?:\[bot\])?[ ,:，：]{1,3}){1,5}")
_WHY = re.compile(
    r"\b(?:because|since|so that|so (?:we|it|they|people|users)|otherwise|as (?:it|they|we)"
    r"|to (?:avoid|prevent|keep|ensure|reduce)(?! (?:any )?(?:confusion|potential|consistency))"
    r"|(?:can|could|will|would|may) "
    r"(?:lead|cause|break|expose|hide))\b|因为|否则|不然|以免|避免|防止|导致|的话|方便|便于",
    re.IGNORECASE,
)


def sentences_of(markdown: str) -> list[str]:
    lines = (line for line in paragraphs_of(markdown) if line != CODE)
    return [sentence for line in lines for sentence in sentences_in(line)]


def names_in(sentence: str) -> set[str]:
    """Names from the code, in backticks or not, unless they are only given as examples."""
    names = _NAME.findall(_FOR_EXAMPLE.sub("", sentence))
    return {(one or other).strip("`'.").removesuffix("()").casefold() for one, other in names}


def spans_in(sentence: str) -> set[str]:
    return {span for span in NAME.findall(sentence) if len(span) > _SHORT_NAME_CHARS}


def pairs_in(sentence: str) -> set[frozenset[str]]:
    """Each two telling words that stand side by side, such as "feature flag", in either order."""
    words = [terms_in(word) for word in sentence.split()]
    return {one | other for one, other in pairwise(words) if len(one) == len(other) == 1}


def without_mentions(sentence: str) -> str:
    return _ADDRESSED.sub("", sentence)


def plainly(sentence: str) -> str:
    """Without its hedges and courtesies: "Nit: could you use X here?" becomes "Use X."."""
    text = _without_opener(sentence)
    if text.lower().startswith(("prefer ", "avoid ")):
        text = _CITED.sub("", text)
    if considered := _CONSIDERED.match(text):
        text = f"Consider {text[considered.end() :]}".rstrip("?")
    elif polite := _POLITE.match(text):
        text = _without_opener(text[polite.end() :]).rstrip("?")
    text = _HERE.sub("", text).rstrip(" 吧哈")
    is_chinese = bool(_CHINESE.search(text))
    if text.partition(" ")[0].islower() and not (is_chinese or _NAME.match(text)):
        text = text[0].upper() + text[1:]
    is_open = text[-1:].isalnum() or text.endswith(("`", ")"))
    return text + ("。" if is_chinese else ".") * is_open


def _without_opener(text: str) -> str:
    opener = _OPENER.match(text)
    return text[opener.end() :] if opener else text


def is_a_sentence(text: str) -> bool:
    return len(text.split()) + len(_CHINESE.findall(text)) // 2 >= _MIN_WORDS


def stands_alone(sentence: str) -> bool:
    """Whether it is a whole statement that points at nothing outside itself."""
    if len(sentence) > MAX_SENTENCE_CHARS or not sentence.endswith((".", "。", "!", "！")):
        return False
    prose = _NAME.sub("X", sentence)
    pronoun = _PRONOUN.search(prose)
    return (
        (is_a_sentence(prose) or (prose.startswith(("Avoid ", "Prefer ")) and prose.count(" ") > 1))
        and not (pronoun and prose.count(" ", 0, pronoun.start()) < _NAMED_BY_WORD)
        and not (_POINTS.search(prose) or re.search(r"[?？{}=<>|`\[\]]", prose))
        and prose.count("(") == prose.count(")")
        and not gives_orders(sentence)
    )


def directs(sentence: str) -> bool:
    """Whether it says what to do, and not only what is."""
    return bool(_ASKS.match(sentence) or _NORM.search(sentence))


def says_why(sentence: str) -> bool:
    return bool(_WHY.search(sentence))


def is_a_norm(sentence: str) -> bool:
    """Whether it speaks of every case."""
    return bool(_ALWAYS.search(sentence))


def asks_for_more(sentence: str) -> bool:
    """ "Add a few more" says how much one change lacks, and is no rule."""
    return bool(_MORE.search(sentence))


def is_about_one_place(sentence: str) -> bool:
    """Each "the" takes something for granted that only the thread shows."""
    return len(_ONE_PLACE.findall(sentence)) > 1 + is_a_norm(sentence)
