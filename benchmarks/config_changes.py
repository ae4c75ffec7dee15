"""Check that a sync records every change to reviewers' config files, and time that step.

python -m benchmarks.config_changes REPOSITORY... [--generated 5000]

The recorded changes are compared with `git log`.
"""

import argparse
import subprocess
from pathlib import Path

from benchmarks.harness import print_table, scratch_home, start_django, timed

HEAD = [
    *("Repository", "Commits", "In git log", "Missed", "Extra", "Files at the tip"),
    *("Share of a first sync", "after one commit", "with nothing new"),
]


def git(source: Path, *words: str, given: bytes = b"") -> str:
    name = "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"
    output = subprocess.check_output(["git", "-C", str(source), *name, *words], input=given)
    return output.decode(errors="replace")


def generate(source: Path, commits: int) -> None:
    """A history in which every commit changes `REVIEW.md`."""
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", str(source)], check=True)
    stream = "".join(
        f"commit refs/heads/main\ncommitter a <a@example.com> {1_700_000_000 + 600 * n} +0000\n"
        f"data <<END\nChange {n}\nEND\nM 100644 inline REVIEW.md\ndata <<END\nRule {n}.\nEND\n"
        for n in range(commits)
    )
    git(source, "fast-import", "--quiet", given=stream.encode())


def in_log(source: Path) -> set[tuple[str, str, int]]:
    """Commit, path and date, from the whole log: with no pathspec, and without finding renames."""
    from reviews.formats.team_files.registry import target_at

    options = "--first-parent", "-m", "--name-only", "--no-renames", "-z", "--format=%x01%H %ct"
    found = set()
    for entry in git(source, "log", *options).split("\x01")[1:]:
        head, *paths = (field.strip("\n") for field in entry.split("\0"))
        sha, seconds = head.split()
        found |= {(sha, path, int(seconds)) for path in paths if target_at(path)}
    return found


def measure(source: Path) -> list[object]:
    from reviews.adoption.recording import record_config_changes
    from reviews.domain.progress import silent
    from reviews.formats.team_files.registry import target_at
    from reviews.services import sync
    from reviews.services.changes import update_followers
    from reviews.services.repositories import register

    repo = register(str(source), source.name)
    others = tuple(step for step in sync.SYNC_STEPS if step is not record_config_changes)

    def share() -> str:
        rest = timed(lambda: sync.sync_part(repo, others)) + timed(update_followers)
        step = timed(lambda: record_config_changes(repo, silent))
        return f"{step / (step + rest):.1%}"

    shares, truth = [share()], in_log(source)
    rows = list(repo.config_changes.all())
    found = {(r.commit, p, int(r.at.timestamp())) for r in rows for p in (r.path, r.old_path) if p}
    at_tip = {*filter(target_at, git(source, "ls-tree", "-rz", "--name-only", "HEAD").split("\0"))}
    current = {row.path for row in rows if row.is_current}
    counts = repo.commits.count(), len(truth), len(truth - found), len(found - truth)
    newer = git(source, "commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "One more")
    git(source, "update-ref", "HEAD", newer.strip())
    shares += share(), share()
    files = f"{len(current & at_tip)} of {len(current | at_tip)}"
    return [source.name, *(f"{count:,}" for count in counts), files, *shares]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="*", type=Path, metavar="REPOSITORY")
    parser.add_argument("--generated", type=int, default=0, metavar="COMMITS")
    options = parser.parse_args()
    with scratch_home() as home:
        start_django()
        sources = [Path(home, "sources", path.name) for path in options.repositories]
        for path, source in zip(options.repositories, sources, strict=True):
            subprocess.run(["git", "clone", "-q", "--bare", str(path), str(source)], check=True)
        if options.generated:
            sources.append(Path(home, "sources", "generated"))
            generate(sources[-1], options.generated)
        print_table(HEAD, map(measure, sources))


if __name__ == "__main__":
    main()
