"""Detect comments that ask for a change or only praise, for `require_actionable` and
`allow_praise`.

Both tests lean towards keeping the comment.
"""

import re

_ASKS = re.compile(
    r"\b(?:should|must|needs?|please|consider|instead|suggest\w*|recommend\w*|prefer|avoid|ensure"
    r"|use|add|remove|replace|rename|move|extract|check|validate|handle|wrap|guard|fix|change|make"
    r"|update|return|close|escape|sanitise|sanitize|delete|drop|split|set|pass|call|raise|await"
    r"|missing|unused|never|without|lacks?|typo|do not|don't)\b|```"
    r"|建议|应该|应当|需要|请|改为|改成|使用|添加|增加|删除|移除|避免|确保|缺少|检查|未|没有"
)
_PRAISES = re.compile(
    r"\W*(?:(?:this|that|it)(?: is|'s)? )?(?:an? |very |really )?"
    r"(?:lgtm|looks? (?:good|great|fine|correct)|nice(?:ly)?|great|good|excellent|well[ -]\w+"
    r"|clean (?:and|code|impl\w+|refactor\w*|solution)|love|thanks|awesome|perfect|neat|solid)\b"
    r"|👍|.{0,12}(?:很好|不错|很棒|很清晰|赞)"
)
_OBJECTS = re.compile(
    r"\b(?:but|however|though|although|except|should|must|consider|please|not|if|to have|would"
    r"|could|can|may|might|bug|leaks?|fails?|missing)\b|[?？]|但|不过|建议|需要"
)


def is_actionable(message: str) -> bool:
    return bool(_ASKS.search(message.lower()))


def is_praise(message: str) -> bool:
    return bool(_PRAISES.match(message[:80].lower())) and not _OBJECTS.search(message.lower())
