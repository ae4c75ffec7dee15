"""A phone shows all of what will happen to each reviewer's comments."""

from reviews.services.policy.versions import set_policy
from tests.policy.test_enforcement import POLICY, history


def test_no_figure_of_a_reviewer_is_scrolled_out_of_sight(phone, transactional_db):
    set_policy(history(), POLICY, "bo")
    phone.goto("/policy?repo=shop")
    table = phone.locator(".table-wrap", has_text="Not reached")
    assert table.evaluate("one => one.scrollWidth - one.clientWidth") == 0
