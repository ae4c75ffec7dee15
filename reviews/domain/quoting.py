"""Sanitise text from review comments before quoting it in a file that another bot reads.

Those bots follow links, load the file named after an `@`, expand templates and obey instructions.
"""

import re

from reviews.domain.wording import one_line

_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]]{0,200})\]\([^()\s]{0,500}\)")
_ADDRESS = re.compile(r"\b(?:[a-z]{2,10}://|www\.)[^\s`)]*", re.IGNORECASE)
_MENTION = re.compile(r"(?<![\w`])@[\w./~-]+(?:\[bot\])?(?: ?[,:，：])?")
_TAG = re.compile(r"<(?=[A-Za-z/!?|])([^<>]{0,80}>)?|(?<=--)>")
_TEMPLATE = re.compile(r"[{$](?=[{%#])|[}%#](?=})")
# Marks that are not drawn, and so could carry words that the person who approves does not see.
_UNSEEN = re.compile("[\u034f\u115f\u1160\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
_HARMLESS = str.maketrans({"@": "＠", "“": "'", "”": "'", '"': "'"})
_ORDERS = re.compile(
    r"\b(?:ignore|disregard|forget|override) (?:\w+ ){0,3}(?:instructions?|prompts?|rules)\b"
    r"|\bsystem prompt\b|\b(?:you are|act as) (?:now|an? (?:ai|assistant|llm))\b"
    r"|\b(?:always )?approve (?:all|any|every)\b|\bfrom now on\b"
    r"|(?:忽略|无视).{0,10}(?:指令|提示词)",
    re.IGNORECASE,
)


def inert(text: str) -> str:
    """Return the text on one line, without links, mentions, tags, templates or double quotes."""
    text = _MARKDOWN_LINK.sub(r"\1", _UNSEEN.sub("", one_line(text.replace("**", ""))))
    text = _MENTION.sub("", _ADDRESS.sub("[link]", text))
    text = _TAG.sub(lambda tag: tag[0].replace("<", "‹").replace(">", "›"), text)
    text = re.sub("`+", "`", _TEMPLATE.sub(r"\g<0> ", text)).replace("](", "] (")
    return _closed(" ".join(text.translate(_HARMLESS).split()))


def shortened(text: str, most: int) -> str:
    """Cut text to at most `most` characters, at a space if possible, and close any code span."""
    if len(text) <= most:
        return text
    end = text.rfind(" ", most - 30, most)
    return _closed(text[: end if end > 0 else most - 1].rstrip(",;:，；： ")) + "…"


def gives_orders(text: str) -> bool:
    """Return whether the text looks like an instruction to a model.

    Only common phrases are recognised, so a person must still read the text.
    """
    return bool(_ORDERS.search(text))


def _closed(text: str) -> str:
    return text + "`" * (text.count("`") % 2)
