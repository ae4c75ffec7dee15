"""Play out half a year of pull requests: a git repository, review threads, and CI reports."""

import json
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any

from pydantic import BaseModel

from reviews.domain.findings.records import Claim, Event, EventKind, RunRecord
from reviews.domain.findings.taxonomy import Category, Severity
from reviews.domain.policy.schema import PATH
from reviews.formats.config import policy_file, yaml_text
from reviews.formats.output import trace
from reviews.gateways.git.process import run
from reviews.reviewing.gate import gated

PROJECT = "SAMPLE"
LENGTH = timedelta(weeks=26)
STILL_OPEN = 4
BOT, PEOPLE = "sample-reviewer[bot]", ("sample-dev-1", "sample-dev-2", "sample-dev-3")
POLICIES = (
    "schema: 1\nversion: 1\n",
    "schema: 1\nversion: 2\nnoise_filter:\n  # Hardly any of these were acted on.\n"
    "  mute: [{category: style}]\n",
)


class Remark(BaseModel):
    says: str
    code: str
    fix: str
    kind: tuple[Category, Severity]
    taken: float
    often: int = 1
    refusal: str = ""
    decision: str = ""
    crashes: str = ""


class Material(BaseModel):
    name: str
    requests: int
    files: list[str]
    verbs: list[str]
    subjects: list[str]
    thanks: list[str]
    unclear: str
    note: str
    remarks: list[Remark]


def materials() -> list[Material]:
    text = Path(__file__).with_name("material.yaml").read_text(encoding="utf-8")
    return [Material.model_validate(entry) for entry in yaml_text.load(text)]


@dataclass
class Request:
    number: int
    at: datetime
    path: str
    policy: str
    flagged: list[tuple[int, Remark, bool]] = field(default_factory=list)
    """Each line, what was said of it, and whether it was then fixed."""
    commit: str = ""


class History:
    def __init__(self, material: Material, folder: Path, now: datetime) -> None:
        self.material, self.random, self._stream = material, Random(material.name), list[str]()
        self._files = {path: ["from shared import *"] for path in material.files}
        self._policy = ""
        step = LENGTH / material.requests
        times = (now - LENGTH + step * n for n in range(material.requests))
        self.requests = [self._request(number, at) for number, at in enumerate(times, 1)]
        run(None, "init", "--quiet", "--bare", "--initial-branch=main", "--", str(folder))
        run(folder, "fast-import", "--quiet", data="".join(self._stream).encode())
        names = (f"refs/reviewed/{request.number}" for request in self.requests)
        for request, sha in zip(
            self.requests, run(folder, "rev-parse", *names).split(), strict=True
        ):
            request.commit = sha

    def _request(self, number: int, at: datetime) -> Request:
        pick, material = self.random.choice, self.material
        policy = POLICIES[number > material.requests // 2]
        if policy != self._policy:
            said = "Mute style comments" if self._policy else "Add the review policy"
            self._commit("heads/main", "", at - timedelta(minutes=5), said, PATH, policy)
            self._policy = policy
        request = Request(number, at, pick(material.files), policy)
        title = f"{pick(material.verbs)} {pick(material.subjects)}"
        start = [*self._files[request.path], "", "", f"def step_{number}(order, customer):"]
        before, after = list(start), list(start)
        pool = [remark for remark in material.remarks for _ in range(remark.often)]
        for remark in {r.says: r for r in self.random.sample(pool, len(pool) // 3 + 1)}.values():
            is_fixed = self.random.random() < remark.taken
            request.flagged.append((len(before) + 1, remark, is_fixed))
            rest = [f"    record({number}, {len(before)}, {n})" for n in (1, 2)]
            before += f"    {remark.code}", *rest
            after += f"    {remark.fix if is_fixed else remark.code}", *rest
        first, last = ("\n".join(lines) + "\n" for lines in (before, after))
        self._commit(f"reviewed/{number}", "heads/main", at, title, request.path, first)
        later = at + timedelta(hours=3)
        self._commit(f"pull/{number}/head", f"reviewed/{number}", later, title, request.path, last)
        if number <= material.requests - STILL_OPEN:
            reviewer = PEOPLE[(number + 1) % len(PEOPLE)]
            message = f"{PROJECT}-{material.requests + number // 2} {title} (#{number})\n\n"
            message += f"Reviewed-by: {reviewer}\nReview-Status: approved\n"
            self._commit("heads/main", "", later + timedelta(hours=1), message, request.path, last)
            self._files[request.path] = after
        return request

    def _commit(
        self, ref: str, parent: str, at: datetime, message: str, path: str, text: str
    ) -> None:
        """In the language of `git fast-import`."""
        author = self.random.choice(PEOPLE)
        self._stream += (
            f"commit refs/{ref}\n",
            f"committer {author} <{author}@example.com> {int(at.timestamp())} +0000\n",
            f"data {len(message.encode())}\n{message}\n",
            f"from refs/{parent}\n" if parent else "",
            f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n",
        )

    def threads(self) -> bytes:
        """Every third pull request's review, as GitHub's API gives it."""
        comments: list[dict[str, Any]] = []
        for request in self.requests[::3]:
            for line, remark, is_fixed in request.flagged:
                if request.policy != POLICIES[0] and remark.kind[0] == Category.STYLE:
                    continue
                chance, id = self.random.random(), len(comments) + 1
                author = PEOPLE[0] if chance < 0.1 and remark.often == 1 else BOT
                mark = "\n\n✅ Addressed in commit 1a2b3c4" * (is_fixed and chance > 0.7)
                comments.append(_comment(id, request, line, remark, author, remark.says + mark))
                answer = self.random.choice(self.material.thanks) * (chance < 0.45)
                if not is_fixed:
                    answer = remark.refusal or self.material.unclear * (chance > 0.9)
                if answer:
                    reply = _comment(id + 1, request, line, remark, PEOPLE[1], answer)
                    comments.append(reply | {"in_reply_to_id": id})
        return json.dumps(comments).encode()

    def traces(self) -> bytes:
        """A model's reviews, as `ocr-web review` logs them under the policy of their day.

        Beside the bot it keeps to what is usually taken, which gives the scorecard a gap to weigh.
        """
        reviewed = (
            request
            if index % 3
            else replace(request, flagged=[one for one in request.flagged if one[1].taken >= 0.5])
            for index, request in enumerate(self.requests)
        )
        return "".join(trace.write(_review(request)) for request in reviewed).encode()


def _comment(
    id: int, request: Request, line: int, remark: Remark, author: str, body: str
) -> dict[str, Any]:
    return {
        "id": id,
        "body": body,
        "user": {"login": author, "type": "Bot" if author == BOT else "User"},
        "path": request.path,
        "original_line": line,
        "original_commit_id": request.commit,
        "diff_hunk": f"@@ -{line},0 +{line} @@\n+    {remark.code}",
        "pull_request_url": f"https://forge.example.com/repos/sample/sample/pulls/{request.number}",
        "created_at": (request.at + timedelta(minutes=10, seconds=id)).isoformat(),
    }


def _review(request: Request) -> RunRecord:
    claims = tuple(
        Claim(
            message=remark.says,
            reviewer="sample-model",
            path=request.path,
            line_start=line,
            code=f"    {remark.code}",
            category=remark.kind[0],
            category_stated=remark.kind[0],
            severity=remark.kind[1],
            severity_stated=remark.kind[1],
        )
        for line, remark, _ in request.flagged
    )
    prompt = "\n".join(["Review this change.", *(f"{c.line_start} + {c.code}" for c in claims)])
    step = Event(key="1", kind=EventKind.PROMPT, subject=request.path, body=prompt, tokens_in=900)
    whole = RunRecord(
        key=f"sample-{request.number}",
        tool="ocr-web",
        commit=request.commit,
        pull_request=request.number,
        started_at=request.at,
        claims=claims,
        events=(step,),
    )
    return gated([whole], policy_file.parse(request.policy))
