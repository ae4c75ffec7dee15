"""Find the rule that a SARIF result names, and what the two say about category and severity."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from reviews.domain.fields import Name, Text
from reviews.domain.findings.taxonomy import Category, Severity, category_of, severity_of
from reviews.domain.limits import MAX_NAME_CHARS
from reviews.formats.intake.allowance import PARSED_BYTES, RULES
from reviews.formats.parsing import COUNTED, Loose, Many, Problems, at, word_of

_CVSS_FLOORS = (9, Severity.CRITICAL), (7, Severity.HIGH), (4, Severity.MEDIUM)
_CATEGORY_KEYS = "category", "tags"
_SEVERITY_KEYS = "severity", "security-severity", "problem.severity"
GRADING_KEYS = *_CATEGORY_KEYS, *_SEVERITY_KEYS


class Message(Loose):
    """A SARIF message: either its text, or the ID of a template with its arguments."""

    text: Text = at("text", "markdown", default="")
    id: Text = ""
    arguments: Many[Text] = at("arguments", default=[])


class Rule(Loose):
    """A SARIF rule, which describes one check of a tool."""

    id: Name = ""
    guid: Name = ""
    level: Name = at("defaultConfiguration.level", default="")
    strings: Annotated[dict[str, Message], COUNTED] = at("messageStrings", default={})
    description: Text = at("shortDescription.text", "fullDescription.text", default="")
    url: Text = at("helpUri", default="")
    properties: dict[str, Any] = at("properties", default={})


_NO_RULE = Rule.model_construct()


class Component(Loose):
    """A SARIF tool component, which is the tool itself or one of its extensions."""

    name: Name = ""
    guid: Name = ""
    rules: list[Any] = []
    strings: Annotated[dict[str, Message], COUNTED] = at("globalMessageStrings", default={})


class Reference(Loose):
    """The ways in which a result, or an override of a rule's level, may name its rule."""

    rule_id: Name = at("ruleId", "rule.id", "descriptor.id", default="")
    rule_index: int = at("ruleIndex", "rule.index", "descriptor.index", default=-1)
    rule_guid: Name = at("rule.guid", "descriptor.guid", default="")
    part_index: int = at("rule.toolComponent.index", "descriptor.toolComponent.index", default=-1)
    part_name: Name = at("rule.toolComponent.guid", "rule.toolComponent.name", default="")


class _Part:
    """One component's rules. A malformed rule keeps its index, since results refer to rules by
    index.
    """

    def __init__(self, component: Component, place: str, problems: Problems) -> None:
        problems.allowance.count(RULES, len(component.rules))
        problems.allowance.hold(PARSED_BYTES * len(component.rules))
        given = (rule if isinstance(rule, dict) else {} for rule in component.rules)
        parsed = (
            problems.parse(Rule, rule, f"{place}.rules[{n}]", is_held=True)
            for n, rule in enumerate(given)
        )
        self.listed = [_brief(rule) if rule else _NO_RULE for rule in parsed]
        self.named = {name: rule for rule in self.listed for name in (rule.guid, rule.id) if name}

    def at(self, index: int) -> Rule | None:
        return self.listed[index] if 0 <= index < len(self.listed) else None


def _brief(rule: Rule) -> Rule:
    """Keep only a rule's category and severity properties, since each result reads them."""
    given = rule.properties
    words = {key: category({key: given[key]}, "")[0] for key in _CATEGORY_KEYS if key in given}
    rule.properties = words | {key: word_of(given[key]) for key in _SEVERITY_KEYS if given.get(key)}
    return rule


class Rules:
    """The rules of one run."""

    def __init__(
        self, driver: Component, extensions: list[Component], place: str, problems: Problems
    ) -> None:
        self._driver = _Part(driver, f"{place}.driver", problems)
        self._extensions = [
            _Part(part, f"{place}.extensions[{n}]", problems) for n, part in enumerate(extensions)
        ]
        self._parts = {
            name: part
            for component, part in zip(extensions, self._extensions, strict=True)
            for name in filter(None, (component.guid, component.name))
        }
        every = *self._extensions, self._driver
        self._named = {name: rule for part in every for name, rule in part.named.items()}

    def find(self, wanted: Reference) -> Rule:
        """Find the rule that a result refers to. If its index and ID disagree, the ID is used."""
        part = self._parts.get(wanted.part_name, self._driver)
        if 0 <= wanted.part_index < len(self._extensions):
            part = self._extensions[wanted.part_index]
        # An id may add one step to its rule's, as `R1/inner` does.
        ids = wanted.rule_id, wanted.rule_id.rpartition("/")[0]
        indexed = part.at(wanted.rule_index)
        if indexed and indexed.id and (indexed.id in ids or not wanted.rule_id):
            return indexed
        for name in wanted.rule_guid, *ids:
            if name in self._named:
                return part.named.get(name) or self._named[name]
        return indexed or _NO_RULE

    def misread(self, wanted: Reference) -> Rule:
        """Find the rule that release 0.1.0 chose, to recognise the findings that it stored."""
        found = (
            self._named.get(wanted.rule_id)
            if wanted.rule_id
            else self._driver.at(wanted.rule_index)
        )
        return found or _NO_RULE


def category(properties: Mapping[str, Any], rule_id: str) -> tuple[str, Category | None]:
    """Find the category in the properties or the rule's ID. Return the tool's word, and ours."""
    for key in _CATEGORY_KEYS:
        value = properties.get(key)
        for word in value if isinstance(value, list) else [value]:
            if (
                isinstance(word, str)
                and len(word) <= MAX_NAME_CHARS
                and (found := category_of(word))
            ):
                return word, found
    found = category_of(rule_id)
    return rule_id if found else "", found


def severity(own: Mapping[str, Any], of_rule: Mapping[str, Any], level: str) -> Severity:
    """Choose a result's severity: from its properties, else its rule's, else its SARIF level."""
    for properties in filter(None, (own, of_rule)):
        stated = severity_of(word_of(properties.get("severity")))
        for graded in stated, _security_severity(word_of(properties.get("security-severity"))):
            if graded != Severity.UNKNOWN:
                return graded
    return Severity.LOW if level in ("none", "recommendation") else severity_of(level)


def _security_severity(stated: str) -> Severity:
    """Convert GitHub's `security-severity` to a severity.

    It should be a CVSS score, where 0 means none, but some tools write a word such as `high`.
    """
    if not re.fullmatch(r"\d{1,2}(\.\d++)?", number := stated.strip().replace(",", ".")):
        return severity_of(stated)
    named = (name for floor, name in _CVSS_FLOORS if float(number) >= floor)
    return next(named, Severity.LOW if float(number) else Severity.UNKNOWN)
