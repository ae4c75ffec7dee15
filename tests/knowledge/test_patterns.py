import pytest

from knowledge.formats import pattern_file
from knowledge.models import Pattern
from knowledge.queries.groups import recurring
from knowledge.search import grouping
from knowledge.services import patterns, searching
from reviews.domain.errors import UserError
from reviews.domain.policy.values import compiled
from tests.factories import make_finding, make_repo

pytestmark = pytest.mark.django_db


def test_findings_group_across_reviewers_repositories_and_languages():
    for n, message in enumerate(
        [
            "Wrap the account update in a database transaction.",
            "Consider a database transaction for the order update.",
            "数据库连接没有关闭，存在连接泄漏风险",
            "这里存在连接泄漏风险，数据库连接需要关闭",
            "Consider renaming this variable.",
            "Consider caching this lookup.",
            *["Nice work, looks good!"] * 2,
        ]
    ):
        make_finding(message, make_repo(f"r{n % 2}"), reviewer=f"bot{n}")
    assert sorted(found.reviewers for found in recurring()) == [["bot0", "bot1"], ["bot2", "bot3"]]


def test_grouping_compares_a_bounded_number_of_pairs(monkeypatch):
    calls = []
    monkeypatch.setattr(grouping, "_cosine", lambda *pair: calls.append(1) or 0)
    assert len(grouping.group([f"leak in pool w{n % 40}x v{n % 7}x" for n in range(1000)])) == 1000
    assert 0 < len(calls) <= 1000 * grouping.COMPARED


@pytest.mark.parametrize(
    ("id", "bad", "good"),
    [
        (
            "n-plus-one-query",
            "for o in orders:\n    u = User.objects.get(id=o.user)",
            "users = User.objects.filter(id__in=ids)\nfor u in users:\n    print(u)",
        ),
        ("unsafe-deserialisation", "yaml.load(open(p))", "yaml.load(f, Loader=SafeLoader)"),
        ("hard-coded-credential", 'API_KEY = "abc123def"', 'API_KEY = os.environ["API_KEY"]'),
        ("sql-built-from-text", 'db.execute(f"SELECT {x}")', 'db.execute("SELECT %s", [x])'),
        ("tls-not-verified", "get(url, verify=False)", "get(url, verify=bundle)"),
        ("swallowed-error", "except Exception:\n    pass", "except KeyError:\n    pass"),
    ],
)
def test_each_starter_finds_the_fault_and_not_its_fix(id, bad, good):
    patterns.add_starters("cy")
    regex = compiled(Pattern.objects.get(key=id).regex)
    assert regex.search(bad)
    assert not regex.search(good)


def test_a_pattern_file_survives_export_and_import():
    text = (
        "ID: 1\nregex: 'eval\\('\nfix-template: Parse it\ncwe: 95\nwiki: https://w.example/e\n"
        "owner: me\nfalse_positive_history:\n- {date: 2026-01-02, why: REPL}\n"
    )
    assert patterns.import_text(text, "cy").warnings == ["1: left out owner."]
    exported = patterns.export_text()
    Pattern.objects.all().delete()
    [pattern] = patterns.import_text(exported, "cy").patterns
    assert (pattern.fix, pattern.cwe, pattern.link) == ("Parse it", "CWE-95", "https://w.example/e")
    assert pattern.false_positives == [{"date": "2026-01-02", "why": "REPL"}]
    assert searching.search("CWE-95", make_repo().name).found.results[0].document.kind == "pattern"


def test_one_bad_pattern_refuses_the_file():
    with pytest.raises(UserError, match="Pattern 2: regex: RE2"):
        pattern_file.read("- {id: a, regex: x}\n- {id: b, regex: '(?<=x)y'}")


def test_a_trial_gives_the_history_of_matching_code(api):
    make_finding(code="eval(x)", outcome="accepted", basis="manual")
    make_finding(code="eval(y)", outcome="false_positive", basis="manual")
    make_finding(code="eval(z)", path="web/a.js")
    example = make_finding(code="exec(x)")
    body = {"regex": r"eval\(", "paths": ["*.py"]}
    rates = api.post("/api/v1/patterns/trial", body, "application/json").json()["rates"]
    assert (rates["findings"], rates["acceptance_rate"], rates["false_positive_rate"]) == (
        2,
        0.5,
        0.5,
    )
    body |= {"key": "eval", "examples": [example.id]}
    id = api.post("/api/v1/patterns", body, "application/json").json()["id"]
    assert api.get(f"/api/v1/patterns/{id}/history").json()["examples_missed"] == 1


@pytest.mark.parametrize(("count", "words"), [(501, 1), (90, 300)])
def test_a_library_of_any_size_can_be_imported_from_its_export(count, words):
    text = " ".join(["words"] * words)
    Pattern.objects.bulk_create(
        Pattern(key=f"p{n}", regex="x", message=text, fix=text, severity="low", category="bug")
        for n in range(count)
    )
    entries = pattern_file.read(patterns.export_text().replace("\n", "\r\n"))
    read = {entry.pattern.id: entry.pattern.fix for entry in entries}
    assert read == dict(Pattern.objects.values_list("key", "fix"))


def test_a_file_in_parts_names_the_part_that_is_wrong():
    with pytest.raises(UserError, match=r"Part 2: .* the id a is used twice"):
        pattern_file.read(pattern_file.NEXT_PART.join(["{id: a, regex: x}\n"] * 2))
    with pytest.raises(UserError, match="longer than 4 MiB"):
        pattern_file.read(("#" * 200_000 + "\n" + pattern_file.NEXT_PART) * 22)
