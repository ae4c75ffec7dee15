"""What counts in a question, by words and with meaning, and what stays exact."""

import pytest

from knowledge.queries import ranking
from knowledge.search.parser import question_in
from knowledge.services import searching
from tests.factories import make_finding, make_repo
from tests.meaning.scenes import level, thread

pytestmark = pytest.mark.django_db


def found(query, **options):
    results = searching.search(query, **options).found.results
    return [result.document.body.strip() for result in results]


@pytest.mark.parametrize(
    "question",
    ["为什么我们要加锁？", "为什么 加锁", "是不是应该加锁呢", "锁是什么", "请问怎么加锁"],
)
def test_the_subject_of_a_chinese_question_outweighs_its_filler(question):
    thread("请问为什么我们要这样写？是不是应该改，怎么改，改成什么")
    thread("并发写入时加锁")
    assert found(question)[0] == "并发写入时加锁"


def test_chinese_filler_alone_is_still_found():
    thread("为什么不用缓存")
    assert found("为什么") == ["为什么不用缓存"]


@pytest.mark.parametrize(
    "query",
    [
        "path:src/app/(main)",
        "path:src/app/(main)/page.tsx leak",
        "path:(main) leak",
        "(path:app/(main) OR path:lib) leak",
        "leak -path:src/app/(auth) -path:main",
    ],
)
def test_brackets_in_a_path_are_part_of_it(query):
    make_finding("A leak here", path="src/app/(main)/page.tsx")
    make_finding("A leak in main", path="src/app/(auth)/page.tsx")
    make_finding("A leak elsewhere", path="src/app/main/page.tsx")
    assert found(query) == ["A leak here"]


def test_a_minus_in_pasted_code_excludes_nothing():
    thread("The margin is subtracted twice")
    assert found("subtracted in add(-margin)") == ["The margin is subtracted twice"]
    assert found("subtracted (-margin)") == []


def test_a_word_that_a_query_repeats_counts_for_more():
    thread("cache")
    thread("timer")
    assert found("timer cache, then cache")[0] == "cache"
    assert found("timer cache, then timer")[0] == "timer"


@pytest.mark.parametrize(
    ("query", "text", "is_open"),
    [
        ("why redis (not memcached) path:src -test", "why redis not memcached", True),
        ("内存泄漏", "内存泄漏", True),
        ("why getUserById", "why getUserById", True),
        ('"session storage" redis', "session storage redis", False),
        ("leak AND pool", "leak pool", False),
        ("leak OR pool", "leak pool", False),
        ("leak auth*", "leak auth*", False),
        ("leak (pool -redis)", "leak pool", False),
    ],
)
def test_the_question_is_the_words_that_are_sought(query, text, is_open):
    question = question_in(query)
    assert (question.text, question.is_open) == (text, is_open)


@pytest.mark.parametrize(
    "query", ["getUserById", "6287dd2", "src/api/auth.py", "auth*", "kind:decision", "-test", ""]
)
def test_looking_up_a_name_is_no_question(query):
    assert question_in(query) is None


@pytest.fixture(params=["tantivy", "whoosh"])
def leaks(meaning, settings, request):
    settings.SEARCH_ENGINE = request.param
    meaning.alike("leak", "泄漏", "seepage")
    meaning.alike("pool", "池")
    thread("pool leak", severity="high")
    thread("leak", make_repo("other"), severity="low")
    thread("overflow in total")
    level()


def test_a_question_in_another_language_finds_its_thread_and_says_how(leaks):
    answer = searching.search("池 泄漏").as_json()
    assert [(hit["title"], hit["by_meaning"]) for hit in answer["results"]] == [
        ("pool leak", True),
        ("leak", True),
    ]
    assert answer["count"] == 2
    assert answer["facets"]["severity"] == {"high": 1, "low": 1}
    assert not answer["facets_are_lower_bounds"]
    assert found("池 泄漏", meaning=False) == []


def test_what_has_the_words_is_not_said_to_be_found_by_meaning(leaks):
    hits = searching.search("pool seepage").found.results
    assert [hit.by_meaning for hit in hits] == [False, True]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("seepage severity:high", ["pool leak"]),
        ("seepage repo:other", ["leak"]),
        ("seepage -pool", ["leak"]),
        ("seepage before:1999", []),
        ('"seepage"', []),
        ("seepage AND pool", []),
        ("seepage OR overflow", ["overflow in total"]),
        ("seep*", []),
        ("banana bread", []),
    ],
)
def test_phrases_operators_and_filters_stay_exact(leaks, query, expected):
    assert found(query) == expected


def test_the_repository_in_view_limits_what_meaning_adds(leaks):
    assert found("seepage", repo="other") == ["leak"]


def test_a_thread_with_no_vector_yet_is_ranked_by_its_words(leaks):
    thread("seepage under the pool")
    assert found("pool seepage")[0] == "seepage under the pool"


def test_pages_hold_each_hit_once_and_facets_say_when_they_may_grow(meaning, monkeypatch):
    monkeypatch.setattr(ranking, "RERANKED", 4)
    monkeypatch.setattr(ranking, "NEAREST", 3)
    meaning.alike("leak", "seepage")
    for number in range(6):
        thread(f"leak leak leak n{number}")
        thread(f"seepage {'far ' * (number + 3)}")
    level()
    whole = searching.search("seepage").found
    paged = [text for start in range(9) for text in found("seepage", limit=1, offset=start)]
    assert paged == found("seepage")
    assert len(set(paged)) == whole.count == 9
    assert whole.facets_are_lower_bounds


def test_asking_why_not_in_chinese_finds_nothing_for_the_asking_alone():
    thread("这里不用改，要加注释")
    assert found("为什么不用正则") == found("为什么要加锁") == []
