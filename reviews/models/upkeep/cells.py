"""Define which `Rollup` rows, called cells, each finding and commit is counted in.

The SQL of the triggers and of a full recount is generated from these definitions, so they agree.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from reviews.models.upkeep.rollups import ALL_REPOSITORIES, ALL_TIME, Rollup

CELL = 'scope, topic, week, reviewer_kind, counted, outcome, basis, "key"'
_KIND = "{r}.reviewer_kind", "(NOT ({r}.suppressed OR {r}.absent))"
_VERDICT = "{r}.outcome", "{r}.basis"
_STATUS = (
    "CASE WHEN {r}.review_status <> '' THEN {r}.review_status "
    "WHEN {r}.approvals = '[]' THEN 'none' ELSE 'named' END"
)


@dataclass(frozen=True, order=True)
class Level:
    """The granularity of a cell: one repository or all, and one week or all time."""

    by_repo: bool
    by_week: bool

    def covers(self, other: "Level") -> bool:
        return self.by_repo >= other.by_repo and self.by_week >= other.by_week

    def place(self, topic: str, row: str) -> str:
        """The SQL for a cell's scope, topic and week."""
        scope = f"{row}.repo_id" if self.by_repo else ALL_REPOSITORIES
        week = f"{row}.week" if self.by_week else f"'{ALL_TIME.isoformat()}'"
        return f"{scope}, '{topic}', {week}"


_REPO_WEEK, _REPO, _WEEK = Level(True, True), Level(True, False), Level(False, True)
_EVERY_LEVEL = _REPO_WEEK, _REPO, _WEEK, Level(False, False)


@dataclass(frozen=True)
class Topic:
    """One way to group rows for counting, such as by category or by reviewer."""

    name: str
    values: tuple[str, ...]
    """The SQL for the rest of a cell's columns, in which `{r}` stands for the row."""
    levels: tuple[Level, ...] = _EVERY_LEVEL
    """Each level costs every write one more cell, so a topic has only those that it needs."""


@dataclass(frozen=True)
class Counted:
    """A table whose rows are counted in `Rollup`: findings or commits."""

    table: str
    columns: tuple[str, ...]
    """The columns that decide a row's cells."""
    topics: tuple[Topic, ...]
    hidden_by: str = ""
    """The name of a table that lists the IDs of rows which do not count yet."""

    def counts(self, row: str) -> str:
        """The SQL condition that a row is counted."""
        if not self.hidden_by:
            return "TRUE"
        # Unlike NOT EXISTS, this is always one look-up, however stale the planner's statistics are.
        return f"(SELECT 1 FROM {self.hidden_by} listed WHERE listed.id = {row}.id) IS NULL"

    def cells(self, row: str) -> Iterator[str]:
        """The SQL for the columns of each cell that one row counts in."""
        for topic in self.topics:
            values = ", ".join(topic.values).format(r=row)
            yield from (f"{level.place(topic.name, row)}, {values}" for level in topic.levels)

    def rows_of(self, source: str, weight: int = 1) -> str:
        """Return a query that selects the counted rows of `source`, as input for `summed`."""
        columns = ", ".join(self.columns)
        return f"SELECT {columns}, {weight} AS n FROM {source} r WHERE {self.counts('r')}"

    def summed(self, rows: str) -> str:
        """Return a query that totals rows into cells. Each row counts as many times as its `n`."""
        columns, rest = ", ".join(self.columns), "kind, counted, outcome, basis, label"
        steps = [f"alike AS (SELECT {columns}, SUM(n) AS n FROM ({rows}) r GROUP BY {columns})"]
        sums = []
        for topic in self.topics:
            values, finest = ", ".join(topic.values).format(r="alike"), f"by_{topic.name}"
            steps.append(
                f"{finest} (repo_id, week, {rest}, n) AS (SELECT repo_id, week, {values}, SUM(n) "
                "FROM alike GROUP BY 1, 2, 3, 4, 5, 6, 7)"
            )
            for level in topic.levels:
                apart = "repo_id, " * level.by_repo + "week, " * level.by_week
                sums.append(
                    f"SELECT {level.place(topic.name, finest)}, {rest}, CAST(SUM(n) AS INTEGER) "
                    f"FROM {finest} GROUP BY {apart}{rest} HAVING SUM(n) <> 0"
                )
        return f"WITH {', '.join(steps)} {' UNION ALL '.join(sums)}"


def adding(totals: str) -> str:
    """Return the statement that adds the cell totals from the query `totals` to the stored ones."""
    return (
        f"INSERT INTO reviews_rollup ({CELL}, total) {totals} "
        f"ON CONFLICT ({CELL}) DO UPDATE SET total = reviews_rollup.total + excluded.total"
    )


def _by(column: str, levels: tuple[Level, ...] = _EVERY_LEVEL) -> Topic:
    return Topic(column, (*_KIND, *_VERDICT, f"{{r}}.{column}"), levels)


# A pull request has few findings, so cells for each verdict would be nearly as many as the rows.
# Its cell only gives its size. Findings outside any pull request are counted by verdict as usual.
_PULL_REQUEST = Topic(
    Rollup.Topic.PULL_REQUEST,
    (
        *_KIND,
        *(f"CASE WHEN {{r}}.pull_request IS NULL THEN {part} ELSE '' END" for part in _VERDICT),
        "COALESCE(CAST({r}.pull_request AS TEXT), '')",
    ),
    (_REPO_WEEK, _REPO),
)
_FINDING_TOPICS = (
    _by(Rollup.Topic.CATEGORY),
    _by(Rollup.Topic.SEVERITY),
    _by(Rollup.Topic.REVIEWER, (_REPO_WEEK, _REPO, _WEEK)),
    _by(Rollup.Topic.MODEL, (_REPO_WEEK, _REPO, _WEEK)),
    _by(Rollup.Topic.RULE),
    _by(Rollup.Topic.DIRECTORY, (_REPO_WEEK, _REPO)),
    _by(Rollup.Topic.PLACEMENT, (_REPO_WEEK, _REPO)),
    _PULL_REQUEST,
)
# A trend over some of the repositories sums each one's weeks. These are the fewest cells for it.
_VERDICT_ALONE = Topic(Rollup.Topic.VERDICT, (*_KIND, *_VERDICT, "CAST('' AS TEXT)"), (_REPO_WEEK,))
FINDINGS = Counted(
    "reviews_finding",
    (
        *("repo_id", "week", "reviewer_kind", "suppressed", "absent", "outcome", "basis"),
        *(str(topic.name) for topic in _FINDING_TOPICS),
    ),
    (*_FINDING_TOPICS, _VERDICT_ALONE),
    hidden_by="reviews_stagedfinding",
)
COMMITS = Counted(
    "reviews_commit",
    ("repo_id", "week", "review_status", "approvals"),
    (
        Topic(
            Rollup.Topic.STATUS, ("CAST('' AS TEXT)", "(1 = 1)", *["CAST('' AS TEXT)"] * 2, _STATUS)
        ),
    ),
)
COUNTED = FINDINGS, COMMITS
LEVELS = {topic.name: topic.levels for counted in COUNTED for topic in counted.topics}
