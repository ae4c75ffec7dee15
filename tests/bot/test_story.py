"""A pull request's whole life, on a real Gitea and on the stand-ins for GitHub and GitLab."""

from django.core.management import call_command

from reviews.models import Comment
from reviews.services.policy.versions import set_policy
from tests.bot.team import CODE, NAME, POLICY, RUN, ZERO, spaced


def test_from_opening_to_a_quieter_next_request(make_team, host):
    team = make_team(host)
    team.model.faults["eval("] = team.model.faults["eval("] | {
        "replacement": "    total = int(text)"
    }
    issue = host.add_issue("Carts are missing", "Shoppers want one.")
    number = team.reviewed({"cart.py": spaced(*CODE)}, description=f"Fixes #{issue}")

    assert team.places(number) == [("cart.py", 2), ("cart.py", 14), ("cart.py", 26)]
    for words, level in (RUN, "Blocking"), (ZERO, "Should fix"), (NAME, "Nit"):
        assert f"**{level}**" in team.comment(number, words).body
    assert "\n    total = int(text)\n```" in team.comment(number, "```suggestion").body
    assert len(host.reviews(number)) == 1
    assert "It adds a cart." in team.summary(number)
    assert team.state(number) == "failed"
    assert all(words in team.model.prompts[0] for words in ["Add a cart", "Shoppers want one."])

    team.pushed(number, {"cart.py": "import os\n" + spaced(*CODE), "notes.txt": "Carts\n"})
    assert len(team.comments(number)) == 3
    assert "tmp = mean" not in team.model.prompts[1]
    assert team.state(number) == "failed"

    host.answer(number, team.comment(number, NAME), "False positive, the name is fine.")
    fixed = ["total = int(text)", CODE[1], "tmp = mean  # On purpose."]
    team.pushed(number, {"cart.py": "import os\n" + spaced(*fixed)})
    assert len(team.comments(number)) == 3
    assert f"Fixed in commit {host.head(number)[:7]}" in team.comment(number, RUN).body
    assert team.comment(number, RUN).resolved == (host.kind != "gitea")
    assert team.state(number) == "passed"
    assert "Fixed: 1 finding." in team.summary(number)

    host.merge(number)
    team.run()
    verdicts = [(RUN, "accepted"), (NAME, "false_positive"), (ZERO, "ignored")]
    assert team.verdicts(number) == verdicts
    assert not Comment.objects.filter(unread=True).exists()
    call_command("rebuild", "shop")
    assert team.verdicts(number) == verdicts

    set_policy(team.repo, POLICY + "noise_filter: {mute: [{category: style}]}\n", "bo")
    call_command("policy", "publish", "--repo=shop", "--default-branch", "--target=none")
    following = team.reviewed({"tax.py": spaced(*CODE[1:])})
    assert team.places(following) == [("tax.py", 2)]
    assert "Held back by the policy or an earlier refusal: 1 finding." in team.summary(following)
    assert team.state(following) == "passed"
