"""Which decisions and which history belong to a file or folder."""

import pytest

from knowledge.models import Decision
from knowledge.queries.decisions import concerns
from knowledge.services import pins
from tests.factories import make_finding, make_repo
from tests.written.guides import entries, titles

pytestmark = pytest.mark.django_db


def decide(repo, title, *paths):
    Decision.objects.create(repo=repo, title=title, key=title, paths=list(paths), kind="settled")


def code(name, n=0):
    return "".join(f"{name}_{line} = {line}\n" for line in range(20)) + f"version = {n}\n"


@pytest.mark.parametrize(
    ("rules", "place", "expected"),
    [
        (["src/**/*.py"], "src/api", True),
        (["src/**/*.py"], "src/api/v1", True),
        (["src/**/*.py"], "src/api/app.js", False),
        (["src/**/*.py"], "lib/api", False),
        (["src/*/models.py"], "src/api", True),
        (["src/*.py"], "src/api", False),
        (["app.web/api/**"], "app.web", True),
        (["*.py"], "api/v1.2", True),
        (["src/**/*.py", "!src/old/**"], "src/old", False),
    ],
)
def test_a_rule_reaches_the_folders_that_it_can_match_in(rules, place, expected):
    assert concerns(rules, place) is expected


def test_git_says_whether_a_name_is_a_file_or_a_folder(git):
    git.commit(files={"chart.js/build.py": "1", "bin/deploy": "1"})
    decide(repo := git.sync(), "Python", "*.py")
    assert titles(repo, "decisions", "chart.js") == ["Python"]
    assert titles(repo, "decisions", "bin/deploy") == []


def test_with_no_clone_a_finding_shows_that_a_name_is_a_folder():
    make_finding(path="chart.js/build.py")
    decide(make_repo(), "Python", "*.py")
    assert titles(make_repo(), "decisions", "chart.js") == ["Python"]


def test_a_moved_folder_keeps_its_history_decisions_and_notes(git, viewer_client):
    for n in range(3):
        git.commit(files={"billing/tax.py": code("tax", n), "billing/vat.py": code("vat")})
    git.git("mv", "billing", "money")
    git.commit("Move")
    git.git("mv", "money", "pay")
    git.commit("Move again")
    repo = git.sync()
    decide(repo, "Folder", "billing/**")
    decide(repo, "File", "billing/vat.py")
    pins.add(repo, "billing", "Ask Bo first.", "cy")
    for n in range(2):
        make_finding(f"Nit {n}", repo, path="billing/tax.py", reviewer="bo", reviewer_kind="human")
    assert titles(repo, "decisions", "pay") == ["File", "Folder"]
    assert titles(repo, "decisions", "pay/tax.py") == ["Folder"]
    assert [item.text for item in entries(repo, "notes", "pay")] == ["Ask Bo first."]
    hot, [bo] = entries(repo, "files", "pay")[0], entries(repo, "reviewers", "pay")
    assert (hot.title, hot.facts, bo.facts) == (
        "pay/tax.py",
        "recent commits: 5",
        "threads opened: 2",
    )
    assert [viewer_client.get(i.url).context["page"].paginator.count for i in (hot, bo)] == [5, 2]


def test_a_file_that_moves_out_takes_only_its_own_decisions(git):
    git.commit(files={"a/x.py": code("x"), "a/y.py": code("y"), "old/__init__.py": "", "b/z": "z"})
    git.git("mv", "a/x.py", "b/x.py")
    git.commit(files={"old/__init__.py": None, "b/__init__.py": ""})
    repo = git.sync()
    for path in "a/x.py", "a/y.py", "old/**":
        decide(repo, path, path)
    assert titles(repo, "decisions", "b") == ["a/x.py"]


def test_a_file_is_still_hot_just_after_its_folder_moved(git):
    git.commit(files={f"billing/part{n}.py": code(f"part{n}") for n in range(60)})
    for n in range(3):
        git.commit(files={"billing/tax.py": code("tax", n)})
    git.git("mv", "billing", "pay")
    git.commit("Move")
    repo = git.sync()
    for folder in "", "pay":
        hot = [(item.title, item.facts) for item in entries(repo, "files", folder)]
        assert hot == [("pay/tax.py", "recent commits: 4")]
