"""Check that a review finds the same functions and classes as Python's own parser.

python -m benchmarks.scopes GIT_DIR...
"""

import ast
import sys
from math import inf
from pathlib import Path

from reviews.gateways.git.process import run
from reviews.reviewing.scopes import Scope, scopes_of

_KINDS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef


def parsed_scopes(text: str) -> set[Scope]:
    nodes = (node for node in ast.walk(ast.parse(text)) if isinstance(node, _KINDS))
    scopes = (
        Scope(min(x.lineno for x in (node, *node.decorator_list)), node.end_lineno or 0, node.name)
        for node in nodes
    )
    return {scope for scope in scopes if scope.last > scope.first}


def compare(clone: Path) -> str:
    files = agreed = total = extra = 0
    for path in run(clone, "ls-tree", "-rz", "--name-only", "HEAD").split("\0"):
        if not path.endswith(".py"):
            continue
        text = run(clone, "cat-file", "blob", f"HEAD:{path}")
        try:
            expected = parsed_scopes(text)
        except SyntaxError:
            continue
        found = set(scopes_of(path, text, inf) or ())
        files, total = files + 1, total + len(expected)
        agreed, extra = agreed + len(found & expected), extra + len(found - expected)
    return f"{clone}: {files:,} files, {agreed:,} of {total:,} agree, {extra:,} others"


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(compare(Path(name)))
