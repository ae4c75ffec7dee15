"""The files of a reviewed commit, for a model to read.

Everything comes from git's objects and nothing from a work tree, so no path can lead elsewhere.
"""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from reviews.domain.fields import storable
from reviews.domain.review.change import holds_secrets
from reviews.gateways import scanner
from reviews.gateways.git.process import run, stream

MAX_BYTES = 1024 * 1024
MAX_FILES_SEARCHED = 200
SECONDS = 60
# Links and submodules have other modes.
_PLAIN_FILES = "100644", "100755"


class GitSource:
    """Lets a reviewing model read and search the files of one commit."""

    def __init__(self, clone: Path | None, commit: str) -> None:
        """With no clone it reads the checkout's repository, and with no commit its index."""
        self.clone, self.commit = clone, commit
        self._options: dict[str, Any] = {"in_checkout": clone is None, "seconds": SECONDS}

    def read(self, paths: Collection[str]) -> dict[str, str]:
        return dict(self._texts(paths))

    def search(self, text: str, limit: int) -> list[tuple[str, int, str]]:
        """Find lines that contain a text, as (path, line number, line).

        Secrets are removed before matching. Otherwise repeated searches could reveal one.
        """
        if not text or "\n" in text or "\0" in text:
            return []
        where = self._tree or "--cached"
        command = "grep", "-lzIF", "--no-textconv", "--no-recurse-submodules", "-e", text, where
        listing = run(self.clone, *self._at_root, *command, "--", also_fine=1, **self._options)
        paths = [name.removeprefix(self._tree and f"{where}:") for name in listing.split("\0")]
        found = (
            (path, number, line)
            for path, content in self._texts(paths[:MAX_FILES_SEARCHED])
            for number, line in enumerate(content.split("\n"), 1)
            if text in line
        )
        return list(islice(found, limit))

    @cached_property
    def _at_root(self) -> tuple[str, ...]:
        if self.clone:
            return ()
        return "-C", run(None, "rev-parse", "--show-toplevel", **self._options).removesuffix("\n")

    @cached_property
    def _tree(self) -> str:
        if not self.commit:
            return ""
        asking = "rev-parse", "--verify", "--end-of-options", f"{self.commit}^{{tree}}"
        return run(self.clone, *asking, **self._options).strip()

    @cached_property
    def _blobs(self) -> dict[str, str]:
        """The SHA of each file that may be read."""
        command = ("ls-tree", "-rz", self._tree) if self._tree else ("ls-files", "-sz")
        blobs = {}
        for row in run(self.clone, *self._at_root, *command, **self._options).split("\0")[:-1]:
            about, path = row.split("\t", 1)
            mode, second, third = about.split(" ")
            if mode in _PLAIN_FILES:
                blobs[path] = third if self._tree else second
        return blobs

    def _texts(self, paths: Collection[str]) -> Iterator[tuple[str, str]]:
        asked = {p: self._blobs[p] for p in paths if p in self._blobs and not holds_secrets(p)}
        if not asked:
            return
        checked = run(
            self.clone, "cat-file", "--batch-check", lines=asked.values(), **self._options
        )
        sizes = {
            path: int(digits)
            for path, answer in zip(asked, checked.splitlines(), strict=True)
            if (digits := answer.rpartition(" ")[2]).isdigit() and int(digits) <= MAX_BYTES
        }
        shas = [asked[path] for path in sizes]
        with stream(self.clone, "cat-file", "--batch", lines=shas, **self._options) as output:
            for path, size in sizes.items():
                output.readline()
                data = output.read(size + 1)[:size]
                if b"\0" not in data:
                    lines = storable(data.decode("utf-8-sig", "replace")).split("\n")
                    yield path, scanner.cleaned(path, "\n".join(ln.rstrip("\r") for ln in lines))
