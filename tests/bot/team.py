"""A team that has the bot on, and a scripted model that reviews for it."""

import json
import re
from io import StringIO

from django.core.management import call_command

from reviews.formats.bots.own import marker_in

POLICY = "schema: 1\ndefault_mode: gate\nmodes: {gate: {fail_on: high}}\n"
FAULTS = {
    "eval(": {"message": "Input is run as code.", "severity": "high", "category": "security"},
    "/ count": {"message": "This divides by zero.", "severity": "medium", "category": "bug"},
    "tmp": {"message": "Rename this variable.", "severity": "low", "category": "style"},
}
CODE = "total = eval(text)", "mean = total / count", "tmp = mean"
_ROW = re.compile(r'^File: (".*")$|^ *(\d+) ([+ ]) (.*)$', re.MULTILINE)
RUN, ZERO, NAME = (fault["message"] for fault in FAULTS.values())


def rows_in(prompt):
    """The path, number, sign and text of each line of code that a prompt shows."""
    path = ""
    for named, number, sign, text in _ROW.findall(prompt):
        path = json.loads(named) if named else path
        if number and path:
            yield path, int(number), sign, text


class Model:
    """Reports every fault that it is shown, new or not, as a model with no memory would."""

    def __init__(self):
        self.prompts, self.faults, self.more = [], dict(FAULTS), {}
        self.while_thinking, self.calls_all_fixed = lambda: None, False

    def __call__(self, prompt):
        self.prompts.append(prompt)
        self.while_thinking()
        issues = [
            {"file": path, "line_start": number, "line_end": number} | said
            for path, number, _, text in rows_in(prompt)
            for sign, said in self.faults.items()
            if sign in text
        ]
        told = re.findall(r'Open finding "(\w+)"', prompt) if self.calls_all_fixed else []
        return json.dumps(
            {"fixed": told, "issues": issues, "summary": "It adds a cart."} | self.more
        )


class Team:
    def __init__(self, host, model):
        self.host, self.model = host, model
        host.commit_to_base({".ocr/policy.yaml": POLICY})

    def bot(self, action, *flags):
        """Gives what the command printed, and keeps its warnings."""
        out, self.warned = StringIO(), StringIO()
        call_command("bot", action, "--repo=shop", *map(str, flags), stdout=out, stderr=self.warned)
        return out.getvalue()

    def run(self, *flags):
        return self.bot("run", *flags)

    def reviewed(self, files, **about):
        number = self.host.open(files, **about)
        self.run()
        return number

    def pushed(self, number, files):
        self.host.push(number, files)
        self.run()

    def told(self, number, text, by="alice"):
        self.host.say(number, text, by=by)
        self.run()

    def comments(self, number):
        return self._own(self.host.line_comments(number), "finding")

    def places(self, number):
        return sorted((comment.path, comment.line) for comment in self.comments(number))

    def comment(self, number, words):
        [found] = [comment for comment in self.comments(number) if words in comment.body]
        return found

    def summary(self, number):
        [only] = self._own(self.host.conversation(number), "summary")
        return only.body

    def answers(self, number):
        return [one.body for one in self._own(self.host.conversation(number), "answer")]

    def state(self, number):
        return (status := self.host.status(number)) and status.state

    def is_silent(self, number):
        said = [*self.host.line_comments(number), *self.host.conversation(number)]
        return not (self.state(number) or any(one.author == self.host.bot for one in said))

    def verdicts(self, number):
        found = self.repo.findings.filter(pull_request=number, suppressed=False)
        return sorted(found.values_list("message", "outcome"))

    def _own(self, comments, kind):
        marked = ((one, marker_in(one.body)) for one in comments if one.author == self.host.bot)
        return [one for one, marker in marked if marker and marker.kind == kind]


def lines(*code):
    return "".join(f"{line}\n" for line in code)


def spaced(*code):
    """Each line in a function of its own, too far from the next to be shown with it."""
    gap = ["", *["# More to come."] * 8, ""]
    return lines(
        *(line for n, one in enumerate(code) for line in [f"def f{n}():", f"    {one}", *gap])
    )
