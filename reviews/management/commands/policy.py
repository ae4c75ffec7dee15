"""`ocr-web policy`: save, back-test and publish a policy."""

from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from reviews.adoption import command as adoption
from reviews.domain.errors import UserError
from reviews.domain.wording import counted, one_line
from reviews.drafting import command as drafting
from reviews.effects.report import report
from reviews.formats.config import other_settings, policy_file
from reviews.formats.config.yaml_text import BadYaml
from reviews.formats.source_file import decode
from reviews.formats.targets.registry import TARGETS
from reviews.formats.team_files.importing import FileReport
from reviews.gateways.files import in_work_tree, read_bytes
from reviews.management import base
from reviews.models import Publication, Repository
from reviews.queries.policy.backtest import backtest
from reviews.queries.policy.drafts import not_following, tuning_of
from reviews.queries.policy.suggestions import Advice
from reviews.queries.policy.team_files import paths_by_text
from reviews.queries.policy.versions import current_text, find_version, versions_of, with_inherited
from reviews.queries.repositories import find_repository
from reviews.serializers import PublicationSerializer, VersionSerializer
from reviews.services.policy import drafts, publish, spreading, versions

ACTIONS = {
    "set": "validate a file and save it as the next version",
    "import": "add your reviewers' own config files to the policy, as its next version",
    "adopt": "import the reviewers' config files that a sync found in the repository",
    "show": "print a version",
    "versions": "list the versions",
    "rollback": "go back to an earlier version, by saving it again as the newest",
    "backtest": "show which past findings a policy file would have held back",
    "suggest": "suggest rules from your team's verdicts",
    "draft-prompt": "list the categories that your team often refuses, or draft a prompt for one",
    "publish": "commit the newest version to the repository, with the reviewers' config files",
    "effects": "show whether each live rule stopped the comments that it was meant to stop",
    "resolve": "choose which value to keep when the policy was also edited in the repository",
    "schema": "print the JSON Schema of the policy file",
}


def _account_of(file: FileReport) -> Iterator[str]:
    yield file.path + (f" ({TARGETS[file.target].LABEL})" if file.target else "")
    yield from (f"  Taken: {taken}" for taken in file.taken)
    if not file.taken:
        yield "  Nothing was taken from this file."
    for why, sources in file.left_by_reason.items():
        yield f"  Stays in your file: {', '.join(sources) or 'the text'}. {why}"
    yield from (f"  Note: {note}" for note in file.notes)


class Command(base.Command):
    help = (
        "Save, back-test and publish a repository's review policy. Without --repo, the command "
        "works on the base policy, which every repository inherits."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        sub = {name: actions.add_parser(name, help=h, description=h) for name, h in ACTIONS.items()}
        for name, action in sub.items():
            is_required = name in ("adopt", "publish", "effects", "resolve")
            about = "the repository" if is_required else "the repository; default: the base policy"
            action.add_argument("--repo", metavar="NAME", required=is_required, help=about)
            self.add_json_flag(action)
        for name in "set", "import", "backtest":
            sub[name].add_argument("file", metavar="FILE")
        sub["import"].add_argument("more", metavar="FILE", nargs="*", default=[])
        drafting.add_arguments(sub["draft-prompt"])
        adoption.add_arguments(sub["adopt"])
        sub["set"].add_argument("--note", default="", help="what changed, and why")
        sub["show"].add_argument("number", type=int, nargs="?", help="default: the newest")
        sub["show"].add_argument(
            "--as",
            choices=other_settings.DOWNLOADS,
            help="print the version as that reviewer's settings",
        )
        sub["suggest"].add_argument(
            "--tentative",
            action="store_true",
            help="also list rules that the verdicts hint at but do not prove",
        )
        sub["rollback"].add_argument("number", type=int, help="the version to go back to")
        sub["resolve"].add_argument(
            "side",
            choices=["ours", "theirs"],
            help="ours: the value saved in ocr-web; theirs: the value in the repository",
        )
        sub["publish"].add_argument(
            "--target",
            action="append",
            choices=[*TARGETS, "none"],
            help="a reviewer whose config files are written too; repeatable; default: as last time",
        )
        sub["publish"].add_argument(
            "--default-branch",
            action="store_true",
            help="push to the default branch instead of the branch ocr-web/policy",
        )
        sub["publish"].add_argument(
            "--dry-run", action="store_true", help="print the diff without pushing"
        )

    def run(self, **options: Any) -> None:
        self.options = options
        repo = find_repository(options["repo"]) if options["repo"] else None
        act = getattr(self, f"_{options['action']}".replace("-", "_"))
        # This one reads only the live version, so it need not wait for the base or the index.
        if options["action"] == "effects":
            value, text = act(repo)
        else:
            with self.changing_data():
                spreading.reach(repo)
                value, text = act(repo)
        if options["json"] or text is None:
            self.print_json(value)
        elif options.get("dry_run"):
            # A patch applies only if its tabs and line ends are as they were.
            self.stdout.write(text, ending="")
        else:
            for line in text.rstrip("\n").split("\n"):
                self.print_row(line)

    def _text(self) -> str:
        return decode(read_bytes(self.options["file"]))

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except BadYaml as error:
            raise UserError(f"{self.options['file']}: {error}") from error

    def _saved(self, version: Any) -> tuple[object, str]:
        if version.ended_conflict:
            self.warn("This also ended the conflict with the repository.")
        for tuning in not_following(version.repo):
            self.warn(f"{tuning.repo}: {tuning.base_problem}")
        return VersionSerializer(version).data, f"Saved version {version.number}."

    def _set(self, repo: Repository | None) -> tuple[object, str]:
        with self._naming_the_file():
            version = versions.set_policy(repo, self._text(), self.actor, self.options["note"])
        return self._saved(version)

    def _import(self, repo: Repository | None) -> tuple[object, str]:
        names = self.options["file"], *self.options["more"]
        files = [(in_work_tree(name), decode(read_bytes(name))) for name in names]
        given = other_settings.read_all(files, paths_by_text(repo))
        version, is_new, replaced = versions.import_files(repo, given, self.actor)
        lines = [line for file in given.imported.files for line in _account_of(file)]
        lines += [
            f"In the policy, {key} was {was}, and is now {now}." for key, was, now in replaced
        ]
        saved = self._saved(version)[1] if is_new else f"Version {version.number} stays as it is."
        reports = [file.as_json() for file in given.imported.files]
        value = {**VersionSerializer(version).data, "imported": reports, "is_new": is_new}
        return value, "\n".join(map(one_line, [*lines, saved]))

    def _adopt(self, repo: Repository) -> tuple[object, str]:
        return adoption.run(repo, self.options, self.actor, _account_of)

    def _rollback(self, repo: Repository | None) -> tuple[object, str]:
        return self._saved(
            versions.roll_back(find_version(repo, self.options["number"]), self.actor)
        )

    def _resolve(self, repo: Repository) -> tuple[object, str]:
        return self._saved(
            versions.resolve_conflict(repo, self.options["side"] == "ours", self.actor)
        )

    def _show(self, repo: Repository | None) -> tuple[object, str]:
        version, write = find_version(repo, self.options["number"]), self.options["as"]
        policy = policy_file.parse(version.text)
        text = other_settings.DOWNLOADS[write](policy) if write else version.text
        return VersionSerializer(version).data, text

    def _versions(self, repo: Repository | None) -> tuple[object, str]:
        rows = versions_of(repo)
        lines = (f"{v}  {v.created_at:%Y-%m-%d}  {v.author}  {v.note}" for v in rows)
        return VersionSerializer(rows, many=True).data, "\n".join(lines)

    def _schema(self, repo: Repository | None) -> tuple[object, None]:
        return policy_file.json_schema(), None

    def _backtest(self, repo: Repository | None) -> tuple[object, str]:
        with self._naming_the_file():
            policy = policy_file.parse(with_inherited(repo, self._text()))
        result = backtest(repo, policy.noise_filter)
        return result.as_json(), result.as_text()

    def _suggest(self, repo: Repository | None) -> tuple[object, str]:
        advice = Advice(repo, policy_file.parse(current_text(repo)), drafts.drafted_policy(repo))
        entries = advice.entries(self.options["tentative"])
        notes = [] if entries else [advice.why_empty]
        notes += dict.fromkeys(caveat for entry in entries for caveat in entry.shares.caveats)
        if not self.options["tentative"] and advice.tentative:
            notes.append(
                f"--tentative lists {counted(len(advice.tentative), 'tentative suggestion')}."
            )
        for note in notes if self.options["json"] else ():
            self.warn(note)
        lines = [*(line for entry in entries for line in entry.lines()), *notes]
        return [entry.as_json() for entry in entries], "\n".join(map(one_line, lines))

    def _draft_prompt(self, repo: Repository | None) -> tuple[object, str]:
        return drafting.run(repo, self.options, self.warn)

    def _effects(self, repo: Repository) -> tuple[object, str]:
        found = report(repo)
        return found.as_json(), found.as_text()

    def _publish(self, repo: Repository) -> tuple[object, str]:
        named, to_default = self.options["target"], self.options["default_branch"]
        targets = named and [name for name in named if name != "none"]
        if self.options["dry_run"]:
            usual = tuning_of(repo).targets
            plan = publish.preview(repo, targets if named else usual, to_default, fetch=True)
            for note in (
                plan.notes if plan.diffs else ["The default branch has all of this already."]
            ):
                self.warn(note)
            return {"branch": plan.branch, "diffs": plan.diffs}, "".join(plan.diffs.values())
        wish = publish.request(repo, self.actor, targets, to_default, is_operator=True)
        publish.publish_pending(repo)
        done = Publication.objects.filter(pk__gte=wish.pk, repo=repo).latest("pk")
        if done.state == Publication.State.FAILED:
            raise UserError(done.error)
        for note in done.notes:
            self.warn(note)
        return PublicationSerializer(done).data, f"{publish.outcome_of(done)} {done.url}".rstrip()
