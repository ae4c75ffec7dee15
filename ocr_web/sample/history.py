"""Generate half a year of pull requests, as commits in a real git repository.

Halfway through, the team mutes style comments in its policy and asks its pull-request bot to stop
making them. The gate enforces the mute on the model in CI, but the bot carries on as before. The
tutorial has the reader find that gap and close it.
"""

from datetime import datetime, timedelta
from itertools import cycle
from pathlib import Path
from random import Random

from ocr_web.sample import comments, traces
from ocr_web.sample.material import Material, Remark, materials
from ocr_web.sample.pull_requests import BOT, PEOPLE, Flaw, Request
from reviews.domain.policy.schema import PATH
from reviews.gateways.git.process import run

__all__ = ["BOT", "PEOPLE", "History", "Material", "Remark", "Request", "materials"]

PROJECT = "SAMPLE"
LENGTH = timedelta(weeks=26)
STILL_OPEN = 4
POLICIES = (
    "schema: 1\nversion: 1\n",
    "schema: 1\nversion: 2\nnoise_filter:\n  # Hardly any of these were acted on.\n"
    "  mute: [{category: style}]\n",
)
_MAIN = "heads/main"
_SATURDAY = 5
# An edit right beside a flagged line would leave its verdict open.
_LINES_BETWEEN_FLAWS = 4


class History:
    """Creates a bare repository in `folder`. The same material always gives the same story."""

    def __init__(self, material: Material, folder: Path, now: datetime) -> None:
        self.material, self.random = material, Random(material.name)
        self._stream: list[str] = []
        self._files = {path: ["from shared import *"] for path in material.files}
        self._verbs = {subject: cycle(self._shuffled_verbs()) for subject in material.subjects}
        self._policy = ""
        times = self._working_times(now)
        self.requests = [self._request(number, at) for number, at in enumerate(times, 1)]

        run(None, "init", "--quiet", "--bare", "--initial-branch=main", "--", str(folder))
        run(folder, "fast-import", "--quiet", data="".join(self._stream).encode())
        refs = (f"refs/reviewed/{request.number}" for request in self.requests)
        commits = run(folder, "rev-parse", *refs).split()
        for request, commit in zip(self.requests, commits, strict=True):
            request.commit = commit

    def threads(self) -> bytes:
        """The pull requests and everything that was said on them, as GitHub's API gives it."""
        return comments.dump(self.material, self.requests)

    def traces(self) -> bytes:
        """The reviews of the model in CI, as `ocr-web review` logs them."""
        return traces.dump(self.material, self.requests)

    def _shuffled_verbs(self) -> list[str]:
        return self.random.sample(self.material.verbs, len(self.material.verbs))

    def _working_times(self, now: datetime) -> list[datetime]:
        """When each pull request was opened: on different weekdays, during working hours."""
        start = now.replace(hour=8, minute=0, second=0) - LENGTH
        days = (start + timedelta(days=n) for n in range(LENGTH.days))
        weekdays = [day for day in days if day.weekday() < _SATURDAY]
        chosen = sorted(self.random.sample(weekdays, self.material.requests))
        return [day + timedelta(minutes=self.random.randrange(300)) for day in chosen]

    def _request(self, number: int, at: datetime) -> Request:
        material = self.material
        self._change_settings(number, at - timedelta(minutes=5))
        # Two pull requests in a row work on one ticket, and so share its subject.
        ticket = number // 2
        subject = material.subjects[ticket % len(material.subjects)]
        verb = next(self._verbs[subject])
        names = (material.in_code.get(word, word) for word in (verb, subject))
        request = Request(
            number,
            at,
            self.random.choice(material.files),
            self._policy,
            title=f"{PROJECT}-{material.requests + ticket} {verb} {subject}",
            subject=subject,
            function="_".join(names).lower().replace(" ", "_"),
            is_merged=number <= material.requests - STILL_OPEN,
        )
        reviewed, fixed = self._write_function(request)
        first, last = ({request.path: "\n".join(lines) + "\n"} for lines in (reviewed, fixed))
        author, reviewed_ref = request.author, f"reviewed/{number}"
        self._commit(reviewed_ref, author, at, request.title, first, parent=_MAIN)
        head_ref = f"pull/{number}/head"
        self._commit(head_ref, author, request.fixed_at, request.title, last, parent=reviewed_ref)
        if request.is_merged:
            trailers = f"Reviewed-by: {request.approver}\nReview-Status: approved\n"
            message = f"{request.title} (#{number})\n\n{trailers}"
            self._commit(_MAIN, author, request.merged_at, message, last)
            self._files[request.path] = fixed
        return request

    def _change_settings(self, number: int, at: datetime) -> None:
        """Commit the team's own files before the first pull request, and edit them halfway."""
        if number == 1:
            message, files = "Set up reviews", self.material.first_files
            self._policy = POLICIES[0]
        elif number == self.material.requests // 2 + 1:
            message, files = "Mute style comments", self.material.later_files
            self._policy = POLICIES[1]
        else:
            return
        self._commit(_MAIN, PEOPLE[0], at, message, files | {PATH: self._policy})

    def _write_function(self, request: Request) -> tuple[list[str], list[str]]:
        """Choose the pull request's flaws. Returns its file before and after the author's fixes."""
        remarks = [
            remark
            for remark in self.material.remarks
            if request.path.startswith(remark.folder) and self.random.randrange(20) < remark.often
        ]
        self.random.shuffle(remarks)
        filler = cycle(self.random.sample(self.material.filler, len(self.material.filler)))
        reviewed = [*self._files[request.path], "", "", f"def {request.function}(order, customer):"]
        fixed = list(reviewed)
        for remark in remarks:
            is_fixed = self.random.random() < remark.taken
            request.flagged.append(Flaw(len(reviewed) + 1, remark, is_fixed))
            gap = [f"    {next(filler, 'pass')}" for _ in range(_LINES_BETWEEN_FLAWS)]
            reviewed += [f"    {remark.code}", *gap]
            fixed += [f"    {remark.fix if is_fixed else remark.code}", *gap]
        return [*reviewed, "    return order"], [*fixed, "    return order"]

    def _commit(
        self,
        ref: str,
        author: str,
        at: datetime,
        message: str,
        files: dict[str, str],
        parent: str = "",
    ) -> None:
        """Add one commit to the stream that `git fast-import` will read."""
        self._stream += (
            f"commit refs/{ref}\n",
            f"committer {author} <{author}@example.com> {int(at.timestamp())} +0000\n",
            _data(message),
            f"from refs/{parent}\n" if parent else "",
            *(f"M 100644 inline {path}\n{_data(text)}" for path, text in files.items()),
        )


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
