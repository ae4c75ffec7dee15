"""Keep a bare clone of a source up to date. Nothing here writes to the source."""

import re
import shutil
from pathlib import Path

from reviews.gateways.git.process import GitError, Remote, run

HEADS = "refs/heads/"
NOTES = "refs/notes/"
# Where the commit of a source with no branches is kept, as in a CI checkout.
DETACHED = "refs/detached/HEAD"


ANSWER_SECONDS = 60
_DAMAGE = re.compile(
    r"corrupt|inflate|pack|bad (?:object|tree|config)|unable to (?:read|parse)|missing|is empty|"
    r"could not read [0-9a-f]{7}|necessary objects|not a git repo|\.lock|broken|invalid object",
    re.IGNORECASE,
)


def is_repository(path: Path) -> bool:
    """True for a work tree's root and for a bare repository, not for a folder inside either."""
    return (path / ".git").exists() or ((path / "HEAD").is_file() and (path / "objects").is_dir())


def update(clone: Path, remote: Remote) -> str:
    """Fetch branches and notes, and return the source's default branch, if it has one."""
    # A pattern matches the end of a name, so HEAD also finds refs/remotes/origin/HEAD.
    patterns = "HEAD", f"{HEADS}*"
    asking = "ls-remote", "--symref", "--", remote.location, *patterns
    listing = run(None, *asking, remote=remote, seconds=ANSWER_SECONDS)
    rows = [line.split("\t") for line in listing.split("\n") if line]
    targets = {name: target for target, name in rows}
    symbolic = {name: to.removeprefix("ref: ") for to, name in rows if to.startswith("ref: ")}
    branches = [name.removeprefix(HEADS) for name in targets if name.startswith(HEADS)]
    refspecs = [f"+{HEADS}*:{HEADS}*", f"+{NOTES}*:{NOTES}*"]
    if not branches and "HEAD" in targets:
        refspecs.append(f"+HEAD:{DETACHED}")

    if not _is_sound(clone):
        _create(clone, remote)
    fetch(clone, remote, refspecs, "--prune")

    # A checkout may sit on a feature branch; what its own origin calls the default says more.
    preferred = (
        symbolic.get("refs/remotes/origin/HEAD", "").removeprefix("refs/remotes/origin/"),
        symbolic.get("HEAD", "").removeprefix(HEADS),
        "main",
        "master",
        *branches,
    )
    return next((name for name in preferred if name in branches), "")


def fetch(clone: Path, remote: Remote, refspecs: list[str], *options: str) -> None:
    run(
        clone,
        *("fetch", "--quiet", "--no-tags", "--update-shallow", "--no-write-fetch-head", "--stdin"),
        *(*options, "--", remote.location),
        lines=refspecs,
        remote=remote,
    )


def refs(clone: Path, *prefixes: str) -> dict[str, str]:
    """Ref names, with the SHA of each."""
    listing = run(clone, "for-each-ref", "--format=%(refname) %(objectname)", *prefixes)
    return dict(line.split(" ") for line in listing.split("\n") if line)


def repair(clone: Path, complaint: str) -> bool:
    """After a git failure, delete stale lock files, or the whole clone if it is damaged.

    Return whether anything was deleted.
    """
    if not clone.is_dir() or not _DAMAGE.search(complaint):
        return False
    leftovers = list(clone.rglob("*.lock"))
    for lock in leftovers:
        lock.unlink(missing_ok=True)
    try:
        run(clone, "fsck", "--no-dangling", "--no-progress")
    except GitError:
        shutil.rmtree(clone, ignore_errors=True)
        return True
    return bool(leftovers)


def _is_sound(clone: Path) -> bool:
    try:
        run(clone, "rev-list", "--no-walk", "--quiet", "--branches")
    except GitError:
        return False
    return True


def _create(clone: Path, remote: Remote) -> None:
    """Clone under a temporary name and then rename, so an interrupted clone is never used."""
    draft = clone.with_suffix(".new")
    for leftover in clone, draft:
        shutil.rmtree(leftover, ignore_errors=True)
    clone.parent.mkdir(parents=True, exist_ok=True)
    # From a local path git links or copies the packs, which is far quicker than fetching them.
    kind = "--mirror" if Path(remote.location).is_absolute() else "--bare"
    options = kind, "--quiet", "--no-tags", "--template=", "--origin=origin"
    run(None, "clone", *options, "--", remote.location, str(draft), remote=remote)
    # Every fetch and push names its URL and refs. A mirror's remote could delete upstream branches.
    run(draft, "config", "--remove-section", "remote.origin")
    draft.rename(clone)
