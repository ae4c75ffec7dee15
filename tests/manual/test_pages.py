"""The manual names every setting and command, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from ocr_web.cli import COMMANDS
from ocr_web.environment import VARIABLES

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def prose_of(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())


def anchors_of(page):
    """The anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    found = re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose_of(page))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in found]


def test_every_setting_and_command_is_documented():
    manual = "".join(page.read_text() for page in PAGES)
    assert [name for name in VARIABLES if f"`{name}`" not in manual] == []
    assert [name for name in COMMANDS if f"| `{name}" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    broken = [
        (target.name, anchor)
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    listed = {target for target, _anchor in links_of(index)}
    assert set(PAGES) - listed == {ROOT / "README.md", index}
