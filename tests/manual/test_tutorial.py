"""The tutorial works in a terminal alone. tests/browser/test_tutorial.py takes its other path."""

import json
import re

from tests.manual.tutorial import TEXT, blocks, first_step


def test_every_command_of_the_tutorial_runs_as_written(tmp_path):
    with first_step(tmp_path) as (_link, terminal):
        assert "sample-shop" in terminal.step(2)
        backtest = terminal.step(6)
        assert len(re.findall(r"(?:bot]|model): [1-9]\d+ enforced, 0 only asked", backtest)) == 2
        assert "ocr-web/policy" in terminal.step(7)
        terminal.step(8)
        assert "suggestions_score_threshold = 7" in terminal.run("cat .pr_agent.toml")
        effects = json.loads(terminal.run("ocr-web policy effects --repo sample-shop --json"))
        assert effects["live_version"] == 3
        assert [terminal.step(9)] == blocks(9, "text")
    assert TEXT.count("```sh") == sum(len(blocks(step)) for step in (1, 2, 6, 7, 8, 9))
