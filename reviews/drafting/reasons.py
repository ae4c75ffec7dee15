"""Find what a comment raised and why a reply refused it, in English or Chinese."""

import re
from html import unescape
from itertools import dropwhile, pairwise

from reviews.domain.findings.titles import title_of
from reviews.domain.outcomes.replies import BARE_CHARS, NAMES_A_COMMIT, Reply
from reviews.domain.outcomes.stems import stem
from reviews.domain.quoting import gives_orders, inert, shortened
from reviews.drafting.themes import MEANT

MAX_RAISED_CHARS = 110
MAX_REASON_CHARS = 180
# A second sentence is added while the reason stays this short, or if the first is bare.
MAX_PAIR_CHARS = 150
# In a longer reply, what comes before the refusal is usually about something else.
SHORT_REPLY_SENTENCES = 3

Terms = frozenset[str]

_GRAMMAR = """
a about above actually after all already also although always am an and any anyway are aren as at
be because been before being below both but by can cannot could couldn did didn do does doesn doing
don done each either else even for from get go going got had has have haven having he here how
however i if in instead into is isn it its just let like ll make may maybe me might more most much
must my need needed needs no nope not now of off on once one only or other otherwise our out over
please pretty probably quite rather re really s same see seem seems shall should shouldn since so
some something still such sure t than that the their them then there these they thing things think
this those though to too up us use used using ve very want was wasn way we well were what when where
whether which while who why will with without won would wouldn yeah yep yes yet you your
"""
# With only these, a reply gives its verdict or its thanks, and no reason.
_VERDICTS = """
acceptable ack acknowledged action addressed agree agreed ai applicable apply bad behavior behaviour
believe bot call case catch category change changes closing code comment commit correct current
currently declined deliberate design disagree dismissed expected false feedback fine fix fixed fair
flagging good great guess hi idea ignore ignored incorrect intended intentional intentionally
invalid irrelevant issue keep keeping later leave leaving left lgtm link look looks marking
necessary nice nit noted nothing ok okay pass point positive pr prefer problem purpose reason
relevant required resolved resolving responder review reviewed right routine sense skip skipped
skipping sorry status suggestion thank thanks thread thx time true unnecessary valid wontfix work
works wrong
"""
_EMPTY_WORDS = frozenset(f"{_GRAMMAR} {_VERDICTS} consider ensure potential".split())
_EMPTY_CHINESE = re.compile(
    "谢谢|多谢|感谢|建议|提醒|好的|收到|误报|没有?问题|没有?必要|不需要|不用|无需|不太行|暂时|暂不|先不|先这样"
    "|修改|不改|处理|故意|有意|预期|设计如此|保持现状|这[里个边样块]|那个|我们|觉得|感觉|应该|可以|因为|所以"
    "|但是|[的了吧啊呢哈嗯是就也我]"
)
_NAME = re.compile(r"`([^`]{1,80})`")
_CHINESE = re.compile(r"[\u4e00-\u9fff]+")
_SENTENCE_END = re.compile(r"(?<![ .]e\.g)(?<![ .]i\.e)[.!?](?= [A-Z`])|[。！？]")
_RUN_UP = re.compile(r"^(?::\w{1,20}: |(?:To|For) [^,.]{1,100}, (?=please |consider ))")
_CLAUSE_END = re.compile(r"(?<=[,:;!] )|(?<= [-–—] )|(?<=[，：；！—])")
_LEADER = re.compile(r"^(?:\[[^\[\]]{0,40}\]|[^\w`'(]|\d{1,2}\. |but |and |however,? )+", re.I)
_IN_A_COMMIT = re.compile(
    rf"(?:\b(?:in|see|as of|since) )?(?:commit )?`?{NAMES_A_COMMIT.pattern}`?"
)
_BOILERPLATE = re.compile(
    r"\b(?:generated (?:by|with)|co-authored-by|automated (?:reply|response|comment)|let me know"
    r"|feel free|(?:learnings?|tokens?) (?:added|used))\b|^(?:category|status|severity)\W{0,3}:",
    re.IGNORECASE,
)


def terms_in(text: str) -> Terms:
    """The words that tell one text from another, with names in code kept whole."""
    text = text.casefold()
    words = re.findall(r"[a-z][a-z0-9_]+", _NAME.sub(" ", text))
    runs = _CHINESE.findall(_EMPTY_CHINESE.sub(" ", text))
    chinese = ("".join(pair) for run in runs for pair in pairwise(run))
    english = (stem(word) for word in words if word not in _EMPTY_WORDS)
    return frozenset([*_NAME.findall(text), *english, *chinese])


def raised_in(message: str) -> str:
    """The comment's first sentence, safe to quote."""
    title = _RUN_UP.sub("", inert(unescape(title_of(message))))
    end = _SENTENCE_END.search(title)
    first = title[: end.end()] if end and len(terms_in(title[: end.end()])) > 1 else title
    return "" if gives_orders(title) else shortened(first.rstrip(".。:： "), MAX_RAISED_CHARS)


def reason_in(reply: str, verdict: str = "", message: str = "") -> str:
    """The sentences that say why, safe to quote. Empty if the reply only says no.

    `verdict` is the part that was read as the refusal, and `message` is the refused comment.
    """
    if gives_orders(inert(reply)):
        return ""
    sentences = Reply.of(unescape(reply), message).sentences
    if len(sentences) > SHORT_REPLY_SENTENCES:
        sentences = list(dropwhile(lambda s: s[:40] not in verdict, sentences)) or sentences
    kept = [text for sentence in sentences[:6] if (text := _explanation(sentence))][:2]
    if len(" ".join(kept)) > MAX_PAIR_CHARS and not _leads_on(kept[0]):
        kept = kept[:1]
    # That it was meant says nothing alone, but it makes the rest a choice and not an excuse.
    if kept and (meant := MEANT.search(" ".join(sentences[:2]))) and not MEANT.search(kept[0]):
        kept.insert(0, f"{meant[0].capitalize()} […]")
    return shortened(" ".join(kept).rstrip(":：,， "), MAX_REASON_CHARS)


def _leads_on(sentence: str) -> bool:
    return len(sentence) <= BARE_CHARS or sentence.endswith((":", "："))


def _explanation(sentence: str) -> str:
    """The sentence without an opening such as "Thanks, but no:". Empty if no more is left."""
    text = _IN_A_COMMIT.sub("", inert(sentence))
    if text.rstrip("!").endswith(("?", "？")) or _BOILERPLATE.search(text):
        return ""
    clauses = dropwhile(lambda clause: not terms_in(clause), _CLAUSE_END.split(text))
    text = " ".join(_LEADER.sub("", "".join(clauses)).split())
    text = re.sub(r" \( ?\)| (?=[.,](?: |$))", "", text)
    return text if len(terms_in(text)) > 1 or _NAME.search(text) else ""
