"""What real endpoints answer besides a plain review, and the cause that is then reported."""

import json

import pytest

from tests.loopback import Reply
from tests.reports import issue, report

CODE = "    total = add_line_item(basket, product.unit_price * quantity)"
CHINESE = "# 如果用户没有登录，就把购物车里的商品保存到本地，等到登录以后再合并到账户里面"
FOUND = report(issue("It overflows", "cart.py", 1))


def completion(content=FOUND, **more):
    return {"choices": [{"message": {"content": content}, "finish_reason": "stop"}], **more}


@pytest.fixture
def review(cli, reviewers, endpoint):
    def run(answer, line=CODE, count=1, route="/v1/chat/completions", **env):
        endpoint.routes[f"POST {route}"] = answer
        diff = f"--- a/cart.py\n+++ b/cart.py\n@@ -0,0 +1,{count} @@\n" + f"+{line}\n" * count
        return json.loads(cli("review", "--json", stdin=diff, **env).stdout)

    return run


@pytest.mark.parametrize(
    ("line", "count", "usage"),
    [
        (CODE, 480, {"prompt_tokens": 2050}),
        (CODE, 480, {"prompt_tokens": 4096}),
        (CODE, 300, {"prompt_tokens": 4096}),
        (CODE, 480, {"prompt_tokens": 3000}),
        (CODE, 220, {"prompt_tokens": 2050, "prompt_tokens_details": {"cached_tokens": 2049}}),
        (CHINESE, 250, {"prompt_tokens": 2050}),
    ],
)
def test_a_prompt_that_the_endpoint_cut_makes_the_review_partial(review, line, count, usage):
    result = review(completion(usage=usage), line, count)
    assert (result["status"], len(result["issues"])) == ("partial", 1)
    [warning] = result["warnings"]
    assert f"cut to {usage['prompt_tokens']:,}" in warning
    assert "cart.py" in warning and "token_budget" in warning


@pytest.mark.parametrize(
    ("line", "count", "usage"),
    [
        (CODE, 480, {"prompt_tokens": 7500}),
        (CODE, 110, {"prompt_tokens": 2050}),
        (CHINESE, 250, {"prompt_tokens": 5800}),
        (" " * 60 + "=" * 80, 200, {"prompt_tokens": 1300}),
        (CODE, 480, {"prompt_tokens": 500, "prompt_tokens_details": {"cached_tokens": 8000}}),
        (CODE, 480, {"prompt_tokens": 300, "cache_creation_input_tokens": 8000}),
        (CODE, 480, {"prompt_tokens": 1}),
        (CODE, 480, None),
    ],
    ids=["code", "2050", "chinese", "rules", "cached", "newly cached", "cached unsaid", "no count"],
)
def test_a_whole_prompt_raises_no_alarm(review, line, count, usage):
    assert review(completion(usage=usage), line, count)["status"] == "complete"


def test_a_cut_prompt_is_named_when_it_made_the_answer_unreadable(review):
    result = review(completion("This code adds items.", usage={"prompt_tokens": 2050}), CODE, 480)
    assert result["status"] == "failed"
    assert "prompt was cut" in result["warnings"][0]


def test_a_spent_quota_is_not_called_a_rate_limit_or_tried_again(review, endpoint):
    error = {"message": "See your plan.", "type": "insufficient_quota", "code": None}
    [warning] = review(Reply({"error": error}, 429, {"Retry-After": 0}))["warnings"]
    assert "quota" in warning and "See your plan." in warning and "limits requests" not in warning
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": "The prompt was flagged", "code": 403}},
        {"error": "The prompt was flagged"},
        {"object": "error", "message": "The prompt was flagged", "code": 400},
        {"code": 1004, "msg": "The prompt was flagged"},
        [{"error": {"message": "The prompt was flagged"}}],
        {
            "choices": [
                {"message": {"content": FOUND}, "error": {"message": "The prompt was flagged"}}
            ]
        },
        {"choices": [{"message": {"content": None, "refusal": "The prompt was flagged"}}]},
    ],
)
def test_a_failure_with_status_200_is_reported_in_the_endpoints_words(review, body):
    result = review(body)
    assert result["status"] == "failed"
    assert "The prompt was flagged" in result["warnings"][0]


@pytest.mark.parametrize("error", [None, "", {}])
def test_an_empty_error_field_is_no_failure(review, error):
    assert review(completion(error=error))["status"] == "complete"


def test_content_in_parts_is_read_without_the_reasoning(review):
    draft = report(issue("A first thought", "cart.py", 1), issue("Another", "cart.py", 1))
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": draft}]}]
    parts += [{"type": "reasoning", "text": draft}]
    parts += [{"type": "text", "text": text} for text in (FOUND[:20], FOUND[20:])]
    assert [found["message"] for found in review(completion(parts))["issues"]] == ["It overflows"]


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_an_azure_address_keeps_its_query_and_gets_its_key(review, reviewers, endpoint, ending):
    path = "/openai/deployments/big"
    url = f"{endpoint.url}{path}{ending}?api-version=2024-10-21"
    reviewers(azure={"url": url, "key_env": "KEY"})
    assert review(completion(), route=f"{path}/chat/completions", KEY="k")["status"] == "complete"
    [request] = endpoint.requests
    assert (request.query, request.headers["api-key"]) == ({"api-version": "2024-10-21"}, "k")


@pytest.mark.parametrize("path", ["b/cart.py", "./cart.py", "/home/cy/shop/cart.py"])
def test_a_finding_is_kept_however_the_model_writes_its_path(review, path):
    [found] = review(completion(report(issue("It overflows", path, 1))))["issues"]
    assert found["file"] == "cart.py"


def test_a_limit_is_reported_with_the_endpoints_reason(review):
    answer = Reply({"error": {"code": "1113", "message": "No credit"}}, 429, {"Retry-After": 60})
    assert "No credit" in review(answer)["warnings"][0]


@pytest.mark.parametrize("message", [{}, {"content": None}])
def test_an_answer_that_a_content_filter_withheld_is_called_that(review, message):
    result = review({"choices": [{"message": message, "finish_reason": "content_filter"}]})
    assert (result["status"], "content filter" in result["warnings"][0]) == ("failed", True)


def test_a_token_count_that_makes_no_sense_does_not_cost_the_review(review):
    assert len(review(completion(usage={"prompt_tokens": -1}))["issues"]) == 1


def test_a_request_that_is_declined_does_not_stop_the_later_ones(review, endpoint):
    review({"choices": [{"message": {}, "finish_reason": "content_filter"}]}, CODE, 900)
    assert len(endpoint.requests) == 2
