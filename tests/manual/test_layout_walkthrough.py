"""The steps under "Add a layout" in docs/layouts.md work as they are written."""

import re
from pathlib import Path
from types import ModuleType

import pytest

from reviews.formats.bots import known
from reviews.formats.bots.layouts import registry
from reviews.models import Finding
from tests.layouts import posts
from tests.layouts import test_traps as shared
from tests.reports import upload

PAGE = Path(__file__).parents[2] / "docs" / "layouts.md"
SAMPLE, POSTS_LINE, LAYOUT, LAYOUTS_LINE, BOTS_LINE, TESTS = re.findall(
    r"```(?:python|text)\n(.*?)```", PAGE.read_text(), re.DOTALL
)


def module_of(source):
    module = ModuleType("heron")
    exec(source, vars(module))
    return module


def pasted_item(line, names):
    """What the line adds when it is pasted between two other items."""
    _before, item, _after = eval(f"(None,\n{line}None)", names)
    return item


@pytest.fixture
def heron(monkeypatch):
    """Follows steps 1 to 3, and gives the bot's login and its sample post."""
    added = eval(f"{{{POSTS_LINE}}}", vars(module_of(SAMPLE)))
    layout = pasted_item(LAYOUTS_LINE, {"heron": module_of(LAYOUT)})
    monkeypatch.setattr(posts, "POSTS", posts.POSTS | added)
    monkeypatch.setattr(registry, "LAYOUTS", (*registry.LAYOUTS, layout))
    monkeypatch.setattr(known, "BOTS", (pasted_item(BOTS_LINE, vars(known)), *known.BOTS))
    return added["heron"]


@pytest.mark.parametrize("name", re.findall(r"def (test_\w+)", TESTS))
def test_the_pages_own_tests_pass(heron, name):
    getattr(module_of(TESTS), name)()


def test_the_sample_passes_the_shared_tests(heron):
    shared.test_a_layout_is_known_whichever_login_posted_it(*heron, "github-actions[bot]")
    shared.test_windows_line_ends_change_nothing(*heron)
    shared.test_a_person_who_cites_a_bot_raises_nothing(*heron, posts.quoted)


@pytest.mark.django_db
def test_importing_the_sample_gives_its_two_findings(heron):
    login, post = heron
    upload(post, name="heron.md", pull_request=1)
    assert set(Finding.objects.values_list("reviewer", "path", "severity")) == {
        (login, "src/cart.py", "high"),
        (login, "src/tax.py", "low"),
    }
