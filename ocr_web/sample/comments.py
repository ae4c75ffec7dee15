"""Write what the sample's bot and people say on each pull request, as GitHub's API gives it.

The bot posts its important findings on their lines, and lists the minor ones in one table in the
conversation, in PR-Agent's layout.
"""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import count
from random import Random
from typing import Any

from ocr_web.sample.material import Material
from ocr_web.sample.pull_requests import BOT, Flaw, Request
from reviews.domain.findings.taxonomy import Severity

Item = dict[str, Any]

_API = "https://forge.example.com/repos/sample/sample"
_IMPORTANCE = {Severity.CRITICAL: 10, Severity.HIGH: 9, Severity.MEDIUM: 7, Severity.LOW: 3}

# The chance of each event, for one flaw.
_BOT_NOTICES_USEFUL, _BOT_NOTICES_OTHER = 0.6, 0.85
_PERSON_NOTICES = 0.5
_AUTHOR_THANKS, _AUTHOR_HEDGES = 0.5, 0.4


def dump(material: Material, requests: Sequence[Request]) -> bytes:
    writer = _Writer(material)
    return json.dumps([item for request in requests for item in writer.items(request)]).encode()


class _Writer:
    """Writes one repository's pull requests and comments, with IDs that rise through them."""

    def __init__(self, material: Material) -> None:
        self._material, self._random = material, Random(f"{material.name} {BOT}")
        self._ids = count(1)

    def items(self, request: Request) -> Iterator[Item]:
        yield self._pull_request(request)
        minor = []
        for flaw in request.flagged:
            if not self._bot_raises(flaw):
                if flaw.remark.person_says and self._happens(_PERSON_NOTICES):
                    yield from self._thread(request, flaw, request.approver)
            elif flaw.remark.severity == Severity.LOW:
                minor.append(flaw)
            else:
                yield from self._thread(request, flaw, BOT)
        if minor:
            post = self._post(BOT, _table(request, minor), request.at + timedelta(minutes=3))
            yield post | {"issue_url": f"{_API}/issues/{request.number}"}
        if request.is_merged:
            at = request.merged_at - timedelta(minutes=10)
            yield self._post(request.approver, self._material.approval, at) | {
                "state": "APPROVED",
                "pull_request_url": f"{_API}/pulls/{request.number}",
            }

    def _happens(self, chance: float) -> bool:
        return self._random.random() < chance

    def _bot_raises(self, flaw: Flaw) -> bool:
        is_useful = flaw.remark.taken >= 0.5
        return self._happens(_BOT_NOTICES_USEFUL if is_useful else _BOT_NOTICES_OTHER)

    def _pull_request(self, request: Request) -> Item:
        merged_at = request.merged_at.isoformat() if request.is_merged else None
        return {
            "number": request.number,
            "state": "closed" if request.is_merged else "open",
            "title": request.title,
            "body": self._material.description.format(subject=request.subject),
            "user": {"login": request.author},
            "head": {"ref": request.function.replace("_", "-")},
            "merged_at": merged_at,
            "updated_at": merged_at or request.fixed_at.isoformat(),
        }

    def _thread(self, request: Request, flaw: Flaw, reviewer: str) -> Iterator[Item]:
        place = {
            "path": request.path,
            "original_line": flaw.line,
            "original_commit_id": request.commit,
            "diff_hunk": f"@@ -{flaw.line},0 +{flaw.line} @@\n+    {flaw.remark.code}",
            "pull_request_url": f"{_API}/pulls/{request.number}",
        }
        body = _suggestion(flaw) if reviewer == BOT else flaw.remark.person_says
        delay = timedelta(minutes=3 if reviewer == BOT else 50)
        first = self._post(reviewer, body, request.at + delay)
        yield first | place
        if answer := self._answer(flaw):
            reply = self._post(request.author, answer, request.fixed_at)
            yield reply | place | {"in_reply_to_id": first["id"]}

    def _answer(self, flaw: Flaw) -> str:
        """The author's reply to a comment, or nothing."""
        if flaw.is_fixed:
            thanks = self._random.choice(self._material.thanks)
            return thanks if self._happens(_AUTHOR_THANKS) else ""
        if flaw.remark.refusal:
            return flaw.remark.refusal
        return self._material.unclear if self._happens(_AUTHOR_HEDGES) else ""

    def _post(self, author: str, body: str, at: datetime) -> Item:
        user = {"login": author, "type": "Bot" if author == BOT else "User"}
        return {"id": next(self._ids), "body": body, "user": user, "created_at": at.isoformat()}


def _suggestion(flaw: Flaw) -> str:
    remark = flaw.remark
    labels = f"{remark.category}, importance: {_IMPORTANCE[remark.severity]}"
    change = f"```suggestion\n    {remark.fix}\n```"
    return f"**Suggestion:** {remark.bot_says or remark.says} [{labels}]\n{change}"


def _table(request: Request, flaws: Sequence[Flaw]) -> str:
    rows = "".join(_row(request, flaw) for flaw in flaws)
    return f"## PR Code Suggestions ✨\n<!-- {request.commit} -->\n\n<table>{rows}</table>"


def _row(request: Request, flaw: Flaw) -> str:
    """The bot strikes a suggestion through once it has been implemented."""
    remark = flaw.remark
    said = remark.bot_says or remark.says
    title = f"✅ <s>{said}</s>" if flaw.is_fixed else said
    link = f"[{request.path} [{flaw.line}]](https://forge.example.com/{request.path})"
    change = f"```diff\n-    {remark.code}\n+    {remark.fix}\n```"
    return (
        f"<tr><td rowspan=1>{remark.category}</td>\n<td>\n\n"
        f"<details><summary>{title}</summary>\n\n{link}\n\n{change}\n\n</details>"
        "</td><td align=center>Low\n\n</td></tr>"
    )
