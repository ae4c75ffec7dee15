"""Put a SARIF 1.0 run, which the C# compiler writes by default, into the shape of SARIF 2.1."""

from typing import Any

_NOT_FAILURES = "pass", "notApplicable"


def upgraded(run: Any, with_results: bool = True) -> Any:
    """Convert a SARIF 1.0 run to 2.1, with only the fields that the reader uses.

    Malformed parts are left for the reader to report. Without `with_results`, the results stay as
    they are, to be given to `upgraded_result` one at a time.
    """
    if not isinstance(run, dict):
        return run
    tool, results = _object(run.get("tool")), run.get("results")
    rules = [_rule(key, _object(rule)) for key, rule in _object(run.get("rules")).items()]
    notes = [_object(note) for note in _listed(run.get("toolNotifications"))]
    invocation = {
        "startTimeUtc": _object(run.get("invocation")).get("startTime"),
        "toolExecutionNotifications": [n | {"message": {"text": n.get("message")}} for n in notes],
    }
    if with_results and isinstance(results, list):
        results = list(map(upgraded_result, results))
    return {
        "tool": {"driver": {"name": tool.get("name"), "rules": rules}},
        "invocations": [invocation],
        "results": results,
    }


def parts_in(run: Any) -> int:
    """How many rules, templates and notifications `upgraded` has to copy."""
    rules = _object(_object(run).get("rules")).values()
    templates = sum(len(_object(_object(rule).get("messageFormats"))) for rule in rules)
    return len(rules) + templates + len(_listed(_object(run).get("toolNotifications")))


def _rule(key: str, rule: dict[str, Any]) -> dict[str, Any]:
    formats = _object(rule.get("messageFormats"))
    return rule | {
        "id": rule.get("id") or key,
        "shortDescription": {"text": rule.get("shortDescription")},
        "fullDescription": {"text": rule.get("fullDescription")},
        "defaultConfiguration": {"level": rule.get("defaultLevel")},
        "messageStrings": {name: {"text": text} for name, text in formats.items()},
    }


def upgraded_result(result: Any) -> Any:
    if not isinstance(result, dict):
        return result
    level, formatted = result.get("level"), _object(result.get("formattedRuleMessage"))
    location = _object(next(iter(_listed(result.get("locations"))), None))
    file = _object(location.get("resultFile") or location.get("analysisTarget"))
    region = _object(file.get("region")) | {"snippet": {"text": result.get("snippet")}}
    message = {"id": formatted.get("formatId"), "arguments": formatted.get("arguments")}
    return result | {
        "kind": level if level in _NOT_FAILURES else "fail",
        "level": None if level == "default" else level,
        "message": message | {"text": result.get("message")},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
        "suppressions": [{}] * len(_listed(result.get("suppressionStates"))),
        "fixes": None,
    }


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
