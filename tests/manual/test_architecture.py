"""The pages for contributors name only code that exists, and leave out no feature."""

import re
from pathlib import Path

import pytest

from reviews.web.navigation import SECTIONS

ROOT = Path(__file__).parents[2]
PAGES = ["architecture.md", "design.md", "contributing.md", "measurements.md"]
PAGES += ["how-to/add-a-forge.md"]
APPS = "ocr_web", "knowledge", "reviews"
PATH = rf"(?:{'|'.join(APPS)}|templates|static|tests|benchmarks|\.ci)/[\w./-]*"
# Folders that serve every feature of their app.
LAYERS = {"api", "formats", "management", "migrations", "models", "templatetags"}


def text_of(page):
    return (ROOT / "docs" / page).read_text()


def feature_rows():
    """The cells of each row under "Where each feature lives"."""
    section = text_of("architecture.md").split("\n## Where each feature lives")[1].split("\n## ")[0]
    return [line.strip("|").split("|") for line in section.splitlines() if line.startswith("| ")]


def defines(path, name):
    return re.search(rf"(?m)^ *(?:def|class) {name}\b|^{name}\b.*=", (ROOT / path).read_text())


@pytest.mark.parametrize("page", PAGES)
def test_every_path_exists(page):
    paths = re.findall(rf"`({PATH})`", text_of(page))
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_every_function_and_class_is_in_the_file_that_is_named():
    named = re.findall(rf"`(\w+)` in `({PATH}\.py)`", "".join(map(text_of, PAGES)))
    assert ("scorecard_for", "reviews/scorecard/card.py") in named
    assert [(name, path) for name, path in named if not defines(path, name)] == []


def test_every_feature_package_is_in_the_table():
    code = "".join(row[1] for row in feature_rows())
    packages = [file.parent for app in APPS for file in (ROOT / app).glob("*/__init__.py")]
    features = [f"{one.parent.name}/{one.name}/" for one in packages if one.name not in LAYERS]
    assert "reviews/scorecard/" in features
    assert [feature for feature in features if f"`{feature}" not in code] == []


def test_every_tab_of_the_navigation_is_in_the_table():
    features = "".join(row[0] for row in feature_rows())
    labels = [str(tab.label) for section in SECTIONS for tab in section.tabs]
    assert [label for label in labels if label not in features] == []
