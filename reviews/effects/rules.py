"""The rules of the live policy's noise filter, and since when each has been live."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from reviews.domain.errors import UserError
from reviews.domain.findings.identity import short_id
from reviews.domain.policy.schema import Mute, NoiseFilter
from reviews.formats.config import policy_file
from reviews.models import PolicyVersion

# A rule that is older than this many live versions is dated by the oldest of them.
MOST_VERSIONS = 100
_LISTS = "mute", "deny_phrases", "ignore_files", "ignore_patterns"
_CAPS = "max_comments_per_pr", "max_nits"


class Rule(NamedTuple):
    """One rule of a noise filter: an entry of a list such as `mute`, or a single setting."""

    key: str
    value: Any

    @property
    def name(self) -> str:
        if isinstance(self.value, bool):
            return self.key if self.value else f"{self.key}: false"
        return f"{self.key}: {self.value}"

    @property
    def reason(self) -> str:
        """What `Sieve.reasons` says of a finding that it holds back."""
        return self.key if self.key == "ignore_files" else self.name

    @property
    def id(self) -> str:
        """A short ID for URLs.

        It uses a mute's whole content, because two mutes can share a name.
        """
        return short_id(self.key, self.mute.model_dump_json() if self.mute else self.name)

    @property
    def mute(self) -> Mute | None:
        return self.value if isinstance(self.value, Mute) else None

    def alone_in(self, rules: NoiseFilter) -> NoiseFilter | None:
        """A filter that has only this rule.

        Returns None for a comment limit, which cannot be tested alone because it counts what the
        other rules leave.
        """
        if self.key in _CAPS:
            return None
        value: Any = (self.value,) if self.key in _LISTS else self.value
        if self.key == "ignore_files":
            later = rules.ignore_files[rules.ignore_files.index(self.value) :]
            value += tuple(glob for glob in later if glob.startswith("!"))
        return NoiseFilter.model_construct(always_keep=rules.always_keep, **{self.key: value})


class LiveRule(NamedTuple):
    """A rule, with the version and the date from which it has been live without a break."""

    rule: Rule
    version: PolicyVersion
    """The first of the unbroken run of live versions that have it."""
    live_at: datetime


def rules_in(rules: NoiseFilter) -> Iterator[Rule]:
    for key, field in NoiseFilter.model_fields.items():
        value = getattr(rules, key)
        if key in _LISTS:
            # An exception among the ignored files holds nothing back.
            kept = (one for one in value if key != "ignore_files" or not one.startswith("!"))
            yield from (Rule(key, one) for one in dict.fromkeys(kept))
        elif key != "always_keep" and value != field.default:
            yield Rule(key, value)


def live_rules(live: PolicyVersion) -> list[LiveRule]:
    """The rules of the live version with the date on which each went live, newest first.

    Versions that never went live are skipped. A rollback is a new version, so a rule that it brings
    back gets the rollback's date.
    """
    versions = PolicyVersion.objects.filter(repo=live.repo_id, number__lte=live.number)
    running = list(rules_in(policy_file.parse(live.text).noise_filter))
    dated: dict[Rule, LiveRule] = {}
    for version in versions.exclude(live_at=None)[:MOST_VERSIONS].iterator(10):
        try:
            had = set(rules_in(policy_file.parse(version.text).noise_filter))
        except UserError:
            break
        if not version.live_at or not (running := [rule for rule in running if rule in had]):
            break
        dated |= {rule: LiveRule(rule, version, version.live_at) for rule in running}
    return sorted(dated.values(), key=lambda one: -one.version.number)
