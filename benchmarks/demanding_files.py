"""Generate the files that `benchmarks.files` imports.

Most are within the limits, but take the most memory to read for their size. Two are past the
limits, and must be refused.
"""

import json
from collections.abc import Callable, Iterable
from typing import Any

from benchmarks.history import Generator
from reviews.domain.limits import MAX_FILE_BYTES, MAX_FINDINGS_PER_FILE

# One such character makes Python store a whole text at four bytes a character.
EMOJI = "😀"
_MOST = MAX_FINDINGS_PER_FILE
_ROOM = MAX_FILE_BYTES - 1024


def _json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def _lines(values: Iterable[Any]) -> bytes:
    return b"".join(_json(value) + b"\n" for value in values)


def _texts(count: int, size: int, ending: str = "") -> list[str]:
    made = Generator()
    some = [made.text(size // 3)[:size] for _ in range(min(count, 1000))]
    return [f"{number} {some[number % len(some)]}{ending}" for number in range(count)]


def report() -> bytes:
    """The most findings, filling the file, with one emoji."""
    texts = enumerate([EMOJI, *_texts(_MOST - 1, 265)])
    return _json(
        {
            "issues": [
                {"file": f"src/{n % 999}.py", "line": n + 1, "message": text} for n, text in texts
            ]
        }
    )


def wide_report() -> bytes:
    """Each message is wide, and is copied to change its line ends."""
    texts = enumerate(_texts(_MOST, 225, f"{EMOJI}\r\n"))
    return _json({"issues": [{"file": f"{n % 999}.py", "message": text} for n, text in texts]})


def _result(number: int, message: dict[str, Any]) -> dict[str, Any]:
    place = {
        "artifactLocation": {"uri": f"src/{number % 999}.py"},
        "region": {"startLine": number + 1, "startColumn": 1, "snippet": {"text": f"f({number})"}},
    }
    return {"ruleId": "R1", "message": message, "locations": [{"physicalLocation": place}]}


def _sarif(results: list[dict[str, Any]], rule: dict[str, Any]) -> bytes:
    tool = {"driver": {"name": "lint", "rules": [{"id": "R1", **rule}]}}
    return _json({"version": "2.1.0", "runs": [{"tool": tool, "results": results}]})


def sarif() -> bytes:
    texts = enumerate([EMOJI, *_texts(_MOST - 1, 115)])
    return _sarif([_result(number, {"text": text}) for number, text in texts], {})


def shared_template() -> bytes:
    """Each finding gets its own copy of its rule's text."""
    results = [_result(n, {"id": "long", "arguments": [str(n)]}) for n in range(_MOST)]
    return _sarif(results, {"messageStrings": {"long": {"text": _texts(1, 400, " {0}")[0]}}})


def tiny_values() -> bytes:
    return b'{"issues":[],"unknown":[' + b'{"a":1},' * 1_100_000 + b"{}]}"


def comments(login: str = "bot") -> bytes:
    texts = enumerate(_texts(_MOST, 215, EMOJI), 1)
    common = {"user": {"login": login}, "path": "a.py", "pull_request_url": "/pulls/1"}
    return _json([{"id": number, "body": text, **common} for number, text in texts])


def bot_comments() -> bytes:
    """A bot's comments on one file may repeat each other, so they are all compared together."""
    return comments("a[bot]")


def trace() -> bytes:
    steps = _texts(150_000, 55, EMOJI)
    return _lines(
        {"layout": "ocr-trace/1", "run_id": "1", "type": "text", "body": s} for s in steps
    )


def log() -> bytes:
    return "\n".join(_texts(_ROOM // 1012, 1000, EMOJI)).encode()


def diff() -> bytes:
    code = "+    total += 1\n" * 17
    hunks = (f"{code}# AI: {text}\n" for text in [EMOJI, *_texts(_MOST - 1, 40)])
    return f"--- a/a.py\n+++ b/a.py\n@@ -0,0 +1,1700000 @@\n{''.join(hunks)}".encode()


def long_messages() -> bytes:
    texts = _texts(4, _ROOM // 4 - 100)
    return _json({"issues": [{"file": "a.py", "message": text} for text in texts]})


def wide_messages() -> bytes:
    texts = _texts(2, 7_700_000, EMOJI)
    return _json({"issues": [{"file": "a.py", "message": text} for text in texts]})


def many_reports() -> bytes:
    return _lines([{"issues": [{"file": "a", "message": f"{n:x}"} for n in range(90_000)]}] * 10)


def empty_objects() -> bytes:
    return b"[" + b"{}," * 10_000_000 + b"{}]"


Files = dict[str, Callable[[], bytes]]
WITHIN_LIMITS: Files = {
    "report.json": report,
    "wide-report.json": wide_report,
    "results.sarif": sarif,
    "shared-template.sarif": shared_template,
    "tiny-values.json": tiny_values,
    "comments.json": comments,
    "bot-comments.json": bot_comments,
    "trace.jsonl": trace,
    "agent.log": log,
    "annotated.diff": diff,
    "long-messages.json": long_messages,
    "wide-messages.json": wide_messages,
}
PAST_LIMITS: Files = {
    "10 reports of 90,000 findings": many_reports,
    "30 MB of empty objects": empty_objects,
}
