"""A file's limits hold for all that is in it together, and are met before the work is done."""

import io
import json
import tracemalloc
import zipfile
from functools import partial
from random import Random

import pytest

from reviews.domain import limits
from reviews.domain.errors import UnreadableFile
from reviews.domain.findings.identity import digest
from reviews.domain.findings.records import Claim
from reviews.domain.findings.repeats import Raised, grouped
from reviews.domain.findings.threads import CommentRecord
from reviews.domain.findings.uploads import UploadContext, upload_key
from reviews.formats import registry, source_file
from reviews.formats.intake import encoding, json_size, scrubbing
from reviews.formats.source_file import SourceFile, scrub
from reviews.services.collect.uploads import import_file
from reviews.services.forge import archives
from reviews.services.repositories import ensure_repository
from reviews.services.sync import rebuild_repository
from tests.growth.steps import steps

ISSUE = {"file": "a.py", "message": "m"}
TOKEN = "ghp_" + "a1" * 20


def lines(*values):
    return "\n".join(json.dumps(value, ensure_ascii=False) for value in values).encode()


def sarif(*results, rule=None):
    tool = {"driver": {"name": "lint", "rules": [{"id": "R", **(rule or {})}]}}
    return {"version": "2.1.0", "runs": [{"tool": tool, "results": some} for some in results]}


def refusal(data, name=""):
    with pytest.raises(UnreadableFile) as caught:
        registry.read(scrub(data), name)
    return str(caught.value)


def peak(work, *arguments):
    tracemalloc.start()
    try:
        work(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def thread(comments):
    return {"isResolved": False, "comments": [{"body": "b"}, *[1] * (comments - 1)]}


MANY = [0] * (limits.MAX_FINDINGS_PER_FILE - 1)
FIRST = {"message": {"text": "m"}}
STEP = {"layout": "ocr-trace/1", "run_id": "1", "type": "result"}
ENTRY = {"sessionId": "1", "type": "review_item_done"}
COMMENT = {"path": "a.py", "content": "m"}
IN_TWO_PARTS = {
    "report": [{"issues": [ISSUE] * 2}, {"issues": [ISSUE, *MANY[1:]]}],
    "suppressed": [{"issues": [ISSUE] * 2, "suppressed": MANY}],
    "ocr": [{"comments": [COMMENT] * 2}, {"comments": [COMMENT, *MANY[1:]]}],
    "rdjson": [{"diagnostics": [ISSUE] * 2}, {"diagnostics": [ISSUE, *MANY[1:]]}],
    "sarif": [sarif([FIRST] * 2, MANY)],
    "trace": [STEP | {"issues": [ISSUE] * 2}, STEP | {"issues": MANY}],
    "session": [ENTRY | {"comments": [COMMENT] * 2}, ENTRY | {"comments": MANY}],
    "graphql": [{"reviewThreads": [thread(1)] * 2}, {"reviewThreads": [1] * len(MANY)}],
}


@pytest.mark.parametrize("values", IN_TWO_PARTS.values(), ids=IN_TWO_PARTS)
def test_findings_count_over_all_the_reports_in_a_file(values):
    assert "more than 100,000 findings" in refusal(lines(*values))


def test_the_report_that_passes_the_limit_is_not_read():
    data = lines(*IN_TWO_PARTS["sarif"])
    refusal(data)
    assert steps(refusal, data) < 5000


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: lines(*[{"issues": []}] * 10_001), "10,000 runs"),
        (lambda: lines(sarif(*[[]] * 10_001)), "10,000 runs"),
        (lambda: lines(*(STEP | {"run_id": n} for n in range(10_001))), "10,000 runs"),
        (lambda: lines([STEP, *[0] * 250_000]), "250,000 records"),
        (lambda: lines(thread(1), thread(250_000)), "250,000 comments"),
        (lambda: b"@@ -1 +1 @@\n# AI: m\n" + b"\n" * 2_000_000, "2,000,000 lines"),
        (lambda: lines({"issues": [{"message": "m" * (9 << 20)}]}), "more than 8 MiB"),
        (lambda: "## 评审范围\n".encode() + b"m" * (9 << 20), "at most 8 MiB"),
    ],
    ids=["reports", "sarif", "traces", "records", "comments", "diff", "string", "markdown"],
)
def test_a_refusal_names_the_limit(make, limit):
    assert limit in refusal(make())


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(limits, "MAX_READING_BYTES", 8 << 20)
    monkeypatch.setattr(limits, "MAX_KEPT_BYTES", 4 << 20)


@pytest.mark.parametrize("value", [b"{}", b"[]", b'"ab"', b"1.5", b'{"a":[]}'])
@pytest.mark.parametrize("before", [b"", b'{"a":1}\n{"cut off\n'], ids=["whole", "damaged"])
def test_tiny_values_are_refused_before_they_are_parsed(little_memory, value, before):
    data = before + b'{"issues":[],"more":[' + b",".join([value] * 300_000) + b"]}"
    assert "8 MiB of memory" in refusal(data)
    assert peak(refusal, data) < 5 * len(data) + (4 << 20)


def test_brackets_inside_strings_are_not_taken_for_values(little_memory):
    message = '\\"{},[' * 200_000
    [run] = registry.read(lines({"issues": [{"message": message}]})).runs
    assert run.claims[0].message == message


LONG = "word " * 20_000
NOTE = {"notes": [{"id": 1, "body": "b"}]}
SHARING = {
    "description": lines(sarif([{"ruleId": "R"}] * 100, rule={"shortDescription": {"text": LONG}})),
    "link": lines(sarif([FIRST | {"ruleId": "R"}] * 100, rule={"helpUri": LONG})),
    "address": lines({"merge_request_iid": 1, "web_url": LONG, "discussions": [NOTE] * 100}),
    "code": f"@@ -1 +1 @@\n+{LONG}\n".encode() + b"# AI: m\n" * 100,
}


@pytest.mark.parametrize("data", SHARING.values(), ids=SHARING)
def test_a_shared_text_counts_for_each_finding_that_gets_it(little_memory, data):
    assert "more than 4 MiB of memory" in refusal(data)


def test_lists_inside_a_record_count_too(little_memory):
    log = sarif([])
    log["runs"][0]["artifacts"] = [0] * 20_000
    assert "8 MiB of memory" in refusal(lines(log))


SHAPES = {
    "objects": [{}] * 5000,
    "lists": [[[]]] * 5000,
    "numbers": [1000.5] * 5000,
    "keys": {f"key{n}": n for n in range(5000)},
    "wide": ["😀" + "x" * 200] * 500,
    "chinese": ["长" + "x" * 200] * 500,
    "members": [dict.fromkeys("abcdefghijklmnopqrstuv", "text")] * 500,
}


@pytest.mark.parametrize("value", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("escaped", [True, False])
def test_the_measure_of_json_is_no_less_than_python_needs(value, escaped):
    text = json.dumps(value, ensure_ascii=escaped)
    assert json_size.measure(text.encode()).memory >= 0.95 * peak(json.loads, text)


def test_one_emoji_does_not_widen_a_whole_file(monkeypatch):
    monkeypatch.setattr(source_file, "_NARROWED_FROM", 0)
    plain, wide = (lines([first, *["x" * 1000] * 4000]) for first in ("a", "😀"))
    assert SourceFile(wide).first[0] == "😀"
    assert peak(SourceFile, wide) < 1.6 * peak(SourceFile, plain)


def test_a_finding_takes_little_memory_beside_its_text():
    assert peak(lambda: [Claim(message="m") for _ in range(2000)]) < 2000 * 600


def test_a_comment_takes_little_memory_though_it_has_too_many_fields_to_share_their_names():
    made = partial(CommentRecord, source_id="1", thread_id="1")
    made()
    assert peak(lambda: [made() for _ in range(2000)]) < 2000 * 1100


@pytest.mark.parametrize("by_person", [True, False])
def test_looking_for_repeats_takes_little_memory_for_each_comment(by_person):
    same = "inline", 7, "a", by_person, None, "a", "cart.py"
    apart = [Raised(str(n), "", *same, n, n, str(n), str(n), "", False) for n in range(1, 2001)]
    assert peak(grouped, apart) < 2000 * 800


def test_findings_that_are_not_checked_twice_equal_those_that_are():
    odd = " a\0\r\n\ud800" + "b" * 300
    issue = {"message": odd, "file": "file:///a%00%0D%0Ab", "source": f"llm:{odd}", "rule": odd}
    bag = {"ocr-web/reviewer": odd, "tags": [" security\0"]}
    rule = {"properties": {"problem.severity": odd}}
    for value in (
        {"issues": [issue]},
        sarif([FIRST | {"ruleId": "R", "properties": bag}], rule=rule),
    ):
        [claim] = registry.read(json.dumps(value).encode()).runs[0].claims
        assert Claim(**vars(claim)) == claim


@pytest.mark.parametrize("seed", range(10))
def test_where_a_file_is_cut_into_pieces_changes_nothing(monkeypatch, seed):
    random = Random(seed)
    parts = ["a", " ", "\\", '"', "\n", "长", "😀", ":", f" {TOKEN} ", f"\n{TOKEN} ", "x" * 50]
    texts = ["".join(random.choices(parts, k=6)) for _ in range(40)]
    issues = [{"message": f"m{text}", "password": "hunter22"} for text in texts]
    report = json.dumps({"issues": issues}, ensure_ascii=seed % 2, indent=seed % 3 or None)
    log = f" \n\u3000{''.join(texts) * 20} \n "

    def results():
        return scrub(report.encode()), registry.read(scrub(log.encode()), "a.log")

    whole = results()
    monkeypatch.setattr(scrubbing, "_PIECE", random.randint(1, 60))
    monkeypatch.setattr(encoding, "PIECE", random.randint(5, 60))
    assert results() == whole
    assert b"ghp_" not in whole[0] and b"hunter22" not in whole[0]
    assert whole[1].runs[0].key == f"log-{digest(scrub(log.encode()).decode().strip())}"


def test_the_key_of_a_large_upload_is_that_of_its_whole_text():
    content, context = "长".encode() * 400_000 + b"\xff", UploadContext()
    whole = digest(content.decode(errors="replace"), "a", *context.model_dump().values())
    assert upload_key(content, "a", context) == whole


def zipped(content, method=zipfile.ZIP_DEFLATED, stated_size=None):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        archive.writestr("a.json", content)
        archive.filelist[0].file_size = stated_size or len(content)
    return packed.getvalue()


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_an_archive_that_understates_a_size_is_not_unpacked(method):
    data = zipped(b" " * (8 << 20), method, stated_size=10)

    def unpack():
        with pytest.raises(UnreadableFile, match="cannot be unpacked"):
            archives._unpacked(data)

    assert peak(unpack) < 1 << 20


def test_an_archive_of_too_many_files_is_not_listed(monkeypatch):
    monkeypatch.setattr(archives, "MAX_ENTRIES", 0)
    with pytest.raises(UnreadableFile, match="more than 0 files"):
        archives._unpacked(zipped(b"[]"))


@pytest.mark.django_db
def test_a_stored_file_outlives_a_rebuild_under_lower_limits(monkeypatch):
    repo = ensure_repository("shop")
    data = lines({"issues": [ISSUE]})
    import_file(repo, data, "old.json", UploadContext())
    monkeypatch.setattr(limits, "MAX_READING_BYTES", 10)
    rebuild_repository(repo)
    assert (repo.artifacts.get().state, repo.runs.get().occurrences.count()) == ("imported", 1)
    assert import_file(repo, data + b" ", "new.json", UploadContext()).state == "failed"
