"""A contributor can find their way by docstrings. Whether the words are plain needs a reader."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
APPS = "ocr_web", "knowledge", "reviews"
# Django requires this name of every management command. Each explains itself in its `help`.
IMPOSED_NAMES = {"Command"}


@pytest.fixture(scope="module")
def modules():
    """The syntax tree of each module, by its path from the root."""
    files = (file for app in APPS for file in (ROOT / app).rglob("*.py"))
    paths = [path for file in files if "migrations" not in (path := file.relative_to(ROOT)).parts]
    assert Path("reviews/scorecard/card.py") in paths
    return {path: ast.parse((ROOT / path).read_bytes()) for path in paths}


def members_of(package):
    """The names of a package's modules and subpackages."""
    folder = ROOT / package
    names = {file.stem for file in folder.glob("*.py")} - {"__init__"}
    return names | {file.parent.name for file in folder.glob("*/__init__.py")}


def names_quoted_in(tree):
    """Each word between backticks in a docstring, so that `card.py` names `card`."""
    quoted = re.findall(r"`([^`]+)`", ast.get_docstring(tree) or "")
    return set(re.findall(r"[\w-]+", " ".join(quoted)))


def test_every_module_has_a_docstring(modules):
    assert [path for path, tree in modules.items() if not ast.get_docstring(tree)] == []


def test_a_package_of_several_modules_names_one_of_them(modules):
    packages = {path.parent: tree for path, tree in modules.items() if path.stem == "__init__"}
    unguided = [
        package
        for package, tree in packages.items()
        if len(members := members_of(package)) > 1 and not members & names_quoted_in(tree)
    ]
    assert unguided == []


def test_classes_that_share_a_name_each_have_a_docstring(modules):
    classes = [
        (path, node)
        for path, tree in modules.items()
        for node in tree.body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    ]
    uses = Counter(node.name for _path, node in classes)
    shared = {name for name, count in uses.items() if count > 1} - IMPOSED_NAMES
    assert "Plan" in shared
    bare = [(path, n.name) for path, n in classes if n.name in shared and not ast.get_docstring(n)]
    assert bare == []
