"""Find what a comment raised and why a reply refused it, in English or Chinese."""

import re
from html import unescape
from itertools import dropwhile

from reviews.domain.findings.terms import NAME
from reviews.domain.findings.terms import Terms as Terms
from reviews.domain.findings.terms import terms_in as terms_in
from reviews.domain.findings.titles import title_of
from reviews.domain.outcomes.replies import BARE_CHARS, NAMES_A_COMMIT, Reply
from reviews.domain.quoting import gives_orders, inert, shortened
from reviews.drafting.themes import MEANT

MAX_RAISED_CHARS = 110
MAX_REASON_CHARS = 180
# A second sentence is added while the reason stays this short, or if the first is bare.
MAX_PAIR_CHARS = 150
# In a longer reply, what comes before the refusal is usually about something else.
SHORT_REPLY_SENTENCES = 3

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
    # "Intentional" is no reason by itself, but it shows that the rest describes a deliberate
    # choice.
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
    return text if len(terms_in(text)) > 1 or NAME.search(text) else ""
