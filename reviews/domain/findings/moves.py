"""What a file or a folder was called before, worked out from the renames of single files."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

MOST_NAMES = 200
MOST_STEPS = 10
# These are usually empty, so git pairs a deleted one with any new one.
_ALL_ALIKE = "__init__.py", "py.typed", ".gitkeep", ".keep"


def is_within(path: str, place: str) -> bool:
    return not place or f"{path}/".startswith(f"{place}/")


def folders_above(path: str) -> list[str]:
    """List a path's parent folders, nearest first, without the repository's root."""
    steps = path.split("/")
    return ["/".join(steps[:depth]) for depth in range(len(steps) - 1, 0, -1)]


class Moves:
    """Finds the earlier names of a file or folder, so that its history follows a rename.

    `exists` says which names are in use today. The history of such a name is not given to another.
    """

    def __init__(self, moves: Iterable[tuple[str, str]], exists: Callable[[str], bool]) -> None:
        self._exists = exists
        self._into: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._left = Counter[str]()
        self._became: dict[str, str] = {}
        for old, new in sorted(moves):
            if old.rpartition("/")[2] not in _ALL_ALIKE:
                self._became[old] = new
                self._left.update(f for f in folders_above(old) if not is_within(new, f))
                for place in new, *folders_above(new):
                    if not is_within(old, place):
                        self._into[place].append((old, new))

    def earlier_names(self, place: str) -> list[str]:
        """List a path's earlier names: folders that were renamed to it, then files moved to it."""
        found, latest = list[str](), [place]
        for _step in range(MOST_STEPS):
            before = dict.fromkeys(old for name in latest for old in self._before(name))
            known = {place, *found}
            latest = [old for old in before if known.isdisjoint([old, *folders_above(old)])]
            del latest[MOST_NAMES - len(found) :]
            found += latest
        return found

    def name_today(self, file: str) -> str:
        for _step in range(MOST_STEPS):
            if file not in self._became or self._exists(file):
                break
            file = self._became[file]
        return file

    def _before(self, place: str) -> list[str]:
        moves = [(old, new) for old, new in self._into.get(place, ()) if not self._exists(old)]
        tails = ((old, new.removeprefix(place)) for old, new in moves)
        sources = Counter(
            old.removesuffix(tail) for old, tail in tails if tail and old.endswith(tail)
        )
        # A folder that was split up became the one that got most of its files.
        folders = [
            folder
            for folder, count in sources.most_common()
            if 2 * count > self._left[folder] and not self._exists(folder)
        ]
        whole = set(folders)
        return folders + [old for old, _new in moves if whole.isdisjoint(folders_above(old))]
