"""Find the ticket keys of the configured Jira projects in a text."""

import re
from collections.abc import Iterable


class Keys:
    """Finds the ticket keys of some Jira projects, such as SHOP-12, in text."""

    def __init__(self, projects: Iterable[str]) -> None:
        self.projects = sorted(set(projects))
        names = "|".join(map(re.escape, self.projects)) or "(?!)"
        self.pattern = re.compile(
            rf"(?<![0-9A-Z])(?:{names})-[1-9][0-9]{{0,8}}(?![0-9A-Z]|\.[0-9])",
            re.IGNORECASE | re.ASCII,
        )

    def within(self, *texts: str) -> set[str]:
        """Return the keys in upper case. Any case matches, as branches are named `shop-12-fix`."""
        return {key.upper() for text in texts for key in self.pattern.findall(text)}
